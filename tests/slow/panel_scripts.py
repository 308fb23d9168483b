"""The Routes panel at work on real recordings, through its widgets."""

import json
import os
import re
from pathlib import Path

import qgis.utils
from desktop_play import (
    install_the_zip,
    layer_names,
    open_dialog,
    pause,
    project,
    shoot,
    window,
)
from panel_user import (
    LEFT,
    PLAIN,
    Pulse,
    canvas,
    click_card,
    click_map,
    drawn,
    drop,
    find_routes,
    open_panel,
    pixel_on,
    press,
    said,
    save,
    settled,
)
from qgis.core import Qgis, QgsDateTimeRange, QgsInterval, QgsVectorLayer
from qgis.gui import QgsMapToolIdentify
from qgis.PyQt.QtCore import QPoint, QRect, Qt
from qgis.PyQt.QtGui import QColor, QImage
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QDockWidget
from qgis.utils import iface

FOLDER = Path(os.environ["OUTCOME"]).parent
SCREENSHOTS = Path(os.environ["SCREENSHOTS"])
NAME = "Lamar's <b>line</b>"


def route_ids(layer):
    return {feature["cluster_id"] for feature in drawn(layer) if feature["cluster_id"]}


def first_result(panel):
    drop(panel, os.environ["AUSTIN"])
    press(panel.start.find_button)
    press(panel.activity.cancel_button)
    yield lambda: said(panel) == "Cancelled."
    assert not layer_names()
    yield from find_routes(panel, os.environ["AUSTIN"])
    result = panel.session.result
    routes, trips = result.routes.featureCount(), result.trips.featureCount()
    assert said(panel) == f"{routes} routes in {trips:,} trips"
    assert panel.cards.model().rowCount() == routes > 60
    assert result.group.name() == "Find routes: austin-buses" and layer_names()[-1] == "Basemap"
    assert 20_000 < canvas.extent().height() < 80_000
    shoot("panel-austin")


def cards_and_charts(panel):
    result = panel.session.result
    panel.order.setCurrentText("Longest")
    lengths = [card.length_m for card in panel.cards.model().cards]
    assert lengths == sorted(lengths, reverse=True)
    click_card(panel, 3)
    card = panel.cards.model().cards[3]
    assert route_ids(result.routes) == route_ids(result.trips) == {card.entry.cluster_id}
    assert result.detours is None or route_ids(result.detours) <= {card.entry.cluster_id}
    yield pause(0.5)
    chart = panel.charts.by_hour
    QTest.mousePress(chart, LEFT, PLAIN, QPoint(1, 1))
    noon = QPoint(round(chart._frame().center().x()), chart.height() - 1)
    QTest.mouseRelease(chart, LEFT, PLAIN, noon)
    hours = [
        trip["start_time"].toUTC().addSecs(-6 * 3600).time().hour()
        for trip in result.trips.selectedFeatures()
    ]
    assert hours and max(hours) <= 12
    yield pause(0.5)
    shoot("panel-austin-route")
    result.trips.selectByIds(card.times.keys[:1].tolist())
    assert chart.selected == card.times.keys[:1].tolist()
    result.trips.removeSelection()


def rename_and_recolour(panel):
    result, key = panel.session.result, panel.session.card.entry.cluster_id
    QTest.keyClicks(panel.chosen.name, NAME)
    QTest.keyClick(panel.chosen.name, Qt.Key.Key_Return)
    panel.chosen.colour.setColor(QColor("#ff00aa"))
    yield (
        lambda: (
            (panel.session.card.entry.name, panel.session.card.entry.colour) == (NAME, "#ff00aa")
        )
    )
    yield pause(0.1)
    press(panel.show_all)
    yield pause(1)
    assert len(route_ids(result.routes)) == result.routes.featureCount()
    (category,) = (each for each in result.trips.renderer().categories() if NAME in each.label())
    assert int(category.value()) == key and category.symbol().color().hue() in range(318, 323)
    badges = canvas.labelingResults().allLabels()
    assert NAME in [badge.labelText for badge in badges]
    shoot("panel-austin-renamed")


def questions(panel):
    result, (route_tool, similar_tool, passes_tool) = panel.session.result, panel.pointing.buttons
    press(route_tool)
    for badge in canvas.labelingResults().allLabels():
        pixel = canvas.getCoordinateTransform().transform(badge.labelRect.center())
        found = QgsMapToolIdentify(canvas).identify(
            round(pixel.x()),
            round(pixel.y()),
            [result.routes],
            QgsMapToolIdentify.IdentifyMode.TopDownAll,
        )
        assert badge.featureId in [each.mFeature.id() for each in found], (badge.labelText, pixel)
    yield pause(0.1)
    route = next(result.routes.getFeatures("cluster_id = 1"))
    click_map(pixel_on(result.routes, route, panel.session.contents.layout[1].badge_at))
    assert panel.session.card is not None and panel.cards.selectedIndexes()
    panel.order.setCurrentText("Most trips")
    yield pause(0.1)
    press(panel.show_all)
    yield pause(0.1)
    click_card(panel, 0)
    yield pause(0.5)

    press(similar_tool)
    click_map(pixel_on(result.routes, route, 0.5))
    yield from settled(panel)
    (trip,), matches = result.trips.selectedFeatures(), result.group.children()[0].layer()
    assert matches.name() == f"Trips like {trip['trajectory_id']}"
    ids = [match["trajectory_id"] for match in matches.getFeatures()]
    assert ids and trip["trajectory_id"] not in ids
    shoot("panel-austin-similar")
    result.trips.removeSelection()
    result.group.children()[0].setItemVisibilityChecked(False)

    press(passes_tool)
    for _ in range(2):  # the second answer replaces the first
        for step in range(12):
            click_map(pixel_on(result.routes, route, 0.3 + step / 60))
        click_map(QPoint(5, 5), Qt.MouseButton.RightButton)
        yield from settled(panel)
        assert re.match(r"\d+ passes, typically", said(panel)), said(panel)
    assert layer_names().count("Passes") == 1 and panel.charts.isVisible()
    shoot("panel-austin-passes")
    press(passes_tool)


def levels_and_flows(panel):
    result, names = panel.session.result, layer_names()
    panel.session.bring_forward()
    counts = [result.routes.featureCount()]
    for button in (panel.coarser, panel.finer, panel.finer, panel.coarser):
        press(button)
        yield from settled(panel)
        counts.append(result.routes.featureCount())
        labels = [each.label() for each in result.routes.renderer().legendSymbolItems()]
        assert labels[0] == panel.session.contents.legend.entries[0].label
        assert layer_names() == names and said(panel).startswith(f"{counts[-1]} routes")
    assert counts[1] < counts[0] == counts[2] == counts[4] <= counts[3], counts
    assert NAME in [card.entry.name for card in panel.cards.model().cards]
    press(panel.flows)
    yield from settled(panel)
    assert [layer.name() for layer in canvas.layers()] == ["Flows", "Basemap"]
    shoot("panel-austin-flows")
    yield from save(panel, "picture", SCREENSHOTS / "panel-flows-picture.png")
    press(panel.flows)
    yield pause(0.5)
    assert canvas.layers()[:2] == [result.routes, result.trips]


def saving(panel):
    yield from save(panel, "report", FOLDER / "report.html")
    page = (FOLDER / "report.html").read_text(encoding="utf-8")
    assert page.count('class="card"') == panel.cards.model().rowCount() and "&lt;b&gt;line" in page
    yield from save(panel, "picture", SCREENSHOTS / "panel-picture.png")
    assert QImage(str(SCREENSHOTS / "panel-picture.png")).width() > 1000
    click_card(panel, 0)
    yield from save(panel, "gpx", FOLDER / "route.gpx")
    (track,) = QgsVectorLayer(f"{FOLDER / 'route.gpx'}|layername=tracks").getFeatures()
    assert track["name"] == "Route 1" and "<time>" not in (FOLDER / "route.gpx").read_text()
    press(panel.show_all)


def moving(panel):
    trips, controller = panel.session.result.trips, canvas.temporalController()
    first = trips.minimumValue(trips.fields().indexOf("start_time"))
    controller.setTemporalExtents(QgsDateTimeRange(first, first.addDays(1)))
    controller.setFrameDuration(QgsInterval(60))
    controller.setNavigationMode(Qgis.TemporalNavigationMode.Animated)
    controller.setCurrentFrameNumber(6 * 60)
    yield pause(1)
    shoot("panel-austin-moving")
    controller.setNavigationMode(Qgis.TemporalNavigationMode.Disabled)


def reopened(panel):
    """Saved with one route showing, and read with the plugin loaded afresh."""
    heading = panel.session.contents.legend.heading
    click_card(panel, 2)
    assert project.write(str(FOLDER / "saved.qgz"))
    project.clear()
    assert qgis.utils.unloadPlugin("trajlab")
    yield pause(0.5)
    assert qgis.utils.loadPlugin("trajlab") and qgis.utils.startPlugin("trajlab")
    assert project.read(str(FOLDER / "saved.qgz"))
    panel = open_panel()
    yield from settled(panel)
    routes = panel.session.result.routes
    assert said(panel) == heading and len(route_ids(routes)) == routes.featureCount()
    assert NAME in [card.entry.name for card in panel.cards.model().cards]


def for_the_manual(panel):
    """The pictures in docs/images. The tiles here are no map, so they are left out."""
    window.findChild(QDockWidget, "Browser").hide()
    basemap = project.layerTreeRoot().children()[-1]
    basemap.setItemVisibilityChecked(False)
    panel.start.folder.lineEdit().setPlaceholderText("")
    canvas.zoomByFactor(0.9)
    yield pause(1)
    top = canvas.mapTo(window, QPoint(0, 0)).y()
    below_toolbars = QRect(0, top, window.width(), canvas.height())
    for name in ("routes", "route"):
        window.grab(below_toolbars).save(str(SCREENSHOTS / f"manual-{name}.png"))
        click_card(panel, 0)
        yield pause(1)
    basemap.setItemVisibilityChecked(True)
    press(panel.show_all)
    yield pause(0.5)


def austin():
    yield from install_the_zip()
    pulse, panel = Pulse(), open_panel()
    yield pause(0.5)
    shoot("panel-empty")
    for step in (
        first_result,
        for_the_manual,
        cards_and_charts,
        rename_and_recolour,
        questions,
        levels_and_flows,
        saving,
        moving,
    ):
        pulse.doing = step.__name__
        yield from step(panel)
    pulse.stop()
    yield from reopened(panel)
    (FOLDER / "pauses.json").write_text(json.dumps(pulse.longest))


def gallery():
    yield from install_the_zip()
    panel = open_panel()
    drop(panel, os.environ["CHICAGO"])
    press(panel.start.find_button)
    yield lambda: not panel.activity.is_busy
    shoot("panel-asks-for-crs")
    assert "“Coordinate system of a table”" in panel.activity.remark.text()
    press(panel.start.settings_button)
    dialog = open_dialog()
    dialog.setParameters(dialog.createProcessingParameters() | {"CRS": "EPSG:32616"})
    dialog.runButton().click()
    yield lambda: "Routes" in layer_names()
    dialog.close()
    yield lambda: panel.session.contents
    yield from settled(panel)
    assert panel.session.result.routes.providerType() == "ogr"
    shoot("panel-chicago")
    panel.start.folder.setFilePath(str(FOLDER / "O'Brien's café"))
    for name in ("phones", "legs", "runner"):
        yield from find_routes(panel, os.environ[name.upper()])
        assert project.layerTreeRoot().children()[0] is panel.session.result.group
        shoot(f"panel-{name}")
    assert canvas.extent().height() < 20_000
    assert (FOLDER / "O'Brien's café" / "simulated-runner-routes.gpkg").is_file()
    click_card(panel, 0)
    yield pause(1)
    assert panel.charts.by_date.isVisible()
    shoot("panel-runner-route")

    project.clear()
    for table in ("trips", "routes"):
        iface.addVectorLayer(f"{os.environ['RELEASED']}|layername={table}", table, "ogr")
    yield from settled(panel)
    assert all(card.times.departures.sum() == card.entry.size for card in panel.cards.model().cards)
    click_card(panel, 1)
    assert route_ids(panel.session.result.trips) == {2}
    press(panel.finer)
    yield from settled(panel)
    shoot("panel-released")
    press(panel.flows)
    yield from settled(panel)
    assert [layer.name() for layer in canvas.layers()] == ["Flows"]

    project.clear()
    pulse = Pulse()
    pulse.doing = "a thousand routes"
    yield from find_routes(panel, os.environ["THOUSAND"])
    assert panel.cards.model().rowCount() >= 1000
    shoot("panel-thousand")
    panel.order.setCurrentText("Busiest hour")
    click_card(panel, 900)
    yield pause(0.5)
    press(panel.show_all)
    yield pause(0.5)
    (FOLDER / "pauses.json").write_text(json.dumps(pulse.longest))
