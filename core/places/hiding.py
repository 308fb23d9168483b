"""Cuts private places out of tracks, so that neither the cut nor any value points to them."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import shapely

from ..arrays import Floats, Ints, offsets_from, ranges, run_of
from ..blocks import slices
from ..cleaning.pipeline import clean
from ..errors import InputError
from ..io.given import TracksLike, as_tracks
from ..keywords import takes
from ..model.ground import WGS84, to_ground
from ..model.groups import known_movers
from ..model.polylines import INTERPOLATED
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..result import Layers, Result
from .ends import ONE_PLACE, Ends, end_points
from .settings import Hiding
from .shapes import KINDS, ShapesLike, as_shapes, on_earth, onto_plane

RADIUS = 200.0
FREQUENT = 3  # ends, unless a mover has no place with so many
RARE = 0.05  # of the ends at a mover's most frequent place
EVERYONE = -2
LEAST_SHIFT = 0.4  # radii
SEEDING = 16  # fixes
FEWEST_POINTS = 3  # in a piece between two cuts; fewer are wild fixes from within the place
MOSTLY = 0.8
RUN = 64  # points that share a box in the search
STOPWATCH = 365 * 86_400  # earlier times count from the start of the recording


@dataclass(frozen=True, eq=False, repr=False)
class Hidden(Result):
    """`tracks` is what may be shared. Nothing here tells where the `places` are."""

    tracks: Tracks
    places: int
    points_removed: int
    chosen: dict[str, float]

    def summary(self) -> str:
        return f"{len(self.tracks):,} trajectories, with {self.places:,} places hidden"

    def layers(self) -> Layers:
        return self.tracks.layers()


@dataclass(frozen=True, eq=False)
class _Places:
    """Shapes in `crs`, each with the radius to hide around it and the mover that it binds."""

    shapes: np.ndarray
    crs: str | None
    radius: Floats
    mover: Ints

    def grown(self, times: float, shift: Floats | float = 0.0) -> "_Places":
        """Moved by `shift` (east and north as a complex number) and widened, both in radii."""
        points, owner = shapely.get_coordinates(self.shapes, return_index=True)
        (x, y), offsets = points.T.copy(), offsets_from(np.bincount(owner))
        if self.crs:
            x, y, region, ground = to_ground(x, y, offsets, self.crs)
        if not np.isfinite(x + y).all():
            raise InputError("ZONES is nowhere on Earth in its CRS. Check the layer's CRS.")
        moved = x + 1j * y + (shift * self.radius)[owner]
        shapes = shapely.set_coordinates(
            self.shapes.copy(), np.column_stack((moved.real, moved.imag))
        )
        # The chords of a buffer lie just inside its circle.
        widths = times * self.radius * 1.002
        shapes = np.where(widths > 0, shapely.buffer(shapes, widths, quad_segs=16), shapes)
        if not self.crs:
            return replace(self, shapes=shapes)
        points, owner = shapely.get_coordinates(shapes, return_index=True)
        back, crs = (ground.to_degrees, WGS84) if ground.planes else (ground.to_crs, self.crs)
        points = np.column_stack(back(points[:, 0], points[:, 1], region[owner]))
        return replace(self, shapes=shapely.set_coordinates(shapes, points), crs=crs)

    def near(self, tracks: Tracks, progress: Progress) -> Iterator[tuple[Ints, Ints, np.ndarray]]:
        """Blocks of points that may lie in a place or step into it: point, place and its shape."""
        counts = -(-tracks.counts // RUN)
        track = np.repeat(np.arange(len(tracks)), counts)
        first = tracks.offsets[track] + RUN * ranges(np.zeros_like(counts), counts)
        end = np.minimum(first + RUN, tracks.offsets[track + 1])
        following = np.minimum(end, tracks.offsets[track + 1] - 1)
        boxes = [
            extreme(extreme.reduceat(axis, first), axis[following])
            for extreme in (np.minimum, np.maximum)
            for axis in (tracks.x, tracks.y)
        ]
        mover, points = known_movers(tracks)[track], shapely.get_coordinates(self.shapes).T.copy()
        for region in np.unique(tracks.region).tolist():
            flat = np.column_stack(onto_plane(self.crs, tracks, region)(*points))
            shapes = shapely.set_coordinates(self.shapes.copy(), flat)
            shapely.prepare(shapes)
            tree, runs = shapely.STRtree(shapes), np.flatnonzero(tracks.region[track] == region)
            for block in slices(len(runs), progress, 1 << 10):
                run, place = tree.query(shapely.box(*(side[runs[block]] for side in boxes)))
                run = runs[block][run]
                binds = (self.mover[place] == EVERYONE) | (self.mover[place] == mover[run])
                run, place = run[binds], place[binds]
                place = np.repeat(place, end[run] - first[run])
                yield ranges(first[run], end[run] - first[run]), place, shapes[place]


@takes(Hiding)
def hide(
    tracks: TracksLike,
    zones: "ShapesLike | None" = None,
    *,
    radius: float | None = None,
    keep_fields: Sequence[str] = (),
    progress: Progress = UNWATCHED,
) -> Hidden:
    """Cut out what lies in `zones` or, without them, around each mover's frequent ends.

    `zones` is a file or GeoDataFrame of polygons, lines or points in any CRS, or Shapely geometries
    in that of the tracks. A track that passes through a place becomes two.
    """
    tracks = as_tracks(tracks, progress)
    if not len(tracks):
        raise InputError("The input has no trajectories.")
    keep = _checked_fields(tracks, [keep_fields] if isinstance(keep_fields, str) else keep_fields)
    if zones is None:
        places = _frequent_ends(tracks, radius or RADIUS, progress.part(0, 0.4))
    else:
        places = _given(tracks, zones, radius, progress.part(0, 0))
    shift = _shifts(tracks, places.grown(1), progress.part(0.4, 0.55))
    pieces = _cut(tracks, places.grown(2, shift), progress.part(0.55, 0.9))
    removed = len(tracks.x) - len(pieces.x)
    if not len(pieces):
        raise InputError("Everything lies within the hidden places. Lower RADIUS, or give ZONES.")

    widest = float(places.radius.max())
    if radius is None and widest:
        progress.info(f"RADIUS is {widest:g} m.")
    progress.info(
        f"Places hidden: {len(places.shapes):,}. Points cut out: {removed:,} of {len(tracks.x):,}."
    )
    if not removed:
        progress.warn("No point was cut out. Check where ZONES lies, and each layer's CRS.")
    elif zones is None and removed > MOSTLY * len(tracks.x):
        progress.warn("Most points lie near a frequent end. To keep more, give ZONES or a RADIUS.")
    shared = _bare(pieces, keep, progress)
    return Hidden(shared, len(places.shapes), removed, {"radius": widest} if widest else {})


def _frequent_ends(tracks: Tracks, radius: float, progress: Progress) -> _Places:
    """Recordings of unknown movers count as one mover's, as a folder of someone's runs is."""
    trips = clean(tracks, progress=progress.muted()).tracks
    # A recording that never leaves the house has no trips, and shows it best.
    idle = tracks.take(~tracks.table["source_id"].isin(trips.table["source_id"]).to_numpy())
    names = pd.concat(
        [each.table.filter(["mover_id"]) for each in (tracks, trips, trips, idle, idle)]
    )
    mover = pd.factorize(names.reindex(columns=["mover_id"])["mover_id"])[0][len(tracks) :]
    ends = Ends.at(np.hstack([end_points(each) for each in (trips, idle) if len(each)]), tracks.crs)
    place = ends.gathered(ONE_PLACE, mover)
    visits, owner = np.bincount(place), mover[np.unique(place, return_index=True)[1]]
    most = pd.Series(visits).groupby(owner).transform("max").to_numpy()
    # Among unknown movers, a place that is rare in all may still be someone's home.
    hidden = visits >= np.maximum(np.minimum(FREQUENT, most), RARE * most * (owner >= 0))
    centres = shapely.points(ends.centres(place).T[hidden])
    return _Places(centres, tracks.crs, np.full(len(centres), radius), owner[hidden])


def _given(tracks: Tracks, zones: ShapesLike, radius: float | None, progress: Progress) -> _Places:
    given = as_shapes(zones, "ZONES", KINDS, tracks, progress)
    shapes = shapely.make_valid(
        shapely.force_2d(given.geometry[~shapely.is_missing(given.geometry)])
    )
    radii = np.where(shapely.get_dimensions(shapes) == 2, radius or 0.0, radius or RADIUS)
    # A long edge is straight only in its own CRS.
    shapes = shapely.segmentize(shapes, np.maximum(shapely.length(shapes) / 256, 1e-9))
    crs = given.crs if on_earth(given.crs) else tracks.crs
    return _Places(shapes, crs, radii, np.full(len(shapes), EVERYONE))


def _shifts(tracks: Tracks, places: _Places, progress: Progress) -> np.ndarray:
    """Where each cut lies off its place, in radii, as a complex number.

    It is drawn from the earliest fixes at the place, which nobody gets to see. So it cannot be
    worked out, yet stays the same on every run: two different cuts would narrow the place down.
    """
    earliest = []
    for point, place, shapes in places.near(tracks, progress):
        inside = shapely.intersects_xy(shapes, tracks.x[point], tracks.y[point])
        inside &= tracks.row[point] != INTERPOLATED
        found = pd.DataFrame({"place": place, "t": tracks.t[point], "row": tracks.row[point]})
        earliest.append(found[inside].sort_values(["t", "row"]).groupby("place").head(SEEDING))
    fixes = pd.concat(earliest).sort_values(["t", "row"]).groupby("place").head(SEEDING)
    as_read, rows = tracks.source or tracks, fixes.groupby("place").indices
    row = fixes["row"].to_numpy()
    secrets = np.column_stack((as_read.x[row], as_read.y[row], fixes["t"].fillna(0)))
    draws = np.empty((len(places.shapes), 2))
    for each, radius in enumerate(places.radius):
        secret = secrets[rows[each]].tobytes() if each in rows else places.shapes[each].wkb
        digest = hashlib.sha256(secret + radius.tobytes()).digest()
        draws[each] = np.frombuffer(digest, "<u8", 2) / 2.0**64
    reach = np.sqrt(LEAST_SHIFT**2 + (1 - LEAST_SHIFT**2) * draws[:, 0])
    return reach * np.exp(2j * np.pi * draws[:, 1])


def _cut(tracks: Tracks, places: _Places, progress: Progress) -> Tracks:
    """The pieces outside the places. They end at recorded points: others would lead on inside."""
    x, y, owner = tracks.x, tracks.y, tracks.owner
    hidden, crossing = np.zeros((2, len(x) + 1), bool)
    goes_on = np.append(owner[1:] == owner[:-1], False)
    for point, _, shapes in places.near(tracks, progress):
        hidden[point[shapely.intersects_xy(shapes, x[point], y[point])]] = True
        outside = goes_on[point] & ~hidden[point] & ~hidden[point + 1]
        steps = point[outside, None] + [0, 1]
        lines = shapely.linestrings(np.stack((x[steps], y[steps]), axis=2))
        crossing[steps[shapely.intersects(shapes[outside], lines), 0]] = True
    hidden = hidden[:-1]
    cut_after = goes_on & (hidden | np.roll(hidden, -1) | crossing[:-1])
    piece = np.cumsum(np.roll(cut_after | ~goes_on, 1)) - 1
    touched = np.bincount(owner, cut_after | hidden) > 0

    firm = np.flatnonzero(~hidden & (tracks.recorded() | ~touched[owner]))
    _, at, fixes = np.unique(piece[firm], return_index=True, return_counts=True)
    first, last = firm[at], firm[at + fixes - 1]
    kept = (fixes >= FEWEST_POINTS) | ~touched[owner[first]]
    first, counts = first[kept], (last - first + 1)[kept]
    return tracks.regroup(
        ranges(first, counts), offsets_from(counts), run_of(tracks.offsets, first)
    )


def _checked_fields(tracks: Tracks, fields: Sequence[str]) -> list[str]:
    known = [*tracks.table, *(tracks.source.attributes if tracks.source else ())]
    for field in fields:
        if field not in known:
            listed = ", ".join(map(str, known))
            raise InputError(f"KEEP_FIELDS: the input has no field '{field}'. It has {listed}.")
    return list(fields)


def _bare(pieces: Tracks, keep: list[str], progress: Progress) -> Tracks:
    """Made anew from the pieces' own points and the fields to keep, with nothing else behind it."""
    table = pieces.table
    numbers = {
        "trajectory_id": pd.Series(np.arange(1, len(table) + 1)).astype(str),
        "source_id": pd.Series(pd.factorize(table["source_id"])[0] + 1).astype(str),
    }
    if "trajectory_id" in keep:
        again = table.groupby("trajectory_id").cumcount() + 1
        ids = table["trajectory_id"]
        numbers["trajectory_id"] = ids.where(again == 1, ids + "#" + again.astype(str))
    kept = table.filter([*dict.fromkeys(["mover_id", *keep])]).drop(
        columns="trajectory_id", errors="ignore"
    )
    bare = pd.DataFrame(numbers).assign(**dict(kept.items()))
    started = np.repeat(pieces.start_times, pieces.counts)
    t = np.where(np.abs(started) < STOPWATCH, pieces.t - started, pieces.t)
    row = np.where(pieces.row == INTERPOLATED, INTERPOLATED, np.arange(len(t), dtype=np.int64))
    shared, source = replace(pieces, t=t, row=row, table=bare), pieces.source
    had = [*table, *(source.attributes if source else ())]
    if dropped := [str(name) for name in had if name not in (*bare, *keep)]:
        progress.info(
            f"Fields dropped: {', '.join(dropped)}. KEEP_FIELDS keeps those that are safe."
        )
    if source is None:
        return shared
    given = pieces.coordinates()
    x, y, region, ground = to_ground(*given, pieces.offsets, source.ground.crs)
    # A filled point has no values. It gets those of a kept fix, which are never shown.
    rows = np.where(pieces.row == INTERPOLATED, pieces.row.max(), pieces.row)
    values = source.attributes.filter(keep).iloc[rows].reset_index(drop=True)
    source = replace(source, x=given[0], y=given[1], attributes=values, ground=ground)
    return replace(shared, x=x, y=y, region=region, source=source)
