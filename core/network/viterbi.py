"""The likeliest way of each trip through the graph, under a hidden Markov model.

A fix is on one of the arcs near it, or off the roads. Costs are negative log likelihoods. Since
the cost of a step grows evenly with its route's length, one A* search from all the states of a fix
finds the best way into each state of the next, where the textbook has a search for each pair.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..heap import pop, push
from ..jit import inlined, kernel
from .graph import Graph
from .grid import Grid, foot, nearest_lines

OFF = -1  # as an arc: off the roads
PASSING = -1  # as a fix: an arc is entered between two fixes
LINKS = 8  # that one fix may be on
STATES = 2 * LINKS
HEAP = 1 << 16


class Model(NamedTuple):
    """Lengths are multiples of the noise; the rest are costs."""

    spacing: float = 4.0  # nearer fixes repeat each other's error, and are passed over
    independent: float = 12.0  # a fix this far from the last one counts in full
    reach: float = 20.0  # of the search for roads
    off_road: float = 10.0  # a fix this far from a road is as likely to be off it
    tails: float = 2.5  # of the distance to the road: half of Student's degrees of freedom plus one
    detour: float = 3.0  # a route that is this much longer than the step costs 1 ...
    detour_share: float = 0.1  # ... with this share of the step added
    turn: float = 1.0  # a right angle
    turn_back: float = 6.0
    leave: float = 12.0  # the roads, or come back to them
    beam: float = 14.0  # states so much worse than the best are given up


class Trail(NamedTuple):
    """States: a `fix` at a `place` on an `arc`, reached from the state `before`."""

    fix: Ints
    arc: Ints
    place: Floats
    before: Ints


class Search(NamedTuple):
    """For each arc, the cheapest way to its start that the search numbered `stamp` has found."""

    stamp: Ints
    cost: Floats
    metres: Floats
    parent: Ints  # an arc, or the complement of the live state that the way starts from
    keys: Floats
    queue: Ints


class Front(NamedTuple):
    """The states of one fix. `source` is a state in the trail, or the complement of an arc."""

    arc: Ints
    place: Floats
    misfit: Floats
    cost: Floats
    source: Ints


def new_trail(size: int) -> Trail:
    fix, arc, before = np.empty((3, size), np.int64)
    return Trail(fix, arc, np.empty(size), before)


def new_search(graph: Graph) -> Search:
    count = len(graph.tail)
    stamp, parent = np.zeros(count, np.int64), np.empty(count, np.int64)
    cost, metres = np.empty((2, count))
    return Search(stamp, cost, metres, parent, np.empty(HEAP), np.empty(HEAP, np.int64))


def new_front() -> Front:
    arc, source = np.empty((2, STATES), np.int64)
    place, misfit, cost = np.empty((3, STATES))
    return Front(arc, place, misfit, cost, source)


@kernel
def decode(
    graph: Graph, grid: Grid, x: Floats, y: Floats, offsets: Ints, noises: Floats, on_foot: Bools,
    model: Model, search: Search, live: Front, new: Front, trail: Trail,
) -> int:  # fmt: skip
    """Leaves the trips' states at the start of `trail`, in order, each trip followed by `OFF`.

    Returns their number, or -1 if `trail` is too small.
    """
    segments, squares = np.empty(LINKS, np.int64), np.empty(LINKS)
    done = 0
    for trip in range(len(offsets) - 1):
        first, end, noise = offsets[trip], offsets[trip + 1], noises[trip]
        size, alive, last = done, 0, first
        off_cost, off_state = 0.0, -1
        best_state = -1  # of cost 0: the costs are kept relative to it
        for fix in range(first, end):
            step = math.sqrt((x[fix] - x[last]) ** 2 + (y[fix] - y[last]) ** 2)
            if first < fix < end - 1 and step < model.spacing * noise:
                continue
            weight = 1.0 if fix == first else min(step / (model.independent * noise), 1.0)
            count = _candidates(
                graph, grid, x[fix], y[fix], noise, weight, on_foot[trip], model, segments,
                squares, new,
            )  # fmt: skip
            if size + 2 * STATES > len(trail.fix):
                return -1
            if model.leave < off_cost:
                off_cost, off_state = model.leave, size
                size = _note(trail, size, PASSING, OFF, 0.0, best_state)
            for k in range(count):
                new.cost[k] = new.misfit[k] + (off_cost + model.leave if fix > first else 0.0)
                new.source[k] = off_state if fix > first else size
            if fix == first:
                off_state = size
                size = _note(trail, size, PASSING, OFF, 0.0, -1)
            off_cost += weight * _misfit(model.off_road**2, model)
            scale = model.detour * noise + model.detour_share * step
            _stay_on_link(live, alive, new, count, step, scale, noise, model)
            least = _change_link(
                graph, search, live, alive, new, count, x[fix], y[fix], fix + 1, step, scale,
                off_cost, on_foot[trip], model,
            )  # fmt: skip

            best_state, alive = off_state, 0
            for k in range(count):
                if new.cost[k] <= least + model.beam:
                    size = _keep(graph, search, trail, size, fix, new, k, live)
                    if size < 0:
                        return -1
                    new.source[k] = size - 1
                    if new.cost[k] == least:
                        best_state = size - 1
            for k in range(count):
                if new.cost[k] <= least + model.beam:
                    live.arc[alive], live.place[alive] = new.arc[k], new.place[k]
                    live.cost[alive], live.source[alive] = new.cost[k] - least, new.source[k]
                    alive += 1
            off_cost, last = off_cost - least, fix
        done = _note(trail, _unwind(trail, done, best_state), PASSING, OFF, 0.0, -1)
    return done


@inlined
def _misfit(square: float, model: Model) -> float:
    """Of a squared distance in noises. Maps are off in places, so the tails are heavy."""
    return model.tails * math.log(1 + square / (2 * model.tails - 1))


@inlined
def _candidates(
    graph: Graph, grid: Grid, px: float, py: float, noise: float, weight: float, on_foot: bool,
    model: Model, segments: Ints, squares: Floats, new: Front,
) -> int:  # fmt: skip
    x, y, found = graph.x, graph.y, 0
    # A fix that lies close to one road is not on another that is far away.
    for reach in (0.4 * model.reach * noise, model.reach * noise):
        found = nearest_lines(grid, x, y, graph.link, px, py, reach, segments, squares)
        if found and squares[0] < (reach / 4) ** 2:
            break
    count = 0
    for k in range(found):
        i = segments[k]
        share = foot(px, py, x[i], y[i], x[i + 1], y[i + 1])[0]
        misfit = weight * _misfit(squares[k] / noise**2, model)
        for arc in range(2 * graph.link[i], 2 * graph.link[i] + 2):
            if on_foot or graph.lawful[arc]:
                new.arc[count], new.misfit[count] = arc, misfit
                new.place[count] = graph.along[i] + share * (graph.along[i + 1] - graph.along[i])
                count += 1
    return count


@inlined
def _stay_on_link(
    live: Front, alive: int, new: Front, count: int, step: float, scale: float, noise: float,
    model: Model,
) -> None:  # fmt: skip
    for k in range(count):
        for j in range(alive):
            if live.arc[j] >> 1 == new.arc[k] >> 1:
                moved = (new.place[k] - live.place[j]) * (1 - 2 * (new.arc[k] & 1))
                cost = live.cost[j] + new.misfit[k]
                if live.arc[j] != new.arc[k]:
                    cost, moved = cost + model.turn_back, abs(moved)
                elif moved < -0.75 * model.spacing * noise:  # more than jitter
                    continue
                cost += abs(moved - step) / scale
                if cost < new.cost[k]:
                    new.cost[k], new.source[k] = cost, live.source[j]


@inlined
def _change_link(
    graph: Graph, search: Search, live: Front, alive: int, new: Front, count: int, px: float,
    py: float, stamp: int, step: float, scale: float, least: float, on_foot: bool, model: Model,
) -> float:  # fmt: skip
    """Lowers the costs of the new states by ways over junctions. Returns the least of all."""
    slack = np.inf
    for k in range(count):
        least, slack = min(least, new.cost[k]), min(slack, new.misfit[k])
    size, seeds, start = 0, alive if count else 0, graph.start
    while seeds or (size and search.keys[0] <= least + model.beam):
        if seeds:
            seeds -= 1
            arc, parent = live.arc[seeds], ~seeds
            cost, metres = live.cost[seeds], abs(graph.entry[arc ^ 1] - live.place[seeds])
        else:
            key, arc = search.keys[0], search.queue[0]
            size = pop(search.keys, search.queue, size)
            if search.stamp[arc] != stamp:
                continue
            search.stamp[arc] = -stamp  # settled
            cost, metres, parent, worst = search.cost[arc], search.metres[arc], arc, 0.0
            for k in range(count):
                if new.arc[k] == arc:
                    route = metres + abs(new.place[k] - graph.entry[arc])
                    total = cost + abs(route - step) / scale + new.misfit[k]
                    if total < new.cost[k]:
                        new.cost[k], new.source[k], least = total, ~arc, min(least, total)
                worst = max(worst, new.cost[k] - new.misfit[k])
            if key - slack > worst:
                break
            metres += abs(graph.entry[arc ^ 1] - graph.entry[arc])
        back = arc ^ 1
        left = math.sqrt((start[back, 0] - px) ** 2 + (start[back, 1] - py) ** 2)
        ahead = (metres + left - step) / scale + slack
        if cost + ahead > least + model.beam:
            continue
        for at in range(graph.fans[graph.tail[back]], graph.fans[graph.tail[back] + 1]):
            onto = graph.leaving[at]
            if search.stamp[onto] == -stamp or not (on_foot or graph.lawful[onto]):
                continue
            cosine = start[back, 2] * start[onto, 2] + start[back, 3] * start[onto, 3]
            turned = cost + (model.turn_back if cosine > 0.999 else model.turn * (1 + cosine))
            if search.stamp[onto] != stamp or (
                turned + metres / scale < search.cost[onto] + search.metres[onto] / scale
            ):
                search.stamp[onto], search.parent[onto] = stamp, parent
                search.cost[onto], search.metres[onto] = turned, metres
                size = push(search.keys, search.queue, size, turned + ahead, onto)
    return least


@inlined
def _note(trail: Trail, size: int, fix: int, arc: int, place: float, before: int) -> int:
    trail.fix[size], trail.arc[size] = fix, arc
    trail.place[size], trail.before[size] = place, before
    return size + 1


@inlined
def _keep(
    graph: Graph, search: Search, trail: Trail, size: int, fix: int, new: Front, k: int, live: Front
) -> int:
    """Notes the arcs that lead to a new state, and then the state. Returns the size, or -1."""
    before = new.source[k]
    if before < 0:
        arc, before = ~before, size
        while arc >= 0:
            if size + 2 * STATES > len(trail.fix):
                return -1
            parent = search.parent[arc]
            earlier = size + 1 if parent >= 0 else live.source[~parent]
            size, arc = _note(trail, size, PASSING, arc, graph.entry[arc], earlier), parent
    return _note(trail, size, fix, new.arc[k], new.place[k], before)


@kernel
def _unwind(trail: Trail, first: int, state: int) -> int:
    """Keeps, from `first` on, only the states that lead to `state`. Returns where they end."""
    count, at = 0, state
    while at >= 0:
        count, at = count + 1, trail.before[at]
    fix, arc, place = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    for k in range(count - 1, -1, -1):
        fix[k], arc[k], place[k] = trail.fix[state], trail.arc[state], trail.place[state]
        state = trail.before[state]
    for k in range(count):
        _note(trail, first + k, fix[k], arc[k], place[k], -1)
    return first + count
