"""Joins a clip's readings into one steady track for each side."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.core.hands import PALM, SIDES, Side
from veredit.vision.hand_networks import Sighting
from veredit.vision.lifting import as_side
from veredit.vision.smoothing import local_fit

LONGEST_BRIDGE_S = 0.5
_LONGEST_LINK_S = 0.15
_SHORTEST_TRACK_S = 0.1
_SURE = 0.8
_POSITION_SIGMA_S = 0.04
_DEPTH_SIGMA_S = 0.15


@dataclass(frozen=True, eq=False)
class Reading:
    sighting: Sighting
    rightness: float
    """Log odds."""


@dataclass(frozen=True, eq=False)
class Tracked:
    sighting: Sighting
    is_bridged: bool


@dataclass(eq=False)
class _Chain:
    """Readings of one hand in nearby frames, by frame."""

    readings: dict[int, Reading] = field(default_factory=dict)

    @property
    def odds(self) -> float:
        return sum(reading.rightness for reading in self.readings.values())


def track(frames: Sequence[Sequence[Reading]], times_s: Floats) -> dict[Side, dict[int, Tracked]]:
    """Each side's hand by frame. A hand keeps its side for as long as it is followed."""
    chosen: dict[Side, dict[int, Sighting]] = {side: {} for side in SIDES}
    shortest_s = min(_SHORTEST_TRACK_S, times_s[-1] / 2)
    for chain in sorted(_chains(frames, times_s), key=lambda chain: -abs(chain.odds)):
        indices = list(chain.readings)
        liked, other = SIDES[::-1] if chain.odds > 0 else SIDES
        clashes = {side: sum(index in chosen[side] for index in indices) for side in SIDES}
        side = other if clashes[liked] > max(len(indices) / 2, clashes[other]) else liked
        is_brief = times_s[indices[-1]] - times_s[indices[0]] < shortest_s
        is_brief &= all(reading.sighting.presence < _SURE for reading in chain.readings.values())
        for index, reading in chain.readings.items():
            if not is_brief or _is_near(reading.sighting, index, chosen[side], times_s):
                chosen[side].setdefault(index, as_side(reading.sighting, side))
    return {side: _steadied(sightings, times_s) for side, sightings in chosen.items()}


def _apart(one: Sighting, other: Sighting) -> float:
    """In hand lengths."""
    return float(np.linalg.norm((one.joints_px - other.joints_px)[PALM].mean(axis=0))) / one.size_px


def _is_near(sighting: Sighting, index: int, others: dict[int, Sighting], times_s: Floats) -> bool:
    first, last = np.searchsorted(times_s, times_s[index] + np.array([-1, 1]) * LONGEST_BRIDGE_S)
    return any(_apart(others[it], sighting) < 1 for it in range(first, last) if it in others)


def _chains(frames: Sequence[Sequence[Reading]], times_s: Floats) -> list[_Chain]:
    chains: list[_Chain] = []
    ends: dict[_Chain, int] = {}
    for index, readings in enumerate(frames):
        ends = {
            c: i for c, i in ends.items() if i == index - 1 or times_s[index] - times_s[i] < _LONGEST_LINK_S
        }
        pairs = [
            (_apart(c.readings[i].sighting, r.sighting), c, r) for c, i in ends.items() for r in readings
        ]
        unplaced = list(readings)
        for apart, chain, reading in sorted(pairs, key=lambda pair: pair[0]):
            if apart < 0.5 and reading in unplaced and index not in chain.readings:
                chain.readings[index], ends[chain] = reading, index
                unplaced.remove(reading)
        for reading in unplaced:
            chains.append(_Chain({index: reading}))
            ends[chains[-1]] = index
    return chains


def _steadied(sightings: dict[int, Sighting], times_s: Floats) -> dict[int, Tracked]:
    """Bridge the short gaps, and smooth each unbroken run."""
    indices = np.array(sorted(sightings), int)
    breaks = (np.diff(times_s[indices]) > LONGEST_BRIDGE_S) & (np.diff(indices) > 1)
    tracked: dict[int, Tracked] = {}
    for run in np.split(indices, np.flatnonzero(breaks) + 1):
        if len(run):
            tracked |= _smoothed(run, [sightings[index] for index in run], times_s)
    return tracked


def _smoothed(run: Ints, sightings: list[Sighting], times_s: Floats) -> dict[int, Tracked]:
    indices = np.arange(run[0], run[-1] + 1)
    times = times_s[indices]
    rows = np.array([[*it.joints_px.flat, *it.relief_px, it.presence] for it in sightings])
    rows = np.column_stack([np.interp(indices, run, column) for column in rows.T])
    is_bridged = ~np.isin(indices, run)
    weights = np.where(is_bridged, 0.3, rows[:, -1] ** 2 + 0.01)
    joints = local_fit(rows[:, :42], times, weights, _POSITION_SIGMA_S).reshape(-1, 21, 2)
    relief = local_fit(rows[:, 42:63], times, weights, _DEPTH_SIGMA_S)
    return {
        int(index): Tracked(Sighting(joints[at], relief[at], float(rows[at, -1]), 0.5), bool(is_bridged[at]))
        for at, index in enumerate(indices)
    }
