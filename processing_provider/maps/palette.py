"""A distinct colour for each cluster, also for colour-blind eyes."""

from functools import cache

import numpy as np

from ...core.arrays import Floats

INK = "#222222"
NOISE = "#7a7a7a"
QUIET, QUIET_TRIP = "#9aa7b6", "#5c6f85"  # the smaller routes, and a trip moving along one
# Okabe and Ito's colours, without the yellow, which fades into a basemap.
FIRST = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# Linear RGB as seen with full colour vision, protanopia and deuteranopia (Machado et al. 2009).
VISIONS = np.array(
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    ]
)
# Linear RGB to Oklab, in which distance is perceived difference (Ottosson 2020).
TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
TO_OKLAB = np.array(
    [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
)
LIGHTNESS = (0.36, 0.74)
CHROMA = (0.08, 0.21)
LEVELS = 16


@cache
def cluster_colours(count: int) -> tuple[str, ...]:
    """Each is the farthest from all before it, both in full colour and to the worst-off eye.

    A longer list starts with the shorter one. Colours repeat only after a thousand.
    """
    grid = np.indices((LEVELS,) * 3).reshape(3, -1).T * (255 // (LEVELS - 1))
    seen = _as_seen(grid)
    lightness, chroma = seen[0, :, 0], np.hypot(seen[0, :, 1], seen[0, :, 2])
    usable = (
        (lightness > LIGHTNESS[0])
        & (lightness < LIGHTNESS[1])
        & (chroma > CHROMA[0])
        & (chroma < CHROMA[1])
    )
    grid, seen = grid[usable], seen[:, usable]

    def distance_from(colour: str) -> Floats:
        other = _as_seen(np.array([list(bytes.fromhex(colour[1:]))]))
        by_vision = np.linalg.norm(seen - other, axis=2)
        return by_vision[0] * by_vision.min(axis=0)

    colours = list(FIRST)
    nearest = np.min([distance_from(colour) for colour in (NOISE, *FIRST)], axis=0)
    while len(colours) < min(count, len(grid)):
        colours.append("#{:02x}{:02x}{:02x}".format(*grid[nearest.argmax()]))
        nearest = np.minimum(nearest, distance_from(colours[-1]))
    return tuple(colours[index % len(colours)] for index in range(count))


def paler(colour: str, share: float) -> str:
    """With this share of white. Unlike transparency, it does not darken where lines pile up."""
    return "#" + bytes(round(c + (255 - c) * share) for c in bytes.fromhex(colour[1:])).hex()


def _as_seen(rgb: np.ndarray) -> Floats:
    """Oklab coordinates by vision and colour."""
    linear = (rgb / 255) ** 2.2
    cones = np.clip(linear @ VISIONS.transpose(0, 2, 1), 0, 1) @ TO_CONES.T
    return np.cbrt(cones) @ TO_OKLAB.T
