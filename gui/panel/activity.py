"""Runs the panel's work off the main thread, and shows its progress and its outcome."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsMessageLog,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
    QgsTask,
)
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QGridLayout, QLabel, QProgressBar, QPushButton, QWidget

from ...core.errors import Cancelled, TrajLabError

if TYPE_CHECKING:
    from ...core.progress import Progress

Ended = Callable[[dict[str, Any], QgsProcessingContext], None]


class Feedback(QgsProcessingFeedback):
    """Keeps what the user must see, and copies everything to QGIS's log."""

    phaseBegan = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__(False)
        self.warnings: list[str] = []
        self.errors: list[str] = []

    def setProgressText(self, text: str) -> None:
        self.phaseBegan.emit(text)

    def pushInfo(self, text: str) -> None:
        _log(text, Qgis.MessageLevel.Info)

    def pushWarning(self, text: str) -> None:
        self.warnings.append(text)
        _log(text, Qgis.MessageLevel.Warning)

    def reportError(self, text: str, fatalError: bool = False) -> None:
        self.errors.append(text)
        _log(text, Qgis.MessageLevel.Critical)


class Activity(QWidget):
    """One job at a time. Reading a result for display goes on beside it."""

    busyChanged = pyqtSignal(bool)
    _worked = pyqtSignal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.status, self.remark = plain_label(), plain_label()
        self.status.setStyleSheet("font-weight: bold")
        self.bar, self.cancel_button = QProgressBar(), QPushButton("Cancel")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.status, 0, 0, 1, 2)
        grid.addWidget(self.remark, 1, 0, 1, 2)
        grid.addWidget(self.bar, 2, 0)
        grid.addWidget(self.cancel_button, 2, 1)
        self.cancel_button.clicked.connect(self.cancel)
        self._worked.connect(self._hand_over, Qt.ConnectionType.QueuedConnection)
        # pyproj crashes on a thread that Qt made.
        self._threads = ThreadPoolExecutor(2, "trajlab-panel")
        self._feedback: Feedback | None = None
        self._warned = ""
        self._readings: dict[object, object] = {}
        self._show_busy()
        self.say("")

    @property
    def is_busy(self) -> bool:
        return self._feedback is not None

    def say(self, text: str, remark: str = "") -> None:
        for label, words in ((self.status, text), (self.remark, remark)):
            label.setText(words)
            label.setVisible(bool(words))

    def conclude(self, text: str) -> None:
        """With the warnings of the job that has just ended, once."""
        if not self.is_busy:
            self.say(text, self._warned)
            self._warned = ""

    def cancel(self) -> None:
        if self._feedback is not None:
            self._feedback.cancel()

    def run(self, name: str, parameters: dict[str, Any], ended: Ended) -> None:
        """A Processing algorithm. `ended` is called only if it succeeds."""
        algorithm = QgsApplication.processingRegistry().algorithmById(f"trajlab:{name}")
        feedback, context = self.begin(algorithm.displayName()), QgsProcessingContext()
        context.setProject(QgsProject.instance())
        context.setMaximumThreads(QgsApplication.maxThreads())

        def executed(succeeded: bool, results: dict[str, Any]) -> None:
            if self.end(succeeded):
                ended(results, context)

        flags = QgsTask.Flag.CanCancel | QgsTask.Flag.Silent
        self._task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback, flags)
        self._task.executed.connect(executed)
        QgsApplication.taskManager().addTask(self._task)

    def work(self, title: str, make: Callable[["Progress"], object], said: str) -> None:
        """A job of the panel's own, which ends by saying `said`."""
        feedback = self.begin(title)

        def advance(share: float) -> None:
            if feedback.isCanceled():
                raise Cancelled
            feedback.setProgress(100 * share)

        def watched() -> None:
            from ...core.progress import Progress

            make(Progress(advance))

        def ended(future: Future[None]) -> None:
            if error := future.exception():
                feedback.reportError(str(error))
            if self.end(error is None):
                self.say(said)

        self._submit(watched, ended)

    def read(self, make: Callable[[], Any], use: Callable[[Any], None]) -> None:
        """Only the latest reading for each `use` counts: the layers may change under an older."""

        def ended(future: Future[Any]) -> None:
            if self._readings.get(use) is not make:
                return
            del self._readings[use]
            try:
                use(future.result())
            except TrajLabError as error:
                self.say("This result cannot be read.", str(error))

        self._readings[use] = make
        self._submit(make, ended)

    def begin(self, title: str) -> Feedback:
        self._feedback = Feedback()
        self._feedback.progressChanged.connect(self._advance)
        self._feedback.phaseBegan.connect(self.say)
        self.bar.setValue(0)
        self.say(title)
        self._show_busy()
        return self._feedback

    def end(self, succeeded: bool) -> bool:
        """Whether the job's outcome is wanted."""
        feedback, self._feedback = self._feedback, None
        self._show_busy()
        if feedback is None or feedback.isCanceled():
            self.say("Cancelled.")
            return False
        if succeeded:
            self._warned = "\n".join(feedback.warnings[:3])
            self.say("")
        else:
            self.say("That did not work.", "\n".join(feedback.errors[:1]))
        return succeeded

    def shut(self) -> None:
        self.cancel()
        self._worked.disconnect()
        self._threads.shutdown(cancel_futures=True)

    def _submit(self, make: Callable[[], Any], ended: Callable[[Future[Any]], None]) -> None:
        self._threads.submit(make).add_done_callback(lambda done: self._worked.emit(ended, done))

    def _hand_over(self, ended: Callable[[Future[Any]], None], future: Future[Any]) -> None:
        ended(future)

    def _advance(self, percent: float) -> None:
        self.bar.setValue(round(percent))

    def _show_busy(self) -> None:
        self.bar.setVisible(self.is_busy)
        self.cancel_button.setVisible(self.is_busy)
        self.busyChanged.emit(self.is_busy)


def plain_label(text: str = "") -> QLabel:
    """Names and messages hold the user's own text, which Qt would take for HTML."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    return label


def _log(text: str, level: Qgis.MessageLevel) -> None:
    QgsMessageLog.logMessage(text, "TrajLab", level, False)
