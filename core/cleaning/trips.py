"""Cleaning as the first step of a job that needs trips."""

from ..errors import InputError
from ..model.tracks import Tracks
from ..progress import Progress
from .pipeline import clean
from .result import Cleaned
from .settings import CleaningOptions


def clean_trips(tracks: Tracks, progress: Progress, settings: CleaningOptions) -> Cleaned:
    cleaned = clean(tracks, progress=progress, **settings)
    if not len(cleaned.tracks):
        raise InputError(
            "Cleaning left no trips: the recordings stand still or are too short. "
            "Run clean, whose layer of removed points gives the reasons."
        )
    return cleaned
