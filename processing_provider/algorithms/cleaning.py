"""`clean`, and each of its steps as an algorithm of its own. They differ only in declaration."""

from typing import TYPE_CHECKING

from ...core.cleaning.settings import Cleaning
from ..parameters import cleaning, inputs, outputs
from ..parameters.kinds import advanced
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class _CleaningAlgorithm(Algorithm):
    GROUP = "clean"
    NUMBERS = outputs.POINT_COUNTS
    FUNCTION: str  # its name in the core's pipeline

    def work(self, job: "Job") -> None:
        from ...core.cleaning import pipeline
        from ..running.results import write_findings, write_lines

        tracks = job.read()
        with job.phase("Cleaning", 0.3) as progress:
            step = getattr(pipeline, self.FUNCTION)
            cleaned = step(tracks, progress=progress, **job.keywords(Cleaning))
        write_lines(job, cleaned.tracks)
        write_findings(job, cleaned)


class Clean(_CleaningAlgorithm):
    """Removes bad fixes, cuts logs into trips, takes out stops and fills gaps.

    The settings follow each track's own sampling, noise and speeds, so walks, drives and birds
    need no tuning. Lines without times pass unharmed through the steps that need time.

    The stops and the removed points come as layers of their own, and the log accounts for every
    point.
    """

    ID, TITLE, FUNCTION = "clean", "Clean trajectories", "clean"
    TAGS = "outliers spikes stops gaps preprocess"
    PARAMETERS = (
        *inputs.INPUT_OR_FILES,
        *cleaning.CLEANING,
        inputs.SCHEDULER,
        outputs.TRAJECTORIES,
        outputs.STOPS,
        outputs.REMOVED,
    )


class Split(_CleaningAlgorithm):
    """Cuts recordings into trips at signal gaps, long stops, termini and changes of a field.

    Each piece gets a trajectory_id of its own, and source_id names the recording that it came from.
    """

    ID, TITLE, FUNCTION = "split", "Split into trips", "split"
    TAGS = "cut segment gaps occupancy termini laps runs"
    PARAMETERS = (
        *inputs.INPUT,
        cleaning.MAX_GAP,
        cleaning.MAX_STOP,
        cleaning.SPLIT_FIELD,
        cleaning.AT_TERMINI,
        outputs.TRAJECTORIES,
    )


class RemoveOutliers(_CleaningAlgorithm):
    """Removes spikes, repeated fixes, and tracks that are tiny or go nowhere.

    A spike leaves the track and comes back. A real jump, such as a tunnel or a flight, is kept.
    Fixes with a poor reported accuracy and frozen positions are removed too, and two devices that
    share one id become two trajectories.
    """

    ID, TITLE, FUNCTION = "removeoutliers", "Remove outliers", "remove_outliers"
    TAGS = "spikes errors speed filter"
    PARAMETERS = (
        *inputs.INPUT,
        cleaning.MAX_SPEED,
        cleaning.MIN_POINTS,
        outputs.TRAJECTORIES,
        outputs.REMOVED,
    )


class Stops(_CleaningAlgorithm):
    """Finds where trajectories stand still, and takes those points out.

    A stop is a place where much more time is spent than passing through would take, so slow travel
    is not one. Give the reach of a stop to use CB-SMoT as published instead. Use Find hotspots on
    the stops to see where they gather.
    """

    ID, TITLE, FUNCTION = "stops", "Find stops", "find_stops"
    TAGS = "stay points dwell cb-smot"
    PARAMETERS = (
        *inputs.INPUT,
        cleaning.MIN_TIME,
        *advanced(cleaning.STOP_EPS),
        outputs.TRAJECTORIES,
        outputs.STOPS,
    )


class FillGaps(_CleaningAlgorithm):
    """Interpolates points where the signal was lost.

    The new points are spaced like the recorded ones on both sides of the gap, with their times
    spread evenly. The map draws filled stretches dashed, and interpolated_m gives their length.
    """

    ID, TITLE, FUNCTION = "fillgaps", "Fill gaps", "fill_gaps"
    TAGS = "interpolate missing tunnel"
    PARAMETERS = (
        *inputs.INPUT,
        cleaning.MIN_GAP,
        cleaning.MAX_GAP,
        *advanced(cleaning.FILL),
        outputs.TRAJECTORIES,
    )


class Smooth(Algorithm):
    """Takes the jitter out of positions.

    Each stretch is smoothed as much as its own noise needs, so clean and sparse recordings do not
    move. Every point stays, with its time and attributes. Run Clean trajectories first if there are
    spikes: smoothing would only spread them.
    """

    ID, TITLE, GROUP = "smooth", "Smooth trajectories", "clean"
    TAGS = "jitter noise kalman spline filter"
    PARAMETERS = (*inputs.INPUT, outputs.TRAJECTORIES)

    def work(self, job: "Job") -> None:
        from ...core.cleaning.smoothing import smooth
        from ..running.results import write_lines

        tracks = job.read()
        with job.phase("Smoothing", 0.3) as progress:
            smoothed = smooth(tracks, progress=progress)
        write_lines(job, smoothed)
