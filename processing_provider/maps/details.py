"""What every result layer gets besides its symbols: aliases, a title, a map tip and time."""

from qgis.core import Qgis, QgsEditorWidgetSetup, QgsVectorLayer

from .fields import BOOKKEEPING, OWN_NAME, SHOWN, field_in, is_routes

TIP_LINES = 7
# What Identify calls a feature: the first of these whose field the layer has.
TITLES = {
    "stretch_id": "'Stretch ' || {}",
    "destination_id": "origin_id || ' → ' || {}",
    "place_id": "'Place ' || {}",
    "hotspot_id": "'Hotspot ' || {}",
}
# On a route, these describe its most typical trip.
OF_ONE_TRIP = ("trajectory_id", "start_time", "end_time", "duration_s", "length_m")


def describe_fields(layer: QgsVectorLayer) -> None:
    fields = layer.fields()
    known = {name: own for name in SHOWN if (own := field_in(layer, name))}
    for name, own in known.items():
        (alias, decimals), index = SHOWN[name], fields.indexOf(own)
        layer.setFieldAlias(index, alias)
        if decimals is not None and fields.field(own).isNumeric():
            rounded = {"Precision": decimals, "AllowNull": True, "Min": -1e15, "Max": 1e15}
            layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup("Range", rounded))
    _hide(layer, [own for name in BOOKKEEPING if (own := field_in(layer, name))])
    _set_title(layer, known)
    if is_routes(layer):
        if "trajectory_id" in known:
            layer.setFieldAlias(fields.indexOf(known["trajectory_id"]), "Most typical trip")
        known = {name: own for name, own in known.items() if name not in OF_ONE_TRIP}
    lines = [
        _tip_line(own, SHOWN[name][0], fields.field(own).isNumeric()) for name, own in known.items()
    ]
    layer.setMapTipTemplate("".join(lines[:TIP_LINES]))
    _follow_time(layer)


def _hide(layer: QgsVectorLayer, names: list[str]) -> None:
    """From Identify, the form and the attribute table."""
    table = layer.attributeTableConfig()
    table.update(layer.fields())
    for index, column in enumerate(table.columns()):
        if column.name in names:
            table.setColumnHidden(index, True)
            hidden = QgsEditorWidgetSetup("Hidden", {})
            layer.setEditorWidgetSetup(layer.fields().indexOf(column.name), hidden)
    layer.setAttributeTableConfig(table)


def _set_title(layer: QgsVectorLayer, known: dict[str, str]) -> None:
    titles = [TITLES[name].format(known[name]) for name in TITLES if name in known]
    if is_routes(layer):
        own = f"{OWN_NAME}, " if OWN_NAME in known else ""
        layer.setDisplayExpression(f"coalesce({own}'Route ' || cluster_id)")
    elif "trajectory_id" in known:
        layer.setDisplayExpression(f'"{known["trajectory_id"]}"')
    elif titles:
        layer.setDisplayExpression(titles[0])


def _tip_line(name: str, alias: str, is_number: bool) -> str:
    if is_number:
        value = f'round("{name}", if("{name}" < 10, 2, 0))'
    else:  # a map tip is HTML, and a trip's name is not
        value = f"replace(replace(to_string(\"{name}\"), '&', '&amp;'), '<', '&lt;')"
    return f"[% coalesce('<b>{alias}</b> ' || {value} || '<br>', '') %]"


def _follow_time(layer: QgsVectorLayer) -> None:
    """For the Temporal Controller. A route stands for many trips, so it is always shown."""
    temporal, names = layer.temporalProperties(), layer.fields().names()
    if "start_time" in names and "end_time" in names and not is_routes(layer):
        temporal.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromFields)
        temporal.setStartField("start_time")
        temporal.setEndField("end_time")
        temporal.setIsActive(True)
    elif "time" in names:
        temporal.setMode(Qgis.VectorTemporalMode.FeatureDateTimeInstantFromField)
        temporal.setStartField("time")
        temporal.setIsActive(True)
