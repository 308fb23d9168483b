"""Runs a job on a thread that Python made, while QGIS's own thread serves it.

pyproj crashes on its second use in one of Qt's pooled threads, and QGIS's objects belong to the
thread that runs the algorithm. So the job gets a fresh thread and sends its QGIS calls back. That
also lets Cancel return at once, even while the job is inside a long library call.
"""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from qgis.core import QgsApplication, QgsProcessingFeedback
from qgis.PyQt.QtCore import QObject, Qt, QThread, pyqtSignal, pyqtSlot

from ...core.errors import Cancelled

POLL_SECONDS = 0.05
Result = TypeVar("Result")


class _MainThread(QObject):
    """Made as the plugin loads, so its slot runs on the main thread."""

    asked = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.asked.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @pyqtSlot(object)
    def _call(self, call: Callable[[], None]) -> None:
        call()


_MAIN = _MainThread()


class Worker:
    def __init__(self, feedback: QgsProcessingFeedback) -> None:
        self._feedback = feedback
        self._calls: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._abandoned = threading.Event()
        self._fraction = 0.0

    def run(self, work: Callable[[], Result]) -> Result:
        """From QGIS's thread: do `work` on the job's thread, and serve it until it ends."""
        # A CRS that QGIS first makes on one of its pooled threads is void, wherever it is used,
        # once that thread has idled and ended. Sinks, styles and pictures all make some.
        QgsApplication.taskManager().threadPool().setExpiryTimeout(-1)
        outcome: Future[Result] = Future()
        outcome.add_done_callback(lambda _: self._calls.put(lambda: None))
        threading.Thread(target=_settle, args=(outcome, work), name="TrajLab", daemon=True).start()
        try:
            while not outcome.done():
                self._serve()
            return outcome.result()
        finally:
            self._abandoned.set()

    def in_qgis(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """From the job's thread: call `function` on QGIS's thread, and wait for its result."""
        outcome: Future[Result] = Future()
        served = threading.Event()
        outcome.add_done_callback(lambda _: served.set())
        self._calls.put(lambda: _settle(outcome, lambda: function(*arguments)))
        while not served.wait(POLL_SECONDS):
            self.advance(self._fraction)
        return outcome.result()

    def with_layers(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """As `in_qgis`, for a function that opens layers: on the main thread, if that is listening.

        PyQt notes the end of a layer's parts on the main thread, and crashes there if another
        thread is wrapping new ones just then.
        """
        return self.in_qgis(self._on_main_thread, lambda: function(*arguments))

    def _on_main_thread(self, work: Callable[[], Result]) -> Result:
        if QThread.currentThread() == _MAIN.thread() or not _MAIN.thread().loopLevel():
            return work()
        outcome: Future[Result] = Future()

        def start() -> None:
            if outcome.set_running_or_notify_cancel():
                _settle(outcome, work)

        _MAIN.asked.emit(start)
        while not wait([outcome], POLL_SECONDS).done:
            if self._feedback.isCanceled() and outcome.cancel():
                raise Cancelled
        return outcome.result()

    def advance(self, fraction: float) -> None:
        """From the job's thread: note the progress, and stop if nobody waits for the result."""
        if self._abandoned.is_set():
            raise Cancelled
        self._fraction = max(self._fraction, fraction)

    def _serve(self) -> None:
        self._feedback.setProgress(100 * self._fraction)
        if QgsApplication.platform() == "qgis_process":
            QgsApplication.processEvents()  # Ctrl+C reaches it as an event
        if self._feedback.isCanceled():
            raise Cancelled
        try:
            call = self._calls.get(timeout=POLL_SECONDS)
        except queue.Empty:
            return
        call()


def _settle(outcome: Future[Result], work: Callable[[], Result]) -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:  # whoever waits for the outcome raises it
        outcome.set_exception(error)
