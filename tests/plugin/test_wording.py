"""The dialogs' order, their words, and the log's last line."""

import pytest
from qgis.core import Qgis, QgsProcessingFeedback
from qgis_helpers import algorithm, run

from trajlab.processing_provider.algorithms.find_routes import FindRoutes
from trajlab.processing_provider.running.wording import with_labels


def test_advanced_parameters_start_with_place_and_time_and_keep_to_their_topics():
    advanced = [
        each
        for each in algorithm("findroutes").parameterDefinitions()
        if each.flags() & Qgis.ProcessingParameterFlag.Advanced
    ]
    assert [each.name() for each in advanced[:3]] == ["CRS", "TIME_ZONE", "LOCAL_ZONE"]
    topics = [each.description().partition(": ")[0] for each in advanced]
    assert topics == sorted(topics, key=topics.index)


@pytest.mark.parametrize(
    ("message", "worded"),
    [
        ("Set DETAIL to COARSER.", "Set “Level of detail” to “Coarser”."),
        ("MAX_GAP has no effect.", "“Longest signal gap within a trip” has no effect."),
        ("No column 'DETAIL' in INPUT.csv or /data/FILES/a, by DTW.", None),
        (
            "The table has no CRS. Set CRS.",
            "The table has no CRS. Set “Coordinate system of a table”.",
        ),
    ],
)
def test_the_desktop_names_parameters_by_their_labels(message, worded):
    assert with_labels(message, FindRoutes.PARAMETERS) == (worded or message)


@pytest.mark.parametrize(
    ("name", "last"),
    [("findroutes", "4 routes in 48 trips"), ("import", "Trajectories: 48")],
)
def test_the_log_ends_with_the_result(data, name, last):
    feedback = QgsProcessingFeedback()
    run(name, feedback, INPUT=data["raw"])
    assert f"Result: {last}." in feedback.textLog().partition("Time spent")[2]
