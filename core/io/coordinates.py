"""Checks that coordinates suit their CRS, and carries lines across the antimeridian."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..model.ground import degrees_transform, parse_crs
from ..progress import Progress

NO_CRS = (
    "The input has no CRS, so its distances cannot be measured. Set CRS, or give the layer one "
    "(Layer Properties > Source, or Assign projection): EPSG:4326 for longitude and latitude."
)
REMEDY = "Give the data the CRS that it is really in (Assign projection, or CRS for a table)."


def possible(x: Floats, y: Floats, crs: str) -> Bools:
    """Which points can exist. An error if most cannot, for then the CRS is wrong."""
    system = parse_crs(crs)
    if not (system.is_geographic or system.is_projected or system.is_engineering):
        raise InputError(f"The CRS {system.name} is not that of a map. {REMEDY}")
    if not system.is_geographic:
        return _within(x, y, 1e12, 1e12)
    turn = world_width(crs)
    inside = _within(x, y, turn, turn / 4)
    if inside.all():
        return inside
    finite = np.isfinite(x) & np.isfinite(y)
    if np.count_nonzero(inside) < np.count_nonzero(finite) / 2:
        outside = finite & ~inside
        example = f"x = {x[outside][0]:.10g}, y = {y[outside][0]:.10g}"
        if np.median(np.abs(x[outside])) <= 90 and np.median(np.abs(y[outside])) <= 180:
            raise InputError(
                f"Longitude and latitude seem to be swapped: a point has {example}. Exchange "
                "X_FIELD and Y_FIELD, or run Swap X and Y coordinates on the layer."
            )
        raise InputError(f"The CRS is in degrees, but a point has {example}. {REMEDY}")
    return inside


def _within(x: Floats, y: Floats, width: float, height: float) -> Bools:
    return (x >= -width) & (x <= width) & (y >= -height) & (y <= height)


def refuse_degrees_as_metres(x: Floats, y: Floats, offsets: Ints, crs: str) -> None:
    """Tracks that span under two units, in tiny steps, within ±180 and ±90 are in degrees."""
    if np.abs(y[:: max(len(y) // 1000, 1)]).max() > 90 or not parse_crs(crs).is_projected:
        return
    if np.abs(x).max() > 180 or np.abs(y).max() > 90:
        return
    starts, steps = offsets[:-1], np.hypot(np.diff(x), np.diff(y))
    steps[offsets[1:-1] - 1] = 0
    spans = np.hypot(
        *(np.maximum.reduceat(c, starts) - np.minimum.reduceat(c, starts) for c in (x, y))
    )
    if steps.any() and np.median(steps[steps > 0]) < 0.05 and np.median(spans) < 2:
        raise InputError(
            f"The CRS is {parse_crs(crs).name}, but coordinates such as x = {x[0]:.10g}, "
            f"y = {y[0]:.10g} look like degrees (EPSG:4326). {REMEDY}"
        )


def warn_if_swapped(x: Floats, y: Floats, crs: str, progress: Progress) -> None:
    """Swapped, the east of the Americas lands in Antarctica, where data is possible but rare."""
    if y[0] < -66 and y.max() < -66 and 5 < np.median(x) < 60 and parse_crs(crs).is_geographic:
        progress.warn("All points lie in Antarctica. If that is wrong, x and y are swapped.")


def world_width(crs: str) -> float:
    """How far x runs once round the Earth. Infinite unless that is so at every latitude."""
    system = parse_crs(crs)
    if system.is_geographic:
        return round(2 * np.pi / system.axis_info[0].unit_conversion_factor, 6)
    if not system.is_projected:
        return np.inf
    lon, lat = np.array([10.0, 11, 100, 101]), np.array([0.0, 0, 60, 60])
    x, _ = degrees_transform(crs, "INVERSE")(lon, lat)
    if not np.isfinite(x).all() or not np.isclose(x[1] - x[0], x[3] - x[2], rtol=1e-7):
        return np.inf
    return 360 * abs(x[1] - x[0])


def unwrap(x: Floats, offsets: Ints, crs: str) -> Floats:
    """Let lines run on past the map's edge (179, 181) and not back across it (179, -179)."""
    if not len(x) or np.ptp(x) <= (180 if parse_crs(crs).is_geographic else 1e6):
        return x
    steps = np.diff(x, prepend=x[:1])
    steps[offsets[:-1]] = 0
    longest = max(steps.max(), -steps.min())
    width = world_width(crs)
    if longest <= width / 2:
        return x
    turns = np.cumsum(np.round(steps / width))
    return x - (turns - np.repeat(turns[offsets[:-1]], np.diff(offsets))) * width


def wrap(x: Floats, crs: str) -> Floats:
    """Bring what `unwrap` let run on back onto the map, in place."""
    width = world_width(crs)
    beyond = np.flatnonzero((x > width / 2) | (x < -width / 2))
    beyond = beyond[np.abs(x[beyond]) < 100 * width]  # any further is not a matter of laps
    x[beyond] -= np.round(x[beyond] / width) * width
    return x
