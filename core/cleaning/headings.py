"""The curve across a gap that follows the track's heading at both ends.

Places and directions are complex numbers.
"""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..model.polylines import Polylines

Places = NDArray[np.complex128]

BASELINE = 16  # the most steps over which a heading is measured
BASELINE_IN_WOBBLES = 10.0
LEAST_BEND = np.radians(15)  # a heading is no surer than this
LONGEST_CORNER = 1.7  # times the gap's length
# Hiding real stretches shows a curve to be closer than a straight line up to this many metres.
LONGEST_CURVE = 1500.0
TIMES_FASTER = 3.0  # than at its ends: the gap was crossed by other means, on other headings
PARTS = 16


def along_headings(lines: Polylines, ends: Ints, gap: Ints, share: Floats) -> tuple[Floats, Floats]:
    """Places at `share` of the way along the curve across each `gap`; gaps end at points `ends`.

    The curve is a cubic Bezier. Where the two headings meet at a corner, as streets do, both its
    control points lie there. It is straight where the headings say nothing: where one is lost in
    noise, both point nearly along the gap, or the gap is too long or too fast for them.
    """
    track = np.searchsorted(lines.offsets, ends, side="right")[:, None]
    back = np.maximum(ends[:, None] - 1 - np.arange(BASELINE + 1), lines.offsets[track - 1])
    on = np.minimum(ends[:, None] + np.arange(BASELINE + 1), lines.offsets[track] - 1)
    fixes = np.concatenate((back, on))
    sides = lines.x[fixes] + 1j * lines.y[fixes]
    start, end = sides[:, 0].reshape(2, -1)
    chord = end - start
    with np.errstate(all="ignore"):
        leaving, returning = _headings(sides).reshape(2, -1)
        turn = _cross(leaving, returning)
        arms = np.array([_cross(chord, returning), _cross(chord, leaving)]) / turn
        corner = (arms > 0).all(axis=0) & (arms.sum(axis=0) < LONGEST_CORNER * np.abs(chord))
    arms = np.where(corner, arms, np.abs(chord) / 3)
    bend = np.maximum(
        np.abs(np.angle(leaving * chord.conj())), np.abs(np.angle(-returning * chord.conj()))
    )
    known = (bend > LEAST_BEND) & (np.abs(chord) <= LONGEST_CURVE)
    seconds = np.ptp(lines.t[fixes], axis=1)
    paces = np.abs(sides[:, 0] - sides[:, -1]) / np.where(seconds > 0, seconds, np.inf)
    wait = lines.t[ends] - lines.t[ends - 1]
    known &= np.abs(chord) <= TIMES_FASTER * paces.reshape(2, -1).max(axis=0) * wait
    near = np.where(known, arms[0] * leaving, 0)[:, None]
    far = (chord + np.where(known, arms[1] * returning, 0))[:, None]

    u = np.linspace(0, 1, PARTS + 1)
    curve = 3 * u * (1 - u) ** 2 * near + 3 * u**2 * (1 - u) * far + u**3 * chord[:, None]
    along = np.cumsum(np.abs(np.diff(curve, prepend=0)), axis=1)
    along = along / along[:, -1:] + 2 * np.arange(len(ends))[:, None]
    places = start[gap] + np.interp(2 * gap + share, along.ravel(), curve.ravel())
    return places.real, places.imag


def _headings(sides: Places) -> Places:
    """Each row runs away from a gap. Its direction into it, over as few steps as noise allows."""
    half = sides[:, : BASELINE // 2 + 1]
    span = half[:, 2:] - half[:, :-2]
    wobbles = np.nan_to_num(np.abs(_cross(span, half[:, 1:-1] - half[:, :-2]) / np.abs(span)))
    wobble = np.sort(wobbles)[:, wobbles.shape[1] // 2, None]
    baselines = sides[:, :1] - sides[:, 1:]
    clear = np.abs(baselines) > BASELINE_IN_WOBBLES * wobble
    baseline = baselines[np.arange(len(sides)), clear.argmax(axis=1)]
    return np.where(clear.any(axis=1), baseline / np.abs(baseline), np.nan)


def _cross(a: Places, b: Places) -> Floats:
    return a.real * b.imag - a.imag * b.real
