"""One run of an algorithm, as its `work` method sees it: settings in, tracks in, layers out."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
from qgis.core import QgsProcessingFeedback

from ...core.errors import InputError
from ...core.io.features import Features
from ...core.io.files import read, read_gpx_tracks
from ...core.io.read_features import from_features, places_from
from ...core.io.settings import Reading
from ...core.io.write_features import without_nan
from ...core.jit import announce_compiling
from ...core.model.tracks import Tracks
from ...core.progress import Progress
from ...core.similarity.settings import Comparison, Computing
from ..layers.columns import storable
from ..layers.destination import check_room
from ..layers.origin import Origin
from ..layers.reading import read_layer
from ..parameters.kinds import Values
from .outputs import Outputs, Style
from .worker import Worker

Messages = list[tuple[int, str]]
Stream = Callable[[Progress], Iterable[Features]]


class Job:
    """Used on the worker's thread. `values` and `results` are keyed by parameter name."""

    def __init__(
        self, values: Values, outputs: Outputs, worker: Worker, feedback: QgsProcessingFeedback
    ) -> None:
        self.values, self.outputs, self.in_qgis = values, outputs, worker.in_qgis
        self.feedback = feedback
        self.results: Values = {}
        self.messages: Messages = []
        self.progress = Progress(worker.advance, self._log)
        self._done = 0.0
        self._seconds: dict[str, float] = defaultdict(float)

    def run(self, work: Callable[["Job"], None]) -> Values:
        with announce_compiling(Progress(log=lambda _, text: self._say(logging.INFO, text))):
            work(self)
        self.results["PROJECT"] = self.values.get("PROJECT")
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
        return self.keywords(Comparison, Computing, *settings)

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
            if name == "INPUT" and (files := self._files()):
                return read(files, progress=progress, **reading)
            if origin.path and origin.is_recording:
                return read(origin.path, progress=progress, **reading)
            if origin.path and origin.is_gpx and origin.table in ("tracks", "track"):
                chosen = {feature.id() for feature in origin.features.getFeatures()}
                return read_gpx_tracks(origin.path, chosen, progress=progress, **reading)
            features = read_layer(origin, progress.part(0, 0.7))
            return from_features(features, progress=progress.part(0.7, 1), **reading)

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

    def write(
        self,
        name: str,
        make: Callable[[Progress], Features],
        style: Style | None,
        *,
        on_map: bool = False,
    ) -> None:
        """Write a layer if it was asked for, or if it is `on_map` and a map was."""
        place = self.outputs.sinks.get(name)
        has_own_file = place is not None and not place.is_temporary and place.holds_times
        is_mapped = bool(self.values.get("PROJECT") or self.values.get("PICTURE"))
        targets = [self.outputs.create] if self.wants(name) else []
        if is_mapped and (on_map or self.wants(name)) and not has_own_file:
            targets.append(self.outputs.create_for_map)
        if not targets:
            return
        with self.phase(f"Writing: {self.outputs.titles[name]}", 0.6, "writing") as progress:
            features = make(progress.part(0, 0.3))
            for create in targets:
                self._pour(name, create, [features], style, progress.part(0.3, 1))
        if features.geometry_type.endswith("M") and place is not None and not place.holds_times:
            self.progress.warn(
                f"{place.path.name} cannot hold the time of each point, so later steps will see "
                "untimed lines. Save as a GeoPackage to keep the times."
            )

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

        with self.phase("Comparing and writing", 1, "writing") as progress:
            blocks = watched(stream(progress))
            self._pour("OUTPUT", self.outputs.create, blocks, None, progress.part(0, 0))

    def write_file(self, name: str, write: Callable[[Path], object]) -> None:
        if path := self.values.get(name):
            with self.phase(f"Writing the {name.lower()}", 0.5, "writing"):
                self.in_qgis(self.outputs.begin_file, path)
                self.in_qgis(write, Path(path))
            self.results[name] = path

    def write_page(self, make: Callable[[Messages, Progress], str], name: str = "REPORT") -> None:
        """An HTML page, if it was asked for, from what the log has said so far."""
        if not self.values.get(name):
            return
        with self.phase("Making the report", 0.5, "writing") as progress:
            page = make(self.messages, progress)
        self.write_file(name, lambda path: path.write_text(page, encoding="utf-8"))

    def _pour(
        self,
        name: str,
        create: Callable[..., Any],
        blocks: Iterable[Features],
        style: Style | None,
        progress: Progress,
    ) -> None:
        writer = None
        for block in blocks:
            table = storable(block.attributes)
            if writer is None:
                writer = self.in_qgis(create, name, table, block, style)
            if not writer.holds_nan:
                block = without_nan(block)
            for start in range(0, len(table), writer.rows_a_step):
                rows = slice(start, start + writer.rows_a_step)
                self.in_qgis(
                    writer.add, table[rows], None if block.wkb is None else block.wkb[rows]
                )
                progress(start / len(table))
        self.in_qgis(self.outputs.close)

    def _files(self) -> list[str]:
        paths = list(filter(None, [*(self.values.get("FILES") or []), self.values.get("FOLDER")]))
        if not paths and not self.values["INPUT"]:
            raise InputError("There is nothing to read. Choose INPUT, FILES or FOLDER.")
        if paths and self.values["INPUT"]:
            raise InputError("Both a layer and files were given. Empty INPUT, or FILES and FOLDER.")
        return paths

    def _log(self, level: int, text: str) -> None:
        self.messages.append((level, text))
        self._say(level, text)

    def _say(self, level: int, text: str) -> None:
        self.in_qgis(
            self.feedback.pushWarning if level >= logging.WARNING else self.feedback.pushInfo, text
        )
