"""SCHEDULER through `qgis_process`, with real worker processes."""

import effects
import pytest
from dask_cluster import distributed, running
from qgis_helpers import contents, headless_results, run


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with running(tmp_path_factory.mktemp("dask")) as dask:
        dask.add_workers(2)
        yield dask


def parts_done(dask):
    with distributed.Client(dask.address, set_as_default=False) as client:
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("name", ["import", "clean", "resample", "assign", "passes", "flows"])
def test_a_folder_gives_the_same_layer_on_a_cluster(name, data, dask, tmp_path):
    given = effects.resolved(effects.usual()[name], data) | {"FOLDER": data["folder"]}
    given.pop("INPUT", None)
    expected, before = contents(run(name, **given)["OUTPUT"]), parts_done(dask)
    remote = headless_results(name, **given, SCHEDULER=dask.address, OUTPUT=tmp_path / "out.gpkg")
    assert contents(remote["OUTPUT"]) == expected
    assert parts_done(dask) > before
