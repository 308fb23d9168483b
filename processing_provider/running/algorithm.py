"""What every TrajLab algorithm shares. Nothing heavy is imported until one runs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import qgis.utils
from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QIcon

from ...core.errors import Cancelled, InputError, TrajLabError
from ..layers.origin import recording_at
from ..parameters import outputs
from ..parameters.kinds import Parameter, Values
from ..parameters.topics import by_topic
from ..setup import packages
from ..setup.install_offer import offer_to_install
from .destinations import Destinations
from .recipe import Recipe
from .unused import unused
from .wording import Labelled, conclusion, with_labels
from .worker import Worker

if TYPE_CHECKING:
    from .job import Job

ICONS = Path(__file__).parents[2] / "icons"
# A property of a result's layer: the algorithm's id, and that of its input layer.
MADE_BY = "trajlab/made_by"
MANUAL_SCHEME = "trajlab"  # of the addresses that gui/manual.py opens
# The types of parameter whose values are checked here, with a better message than QGIS has.
TYPED = ("number", "boolean", "enum", "crs", "extent", "multilayer")
# The Toolbox sorts groups by name.
GROUPS = {
    "start": "1 Start here",
    "prepare": "2 Prepare",
    "clean": "3 Clean",
    "compare": "4 Compare",
    "cluster": "5 Cluster",
    "evaluate": "6 Evaluate",
}


class Described(QgsProcessingAlgorithm):
    """An algorithm declared by class attributes. Its docstring is its help."""

    ID: str
    TITLE: str
    GROUP: str
    TAGS: str = ""
    PARAMETERS: Sequence[Parameter] = ()
    NUMBERS: Mapping[str, str] = {}  # numeric outputs and their labels

    def createInstance(self) -> "Described":
        return type(self)()

    def name(self) -> str:
        return self.ID

    def displayName(self) -> str:
        return self.TITLE

    def groupId(self) -> str:
        return self.GROUP

    def group(self) -> str:
        return GROUPS[self.GROUP]

    def tags(self) -> list[str]:
        return ["gps", "gpx", "trajectory", "track", *self.TAGS.split()]

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return str(ICONS / f"{self.GROUP}.svg")

    def shortDescription(self) -> str:
        return self.shortHelpString().partition("\n")[0]

    def shortHelpString(self) -> str:
        paragraphs = (type(self).__doc__ or "").split("\n\n")
        return "\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)

    def helpUrl(self) -> str:
        return f"{MANUAL_SCHEME}:{self.ID}"

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        for parameter in by_topic(self.PARAMETERS):
            self.addParameter(parameter.definition())
        # A setting that may be left empty comes back with the value that was used.
        chosen = {each.name: each.label for each in self.PARAMETERS if each.is_chosen}
        for name, label in {**chosen, **self.NUMBERS}.items():
            self.addOutput(QgsProcessingOutputNumber(name, label))


class Algorithm(Described):
    """One that works on trajectories."""

    def __init_subclass__(cls) -> None:
        """Whatever draws on the map offers the basemap, and a picture takes an extent."""
        if any(each.name == "PICTURE" for each in cls.PARAMETERS):
            cls.PARAMETERS = (*cls.PARAMETERS, outputs.EXTENT)
        if any(each.is_map_layer for each in cls.PARAMETERS):
            cls.PARAMETERS = (*cls.PARAMETERS, *outputs.BASEMAP)

    def work(self, job: "Job") -> None:
        """Read, call the core, write. Runs on the job's own thread."""
        raise NotImplementedError

    def draws(self, name: str) -> bool:
        return any(each.name == name and each.is_map_layer for each in self.PARAMETERS)

    def checkParameterValues(
        self, given: Values, context: QgsProcessingContext
    ) -> tuple[bool, str]:
        left = dict(given)
        for parameter in self.PARAMETERS:
            if self.parameterDefinition(parameter.name).type() in TYPED:
                try:
                    parameter.value(given, context)
                except InputError as error:
                    return False, with_labels(str(error), self._labelled)
                left.pop(parameter.name, None)
        return super().checkParameterValues(with_recordings_opened(self, left), context)

    def prepareAlgorithm(
        self, given: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        """Reads the parameters on the main thread, which owns the layers."""
        self._refusal: Exception | None = None
        try:
            if missing := packages.missing():
                offer_to_install(missing)
                raise packages.refusal(missing)
            self._values = {each.name: each.value(given, context) for each in self.PARAMETERS}
            self._values["THREADS"] = max(context.maximumThreads(), 0) or None
            self._destinations = Destinations.of(self, given, self._values, context)
        except (TrajLabError, QgsProcessingException, OSError) as error:
            self._refusal = error  # raised here, it would reach a script without its text
        return True

    def processAlgorithm(
        self, given: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        worker = Worker(feedback)
        told = Labelled(feedback, self._labelled)
        with explained(self._labelled):
            if self._refusal is not None:
                raise self._refusal
            for warning in unused(self, given, self._values, context):
                told.pushWarning(warning)
            job_class, outputs_class = Worker(feedback).run(_import_machinery)
            self._outputs = outputs_class(self, self._destinations, given, context)
            job = job_class(self._values, self._outputs, worker, told)
            try:
                self._outputs.stage()
                results = worker.run(lambda: job.run(self.work))
                self._outputs.put_in_place(feedback)
            except BaseException:
                self._outputs.discard()
                self._release()
                raise
        written = [each.label for each in self.PARAMETERS if each.name in self._outputs.sinks]
        feedback.pushInfo(conclusion(results, self.NUMBERS, written))
        results = {
            each.name: self._values[each.name] for each in self.PARAMETERS if each.is_chosen
        } | results
        declared = [output.name() for output in self.outputDefinitions()]
        return {name: results[name] for name in declared if results.get(name) is not None}

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        from ..maps.basemap import basemap_from

        origin = self._values.get("INPUT")
        recipe = self._recipe(context)
        for layer in self._outputs.apply_styles(context, basemap_from(self._values)):
            layer.setCustomProperty(MADE_BY, [self.ID, origin.layer_id if origin else ""])
            recipe.attach_to(layer)
        self._release()
        return {}

    @property
    def _labelled(self) -> Sequence[Parameter]:
        """The parameters that messages call by their labels: in the desktop, all of them."""
        return () if qgis.utils.iface is None else self.PARAMETERS

    def _recipe(self, context: QgsProcessingContext) -> Recipe:
        """It leaves the input out where that was only a part of a layer."""
        inputs: Values = {
            each.name(): value
            for each in self.parameterDefinitions()
            if isinstance(value := self._values[each.name()], str | int | float | list)
            and not each.isDestination()
            and str(value).upper() != str(each.defaultValue()).upper()
        }
        paths = [*inputs.get("FILES", ()), inputs.get("FOLDER")]
        name = Path(paths[0]).name.partition(".")[0] if paths[0] else ""
        if origin := self._values.get("INPUT"):
            layer = context.project().mapLayer(origin.layer_id) if context.project() else None
            name = origin.path.name.partition(".")[0] if origin.path else ""
            name = name if layer is None else layer.name()
            if origin.is_whole_file and (layer is not None or origin.features is None):
                inputs["INPUT"] = str(origin.path) if layer is None else layer.id()
        model = context.expressionContext().variable("model_name") or ""
        return Recipe(self.ID, f"{self.TITLE}: {name}" if name else self.TITLE, model, inputs)

    def _release(self) -> None:
        """Let go of QGIS's objects now. They hold files open, and a job may outlive its run."""
        self._values.clear()
        self._outputs.release()


def with_recordings_opened(algorithm: QgsProcessingAlgorithm, given: Values) -> Values:
    """For QGIS's check, which would refuse a recording that only the core can open."""
    return given | {
        each.name(): QgsVectorLayer("Point?crs=EPSG:4326", "", "memory")
        for each in algorithm.parameterDefinitions()
        if each.type() == "source" and recording_at(given.get(each.name()))
    }


def _import_machinery() -> tuple[Any, Any]:
    """A second or so the first time, so it is done where Cancel can leave it."""
    try:
        from .job import Job
        from .outputs import Outputs
    except (ImportError, SystemError) as error:  # the second is numba's, with the wrong numpy
        raise TrajLabError(
            f"A Python package of this QGIS is broken or too old: {error}. Update or remove it, "
            'then run "Install missing packages".'
        ) from None
    return Job, Outputs


@contextmanager
def explained(labelled: Sequence[Parameter] = ()) -> Iterator[None]:
    """Processing shows its own exception as a message, and any other as a traceback."""
    try:
        yield
    except Cancelled:
        raise QgsProcessingException("Cancelled. No result was kept.") from None
    except MemoryError:
        raise QgsProcessingException("Out of memory. Run this on part of the data.") from None
    except (TrajLabError, OSError) as error:
        raise QgsProcessingException(with_labels(str(error), labelled)) from None
