"""One run of an algorithm, as its `work` method sees it: settings in, tracks in, layers out."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
from qgis.core import QgsProcessingFeedback

from ...core.blocks import slices
from ...core.cores import limited_to
from ...core.errors import InputError, TrajLabError
from ...core.io.features import Features
from ...core.io.files import read, read_gpx_tracks
from ...core.io.read_features import places_from
from ...core.io.settings import Reading
from ...core.io.writers.fitting import Fitted, fit
from ...core.io.writers.saving import write
from ...core.jit import announce_compiling
from ...core.model.tracks import Tracks
from ...core.progress import Progress
from ...core.remote.link import job_link, sending_to
from ...core.similarity.settings import Comparison, Computing
from ..layers.database import add_spatial_index
from ..layers.destination import Place, check_room
from ..layers.origin import Origin
from ..layers.reading import read_layer, read_tracks
from ..layers.sink import ROWS_A_STEP
from ..maps.basemap import basemap_from
from ..maps.project import write_project
from ..parameters.kinds import Values
from .outputs import Outputs, Style
from .worker import Worker

MANY_ROWS = 200_000  # whose index would keep Cancel waiting

Messages = list[tuple[int, str]]
Stream = Callable[[Progress], Iterable[Features]]


class Job:
    """Used on the worker's thread. `values` and `results` are keyed by parameter name."""

    def __init__(
        self, values: Values, outputs: Outputs, worker: Worker, feedback: QgsProcessingFeedback
    ) -> None:
        self.values, self.outputs, self.in_qgis = values, outputs, worker.in_qgis
        self.feedback, self._with_layers = feedback, worker.with_layers
        self.results: Values = {}
        self.messages: Messages = []
        self.progress = Progress(worker.advance, self._log)
        self._done = 0.0
        self._held: list[tuple[str, list[Fitted], Style | None]] = []
        self._seconds: dict[str, float] = defaultdict(float)

    def run(self, work: Callable[["Job"], None]) -> Values:
        try:
            compiling = Progress(log=lambda _, text: self._say(logging.INFO, text))
            with (
                announce_compiling(compiling),
                limited_to(self.values.get("THREADS")),
                sending_to(self.values.get("SCHEDULER")),
            ):
                if link := job_link():
                    link.connect()
                work(self)
            self._finish()
        except BaseException:
            self.outputs.discard_files()  # after Cancel, Windows lets go of them only now
            raise
        spent = ", ".join(f"{kind} {seconds:.2f} s" for kind, seconds in self._seconds.items())
        self._say(logging.INFO, f"Time spent: {spent}.")
        return self.results | {name: layer.uri for name, layer in self.outputs.layers.items()}

    def keywords(self, *settings: Any) -> Values:
        """What the user gave for these parameter names or settings classes, as core keywords."""
        names = chain.from_iterable(
            [setting]
            if isinstance(setting, str)
            else [field.name.upper() for field in fields(setting)]
            for setting in settings
        )
        return {
            name.lower(): self.values[name] for name in names if self.values.get(name) is not None
        }

    def comparing(self, *settings: Any) -> Values:
        """The keywords of a job that compares, with those of its own parameters."""
        keywords = self.keywords(Comparison, Computing, *settings)
        keywords.pop("time_zone", None)  # the parameter is for reading; the tracks know their hours
        return keywords

    def note(self, numbers: Values | Comparison) -> None:
        """Hand chosen settings and scores on to models."""
        numbers = asdict(numbers) if isinstance(numbers, Comparison) else numbers
        for name, value in numbers.items():
            self.results[name.upper()] = value.item() if hasattr(value, "item") else value

    @contextmanager
    def phase(self, title: str, share: float, kind: str = "computing") -> Iterator[Progress]:
        """A stretch of the work that takes `share` of what is left of the progress bar."""
        self.in_qgis(self.feedback.setProgressText, title)
        start, began = self._done, time.perf_counter()
        self._done += share * (1 - start)
        yield self.progress.part(start, self._done)
        self._seconds[kind] += time.perf_counter() - began
        self.progress(self._done)

    def read(self, name: str = "INPUT") -> Tracks:
        origin: Origin = self.values[name]
        reading = self.keywords(Reading)
        if name != "INPUT":
            # The field parameters describe INPUT; they hold for another layer that has the field.
            present = origin.features.fields().names() if origin.features else []
            reading = {
                key: value
                for key, value in reading.items()
                if not key.endswith("_field") or value in present
            }
        with self.phase("Reading", 0.25, "reading") as progress:
            if name != "INPUT":
                progress = replace(progress, log=self._log_unless_unused)
            if name == "INPUT" and (files := self._files()):
                return read(files, progress=progress, **reading)
            if origin.path and origin.is_recording:
                return read(origin.path, progress=progress, **reading)
            if origin.path and origin.is_gpx and origin.table in ("tracks", "track"):
                chosen = {feature.id() for feature in origin.features.getFeatures()}
                return read_gpx_tracks(origin.path, chosen, progress=progress, **reading)
            return read_tracks(origin, reading, progress)

    def read_places(self) -> tuple[pd.DataFrame, str | None]:
        """`INPUT` as separate points, and its CRS."""
        origin: Origin = self.values["INPUT"]
        if origin.features is None:
            raise InputError(
                "INPUT must be a layer of points. Use Find stops on the recording first."
            )
        with self.phase("Reading", 0.25, "reading") as progress:
            return places_from(read_layer(origin, progress), progress=progress), origin.crs

    def read_features(self, name: str) -> Features:
        """A `layer` parameter as it is, with any kind of geometry."""
        with self.phase("Reading", 0.1, "reading") as progress:
            return read_layer(self.values[name], progress)

    def wants(self, name: str) -> bool:
        return name in self.outputs.sinks

    def takes_blocks(self, name: str) -> bool:
        """Whether a layer goes to a file whose fields do not depend on the values in them."""
        place = self.outputs.sinks.get(name)
        return name in self.outputs.staged and place is not None and place.format.is_database

    def write(
        self,
        name: str,
        make: Callable[[Progress], Features] | Stream,
        style: Style | None,
        *,
        on_map: bool = False,
    ) -> None:
        """Write a layer if it was asked for, or if it is `on_map` and a map was."""
        place = self.outputs.sinks.get(name)
        has_own_file = name in self.outputs.staged and place and _serves_a_map(place)
        is_mapped = bool(self.values.get("PROJECT") or self.values.get("PICTURE"))
        needs_copy = is_mapped and (on_map or self.wants(name)) and not has_own_file
        if not (needs_copy or self.wants(name)):
            return
        with self.phase(f"Writing: {self.outputs.titles[name]}", 0.4, "writing") as progress:
            made = make(progress.part(0, 0.3))
            blocks = [made] if isinstance(made, Features) else list(made) if needs_copy else made
            # A stream reports its own progress as it is written.
            rest = progress.part(0.3, 1) if isinstance(blocks, list) else progress.part(0, 0)
            if self.wants(name):
                self._write(name, blocks, style, rest)
            if needs_copy and next(iter(blocks)).wkb is not None:
                copy = self.in_qgis(self.outputs.begin_map_copy, name, style)
                write(blocks, copy.path, None, rest)

    def write_stream(self, stream: Stream, rows: int | None, alternative: str) -> None:
        """Write `OUTPUT` block by block, as it is computed. There is at least one block."""
        require_room = partial(check_room, self.outputs.sinks["OUTPUT"], alternative)
        require_room(rows or 0, 0)

        def watched(blocks: Iterable[Features]) -> Iterator[Features]:
            """Also books the time spent making each block as computing."""
            began, written = time.perf_counter(), 0
            for block in blocks:
                spent = time.perf_counter() - began
                self._seconds["computing"] += spent
                self._seconds["writing"] -= spent
                require_room(written + len(block.attributes), written)
                yield block
                began, written = time.perf_counter(), written + len(block.attributes)

        with self.phase(
            "Comparing and writing", 0.9 if "OUTPUT" in self.outputs.staged else 0.2, "writing"
        ) as progress:
            blocks = watched(stream(progress))
            self._write("OUTPUT", blocks, None, progress.part(0, 0))

    def write_file(self, name: str, write: Callable[[Path], object]) -> None:
        if path := self.values.get(name):
            with self.phase(f"Writing the {name.lower()}", 0.5, "writing"), _naming(Path(path)):
                self._with_layers(write, self.outputs.staged[name])
            self.results[name] = path

    def write_page(self, make: Callable[[Messages, Progress], str], name: str = "REPORT") -> None:
        """An HTML page, if it was asked for, from what the log has said so far."""
        if not self.values.get(name):
            return
        with self.phase("Making the report", 0.5, "writing") as progress:
            page = make(self.messages, progress)
        self.write_file(name, lambda path: path.write_text(page, encoding="utf-8"))

    def _write(
        self, name: str, blocks: Iterable[Features], style: Style | None, progress: Progress
    ) -> None:
        place, blocks = self.outputs.sinks[name], iter(blocks)
        if place is None or name not in self.outputs.staged:
            # A sink cannot be taken back, so it waits until everything else has succeeded.
            fitted = [
                fit(each, place.path, progress) if place else Fitted.of(each) for each in blocks
            ]
            self._held.append((name, fitted, style))
            return
        first = next(blocks)
        staged = self.in_qgis(self.outputs.begin_file, name, place, first.geometry_type, style)
        with _naming(place.path):
            is_long = place.format.driver == "GPKG" and len(first) >= MANY_ROWS
            options = {"SPATIAL_INDEX": "NO"} if is_long and first.wkb is not None else {}
            write(chain([first], blocks), staged.path, staged.table, progress, options)
            if options:
                add_spatial_index(staged.path, staged.table)

    def _finish(self) -> None:
        if self.outputs.layers:
            with self.phase("Saving the styles", 0.05, "writing"):
                self._with_layers(self.outputs.save_styles, self.feedback.pushWarning)
        self.write_file("PROJECT", self._write_project)
        for done, (name, blocks, style) in enumerate(self._held):
            share = 1 / (len(self._held) - done)
            with self.phase(f"Writing: {self.outputs.titles[name]}", share, "writing") as progress:
                self._pour(name, blocks, style, progress)

    def _write_project(self, staged: Path) -> None:
        layers, path = self.outputs.map_layers().values(), Path(self.values["PROJECT"])
        write_project(layers, basemap_from(self.values), path, staged)

    def _pour(
        self, name: str, blocks: list[Fitted], style: Style | None, progress: Progress
    ) -> None:
        self.in_qgis(self.outputs.begin_sink, name, blocks[0], style)
        for index, block in enumerate(blocks):
            part = progress.part(index / len(blocks), (index + 1) / len(blocks))
            for rows in slices(len(block), part, ROWS_A_STEP):
                self.in_qgis(self.outputs.add_to_sink, block.part(rows))
        self.in_qgis(self.outputs.close_sink)
        blocks.clear()

    def _files(self) -> list[str]:
        paths = list(filter(None, [*(self.values.get("FILES") or []), self.values.get("FOLDER")]))
        if not paths and not self.values["INPUT"]:
            raise InputError("There is nothing to read. Choose INPUT, FILES or FOLDER.")
        if paths and self.values["INPUT"]:
            raise InputError("Both a layer and files were given. Empty INPUT, or FILES and FOLDER.")
        return paths

    def _log_unless_unused(self, level: int, text: str) -> None:
        if "has no effect" not in text:
            self._log(level, text)

    def _log(self, level: int, text: str) -> None:
        self.messages.append((level, text))
        self._say(level, text)

    def _say(self, level: int, text: str) -> None:
        self.in_qgis(
            self.feedback.pushWarning if level >= logging.WARNING else self.feedback.pushInfo, text
        )


def _serves_a_map(place: Place) -> bool:
    """Whether a project may point to it: it lasts, and QGIS opens it whole."""
    form = place.format
    return form.holds_times and form.is_styled and not form.is_sheet and not place.is_temporary


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TrajLabError(f"Could not write {path}: {error.strerror or error}.") from None
