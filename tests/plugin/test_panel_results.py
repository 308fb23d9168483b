"""The panel finds and reads stored results. Its widgets are driven by `./run test-desktop`."""

import shutil
from pathlib import Path

import pytest
from qgis.core import QgsProject, QgsVectorLayer
from qgis_helpers import column, run

from trajlab.gui.panel import looks
from trajlab.gui.panel.contents import read_contents
from trajlab.gui.panel.results import results_in
from trajlab.gui.panel.snapshot import snapshot_of
from trajlab.processing_provider.maps.fields import OWN_NAME

RELEASED = Path(__file__).parents[1] / "released" / "version1"


@pytest.fixture
def load():
    project = QgsProject.instance()
    yield lambda layer: project.addMapLayer(
        layer if isinstance(layer, QgsVectorLayer) else QgsVectorLayer(str(layer))
    )
    project.clear()


def only_result():
    (result,) = results_in(QgsProject.instance())
    return result, read_contents(snapshot_of(result.trips), snapshot_of(result.routes))


@pytest.mark.parametrize(
    "files",
    [
        ("results.gpkg|layername=trips", "results.gpkg|layername=routes"),
        ("trips.shp", "routes.geojson"),
        ("trips.shp",),
    ],
)
def test_a_result_of_the_first_release_has_its_cards(load, files, tmp_path):
    shutil.copytree(RELEASED, tmp_path / "stored")
    trips, *_ = [load(tmp_path / "stored" / name) for name in files]
    _, contents = only_result()
    ids = column(trips, "cluster_id")
    assert contents.cards
    for card in contents.cards:
        assert card.entry.size == ids.count(card.entry.cluster_id) == card.times.departures.sum()
        assert card.length_m > 0 and card.duration_s > 0


def test_hours_are_those_of_the_zone_that_the_run_was_given(load, data):
    trips = load(run("findroutes", INPUT=data["raw"], LOCAL_ZONE="Asia/Tokyo")["OUTPUT"])
    times = only_result()[1].cards[0].times
    stored = [int(trips.getFeature(key)["local_hour"]) for key in times.keys.tolist()]
    assert times.hours.astype(int).tolist() == stored


def test_routes_are_paired_with_their_own_trips_and_matches_are_no_result(load, data):
    runs = [run("ahc", INPUT=data["trips"], CLUSTERS=n, ROUTES="memory:") for n in (2, 4)]
    for name, each in (("OUTPUT", 0), ("ROUTES", 1), ("ROUTES", 0), ("OUTPUT", 1)):
        load(runs[each][name])
    load(run("search", INPUT=data["trips"], QUERY=data["gpx"])["OUTPUT"])
    found = {(each.trips, each.routes) for each in results_in(QgsProject.instance())}
    assert found == {(each["OUTPUT"], each["ROUTES"]) for each in runs}


def test_showing_all_again_brings_back_the_users_own_style(load, data):
    trips, _ = load(data["trips"]), load(data["routes"])
    trips.renderer().updateCategoryLabel(0, "Mine")
    result, contents = only_result()
    for card in contents.cards[:2]:
        looks.isolate(result, contents, card.entry)
    assert [each.value() for each in trips.renderer().categories()] == [2]
    looks.show_all(result)
    assert trips.renderer().categories()[0].label() == "Mine"


def test_a_name_lasts_in_the_file_and_its_style(load, data, tmp_path):
    paths = [shutil.copy(data[name], tmp_path) for name in ("trips", "routes")]
    _, routes = map(load, paths)
    looks.store(routes, 2, OWN_NAME, "To work")
    looks.restyle(*only_result(), saves=True)
    trips = QgsVectorLayer(paths[0])
    assert trips.renderer().categories()[1].label().startswith("To work (")
    assert column(paths[1], OWN_NAME)[:2] == [None, "To work"]
