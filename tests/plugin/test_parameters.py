"""A value other than the default goes through every parameter of every algorithm, and shows."""

from pathlib import Path
from unittest.mock import patch

import effects
import pytest
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsVectorLayer
from qgis_helpers import algorithm, run

from trajlab.processing_provider.provider import ALGORITHMS
from trajlab.processing_provider.running import outputs

USUAL, CASES = effects.usual(), effects.cases()
DECLARED = {each.ID: each.PARAMETERS for each in ALGORITHMS if each.ID != "install"}
SETTINGS = [
    (name, parameter.name)
    for name, parameters in DECLARED.items()
    for parameter in parameters
    if not parameter.definition().isDestination()
]


def case_for(name, parameter):
    fitting = [case for case in CASES if case.parameter == parameter]
    own = [case for case in fitting if name in case.only.split()]
    found = own or [case for case in fitting if not case.only]
    assert found, f"{parameter} of {name} needs a Case in tests/plugin/effects"
    return found[0]


def digest(layer):
    features = layer.getFeatures()
    return hash(
        tuple((repr(each.attributes()), each.geometry().asWkb().data()) for each in features)
    )


def outcome(name, given):
    """Every layer and number but those that repeat a setting, and the desktop's basemap."""
    sinks = {each.name: "memory:" for each in DECLARED[name] if each.definition().type() == "sink"}
    feedback = QgsProcessingFeedback()
    with patch.object(outputs, "mark_results", wraps=outputs.mark_results) as marking:
        results = run(name, feedback, **sinks | given)
    results["basemap"] = marking.call_args.args[1]
    settings = {parameter for each, parameter in SETTINGS if each == name}
    return {
        key: digest(value) if isinstance(value, QgsVectorLayer) else repr(value)
        for key, value in results.items()
        if key not in settings
    }, feedback.textLog()


@pytest.fixture(scope="module")
def baselines():
    return {}


@pytest.mark.parametrize(("name", "parameter"), SETTINGS)
def test_a_setting_takes_effect(name, parameter, data, baselines):
    case = case_for(name, parameter)
    without = effects.resolved(USUAL[name] | case.given, data)
    given = without | effects.resolved({parameter: case.value}, data)
    if case.refused:
        with pytest.raises(QgsProcessingException, match=case.refused):
            outcome(name, given)
        return
    key = repr((name, without))
    if key not in baselines:
        try:
            baselines[key] = outcome(name, without)[0]
        except QgsProcessingException as refusal:
            baselines[key] = str(refusal)
    result, log = outcome(name, given)
    assert result != baselines[key]
    is_for_the_desktop = "no map is made" in log
    assert is_for_the_desktop or f"{parameter} has no effect" not in log


@pytest.mark.parametrize("name", DECLARED)
def test_every_output_goes_where_it_is_sent(name, data, tmp_path):
    paths = {
        each.name(): str(tmp_path / f"{each.name()}.{each.defaultFileExtension()}")
        for each in algorithm(name).destinationParameterDefinitions()
    }
    results = run(name, **effects.resolved(USUAL[name], data), **paths)
    for output, path in paths.items():
        assert results[output] == path and Path(path).stat().st_size
