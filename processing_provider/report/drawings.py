"""Small SVG drawings: maps of trajectories, departures by hour and travel times."""

import math

import numpy as np
import shapely

from ...core.arrays import Bools, Floats, Ints
from ...core.clustering.labels import sample
from ...core.model.tracks import Tracks
from ..maps import units
from ..maps.framing import boxes_of, main_frame
from ..maps.legend import Entry
from ..maps.routes.cards import Times
from ..maps.symbols import shift_at
from .page import Html, tag

MARGIN = 22  # pixels
PIXELS_A_MM = 3.5
MOST_DOTS = 300


class Sheet:
    """A north-up map that fits the given tracks or, given their `weights`, most of them."""

    def __init__(
        self, tracks: Tracks, width: int = 1080, height: int = 680, weights: Floats | None = None
    ) -> None:
        self._size = np.array([width, height])
        low, high = np.array([[tracks.x.min(), tracks.y.min()], [tracks.x.max(), tracks.y.max()]])
        if weights is not None:
            low, high = main_frame(boxes_of(tracks), weights).reshape(2, 2)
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
        offset = shift_at(offset, 1000 * PIXELS_A_MM * self._metres_a_pixel)
        if offset and len(pixels) > 1:
            legs = np.exp(1j * np.angle(np.diff(pixels @ [1, 1j])))
            along = (np.r_[legs[0], legs] + np.r_[legs, legs[-1]]) / 2
            aside = 1j * offset * along / np.maximum(np.abs(along), 0.8) ** 2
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

    def badge(self, tracks: Tracks, track: int, entry: Entry, along: float) -> None:
        """The route's number or name, at this share of its length."""
        pixels = self._pixels(tracks, track)
        reached = np.r_[0, np.hypot(*np.diff(pixels, axis=0).T).cumsum()]
        x, y = (np.interp(along * reached[-1], reached, axis) for axis in pixels.T)
        half = 5 + 4 * len(entry.badge)
        plate = tag("rect", x=-half, y=-9, width=2 * half, height=18, rx=5, fill=entry.colour)
        place = f"translate({x:.0f} {y:.0f})"
        self._shapes.append(
            tag("g", plate, tag("text", entry.badge, y=4.5), transform=place, class_="badge")
        )

    def shows(self, tracks: Tracks) -> Bools:
        """Which of the tracks reach into the map."""
        boxes, reach = boxes_of(tracks) - np.tile(self._centre, 2), self._size / 2
        low, high = np.hsplit(boxes / self._metres_a_pixel, 2)
        return ((low < reach) & (high > -reach)).all(axis=1)

    def svg(self) -> Html:
        width, height = self._size
        metres, text = units.round_length(self._metres_a_pixel * width / 4)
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


def hours_chart(hours: Ints, colour: str) -> Html:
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


def times_chart(times: Times, colour: str) -> Html:
    """A dot a trip: by date or, where all are of a day or two, by hour."""
    times = times.take(sample(np.arange(len(times.keys)), MOST_DOTS))
    durations, when = times.durations, times.hours / 24
    ends = ("0:00", "24:00")
    if times.spans_days:
        first, last = times.starts.min(), times.starts.max()
        when = (times.starts - first) / max(last - first, 1)
        ends = units.date(first), units.date(last)
    low, high = durations.min(), durations.max()
    heights = 44 - 36 * (durations - low) / max(high - low, 1)
    dots = "".join(f"M{3 + 192 * x:.0f} {y:.0f}h.1" for x, y in zip(when, heights, strict=True))
    return tag(
        "svg",
        tag("title", f"Travel time by {'date' if times.spans_days else 'hour of departure'}"),
        tag("path", d="M0 48.5h198", stroke="#bbb"),
        tag("path", d=dots, stroke=colour, class_="dots"),
        tag("text", ends[0], y=60),
        tag("text", ends[1], x=198, y=60, text_anchor="end"),
        tag("text", units.duration(high), x=240, y=12, text_anchor="end"),
        tag("text", units.duration(low), x=240, y=47, text_anchor="end"),
        viewBox="0 0 240 62",
        font_size=10,
        class_="hours",
    )


def _path(pixels: Floats) -> str:
    return "M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in pixels.tolist())
