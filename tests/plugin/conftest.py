import pytest
from qgis.core import QgsProject
from qgis_helpers import run
from tile_server import TileServer

from trajlab.core.simulation.city import simulate_city
from trajlab.tools.headless import start_qgis


@pytest.fixture(scope="session", autouse=True)
def qgis():
    return start_qgis()


@pytest.fixture(scope="session")
def city():
    return simulate_city(48, 4, seed=11, intervals=(5, 10), stops=1.5)


@pytest.fixture(scope="session")
def data(qgis, city, tmp_path_factory):
    """The simulated city at each stage, as files."""
    folder = tmp_path_factory.mktemp("city")
    names = ("raw", "points", "trips", "routes", "stops")
    paths = {name: str(folder / f"{name}.gpkg") for name in names}
    paths["gpx"] = str(city.write_gpx(folder / "gpx")[0])
    paths["folder"] = str(folder / "gpx")
    run("import", FOLDER=paths["folder"], OUTPUT=paths["raw"])
    run("topoints", INPUT=paths["raw"], OUTPUT=paths["points"])
    run(
        "findroutes",
        INPUT=paths["raw"],
        OUTPUT=paths["trips"],
        ROUTES=paths["routes"],
        STOPS=paths["stops"],
    )
    return paths


@pytest.fixture
def project():
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture
def tiles():
    with TileServer() as server:
        yield server
