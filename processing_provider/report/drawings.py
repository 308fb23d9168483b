"""Small SVG drawings: maps of trajectories, and departures by hour."""

import math

import numpy as np
import shapely

from ...core.arrays import Floats
from ...core.model.tracks import Tracks
from ..maps.legend import Entry
from ..maps.units import round_length
from .page import Html, tag

MARGIN = 22  # pixels


class Sheet:
    """A north-up map that fits the given tracks."""

    def __init__(self, tracks: Tracks, width: int = 1080, height: int = 680) -> None:
        self._size = np.array([width, height])
        low, high = np.array([[tracks.x.min(), tracks.y.min()], [tracks.x.max(), tracks.y.max()]])
        self._centre = (low + high) / 2
        self._metres_a_pixel = float(np.max((high - low) / (self._size - 2 * MARGIN))) or 1.0
        self._shapes: list[Html] = []

    def trips(self, tracks: Tracks, colour: str, opacity: float = 1, width: float = 1) -> None:
        paths = [tag("path", d=_path(self._pixels(tracks, track))) for track in range(len(tracks))]
        stroke = {"stroke": colour, "stroke_opacity": opacity, "stroke_width": f"{width:.1f}"}
        self._shapes.append(tag("g", *paths, **stroke))

    def route(
        self, tracks: Tracks, track: int, entry: Entry, width: float, offset: float = 0
    ) -> None:
        """From a ring at its start to an arrow at its end, `offset` pixels to its right."""
        colour, pixels = entry.colour, self._pixels(tracks, track)
        if offset and len(pixels) > 1:
            legs = np.exp(1j * np.angle(np.diff(pixels @ [1, 1j])))
            along = (np.r_[legs[0], legs] + np.r_[legs, legs[-1]]) / 2
            aside = 1j * offset * along / np.maximum(np.abs(along), 0.6) ** 2
            pixels = pixels + np.column_stack((aside.real, aside.imag))
        path, (x, y), (end_x, end_y) = _path(pixels), pixels[0], pixels[-1]
        far_enough = pixels[np.hypot(*(pixels - pixels[-1]).T) > 6]
        before_x, before_y = far_enough[-1] if len(far_enough) else pixels[0]
        angle = math.degrees(math.atan2(end_y - before_y, end_x - before_x))
        size = min(0.3 + width / 3.5, 1.3)
        at_end = f"translate({end_x:.0f} {end_y:.0f}) rotate({angle:.0f}) scale({size:.2f})"
        self._shapes.append(
            tag(
                "g",
                tag("title", entry.label),
                tag("path", d=path, stroke="white", stroke_width=f"{width * 1.3:.1f}"),
                tag("path", d=path, stroke_width=f"{width:.1f}"),
                tag(
                    "circle",
                    cx=f"{x:.0f}",
                    cy=f"{y:.0f}",
                    r=f"{4 * size:.1f}",
                    fill="white",
                    stroke_width=f"{2 * size:.1f}",
                ),
                tag("path", d="M8 0L-4 6L-4 -6Z", fill=colour, stroke="white", transform=at_end),
                stroke=colour,
            )
        )

    def svg(self) -> Html:
        width, height = self._size
        metres, text = round_length(self._metres_a_pixel * width / 4)
        bar = metres / self._metres_a_pixel
        scale = (
            tag("path", d=f"M8 {height - 8}h{bar:.0f}", stroke="#444"),
            tag("text", text, x=f"{bar + 13:.0f}", y=height - 4, font_size=11),
        )
        return tag("svg", *self._shapes, *scale, viewBox=f"0 0 {width} {height}", class_="map")

    def _pixels(self, tracks: Tracks, track: int) -> Floats:
        points = (tracks.points(track)[:, :2] - self._centre) / self._metres_a_pixel
        points = points * (1, -1) + self._size / 2
        if len(points) < 3:
            return points
        line = shapely.simplify(shapely.linestrings(points), 0.6, preserve_topology=False)
        return shapely.get_coordinates(line)


def hours_chart(hours: np.ndarray, colour: str) -> Html:
    counts = np.bincount(hours, minlength=24)
    bars = "".join(
        f"M{hour * 10 + 1} 26h8v-{max(24 * count / counts.max(), 1):.0f}h-8z"
        for hour, count in enumerate(counts)
        if count
    )
    return tag(
        "svg",
        tag("title", "Departures by hour of the day"),
        tag("path", d=bars, fill=colour),
        tag("path", d="M0 26.5h240", stroke="#bbb"),
        *(tag("text", f"{hour}:00", x=hour * 10, y=38, font_size=10) for hour in range(0, 24, 6)),
        viewBox="0 0 240 40",
        class_="hours",
    )


def _path(pixels: Floats) -> str:
    return "M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in pixels.tolist())
