"""Decodes more chains than Viterbi can afford, by keeping only the likeliest joint states."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nilmtk_plus.signals.jit import finite_kernel
from nilmtk_plus_classic.viterbi import Chain

_WIDTH = 256
_MOVES_A_STEP = 3
# Joint states this many nats behind the best are dropped.
_MARGIN = 25.0
# Scores within the margin are told apart in this many grades.
_RANKS = 1024
# The path is settled every so many steps, which bounds the memory.
_BLOCK = 2048
# A joint state's figures, and its making: an entry of the beam, with one chain in a new state.
_SCORE, _PRIOR, _MEAN, _VARIANCE = range(4)
_ENTRY, _CHAIN, _STATE, _TAG = range(4)


class _Model(NamedTuple):
    levels: np.ndarray
    """[chain, state]: the mean and the variance."""
    sizes: np.ndarray
    tags: np.ndarray
    """[chain, state]: a joint state is known by the exclusive or of these random numbers."""
    weight: float
    floor: float


def decode_beam(
    chains: Sequence[Chain],
    watts: np.ndarray,
    cues: np.ndarray,
    weight: float = 1.0,
    floor: float = -1e30,
) -> np.ndarray:
    """What `viterbi.decode` gives, as far as a search of limited width finds it."""
    sizes = np.array([len(chain) for chain in chains])
    levels = np.zeros((len(chains), sizes.max(), 2))
    moves = np.zeros((len(chains[0].log_moves), len(chains), sizes.max(), sizes.max()))
    for place, chain in enumerate(chains):
        levels[place, : len(chain)] = np.column_stack([chain.means, chain.variances])
        moves[:, place, : len(chain), : len(chain)] = chain.log_moves
    tags = np.random.default_rng(0).integers(2**62, size=levels.shape[:2])
    model = _Model(levels, sizes, tags, float(weight), float(floor))
    return _search(model, watts.astype(float), cues, moves)


@finite_kernel
def _search(model: _Model, watts: np.ndarray, cues: np.ndarray, moves: np.ndarray) -> np.ndarray:
    chains, room = len(model.sizes), _WIDTH * (model.sizes.sum() + 1)
    path = np.zeros((len(watts), chains), np.uint8)
    beams = np.zeros((_BLOCK + 1, _WIDTH, chains), np.uint8)
    parents = np.zeros((_BLOCK + 1, _WIDTH), np.int64)
    edits, values = np.empty((room, 4), np.int64), np.empty((room, 4))
    scores = np.zeros(1)
    for step in range(len(watts)):
        row = step % _BLOCK + 1
        before = beams[row - 1, : len(scores)]
        _stay(model, watts[step], moves[cues[step]], before, scores, values, edits)
        states, parent = _move(model, watts[step], moves[cues[step]], before, values, edits)
        count = len(states)
        scores = values[:count, _SCORE] - values[0, _SCORE]
        beams[row, :count], parents[row, :count] = states, parent
        if row == _BLOCK or step == len(watts) - 1:
            entry = 0
            for back in range(row):
                path[step - back], entry = beams[row - back, entry], parents[row - back, entry]
            beams[0] = beams[row]
    return path


@finite_kernel
def _stay(
    model: _Model,
    watts: float,
    moves: np.ndarray,
    before: np.ndarray,
    scores: np.ndarray,
    values: np.ndarray,
    edits: np.ndarray,
) -> None:
    """Describe each joint state of `before` as it is if no chain moves."""
    levels, _, tags, weight, floor = model
    for entry in range(len(before)):
        tag, prior, mean, variance = 0, scores[entry], 0.0, 0.0
        for chain in range(before.shape[1]):
            state = before[entry, chain]
            tag ^= tags[chain, state]
            prior += moves[chain, state, state]
            mean += levels[chain, state, 0]
            variance += levels[chain, state, 1]
        values[entry] = prior + weight * _fit(watts, mean, variance, floor), prior, mean, variance
        edits[entry] = entry, -1, 0, tag


@finite_kernel
def _move(
    model: _Model,
    watts: float,
    moves: np.ndarray,
    before: np.ndarray,
    values: np.ndarray,
    edits: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest joint states a few moves away, and the entry of `before` behind each."""
    count = len(before)
    states, parent, fresh = before.copy(), np.arange(count), np.ones(count, np.bool_)
    for _ in range(_MOVES_A_STEP):
        movable = (states == before[parent]) & fresh.reshape(-1, 1)
        found = _add_neighbours(model, watts, moves, states, movable, values, edits)
        kept = _likeliest(values[:found, _SCORE], edits[:found, _TAG])
        origins, fresh, count = edits[kept, _ENTRY], kept >= count, len(kept)
        states, parent = states[origins], parent[origins]
        values[:count], edits[:count] = values[kept], edits[kept]
        for entry in range(count):
            if fresh[entry]:
                states[entry, edits[entry, _CHAIN]] = edits[entry, _STATE]
            edits[entry, _ENTRY] = entry
        if not fresh.any():
            break
    return states, parent


@finite_kernel
def _add_neighbours(
    model: _Model,
    watts: float,
    moves: np.ndarray,
    states: np.ndarray,
    movable: np.ndarray,
    values: np.ndarray,
    edits: np.ndarray,
) -> int:
    """Describe, after `states`, those one move away that could join the beam; give the total."""
    levels, sizes, tags, weight, floor = model
    found = count = len(states)
    least = values[:count, _SCORE].max() - _MARGIN
    if count == _WIDTH:
        least = max(least, values[:count, _SCORE].min())
    for entry in range(count):
        for chain in range(len(sizes)):
            old = states[entry, chain]
            for new in range(sizes[chain] if movable[entry, chain] else 0):
                prior = values[entry, _PRIOR] + moves[chain, old, new] - moves[chain, old, old]
                if new == old or prior < least:
                    continue
                mean = values[entry, _MEAN] + levels[chain, new, 0] - levels[chain, old, 0]
                spread = values[entry, _VARIANCE] + levels[chain, new, 1] - levels[chain, old, 1]
                score = prior + weight * _fit(watts, mean, spread, floor)
                if score > least:
                    tag = edits[entry, _TAG] ^ tags[chain, old] ^ tags[chain, new]
                    values[found] = score, prior, mean, spread
                    edits[found] = entry, chain, new, tag
                    found += 1
    return found


@finite_kernel
def _fit(watts: float, mean: float, variance: float, floor: float) -> float:
    squared = -0.5 * (watts - mean) ** 2 / variance
    return floor if squared < floor else max(squared - 0.5 * np.log(2 * np.pi * variance), floor)


@finite_kernel
def _likeliest(scores: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """The places of the best scores, the very best first, with no joint state twice."""
    kept, seen, count = np.empty(_WIDTH, np.int64), set(tags[:0]), 0
    for place in _roughly_ranked(scores):
        if tags[place] not in seen:
            seen.add(tags[place])
            kept[count] = place
            count += 1
            if count == _WIDTH:
                break
    return kept[:count]


@finite_kernel
def _roughly_ranked(scores: np.ndarray) -> np.ndarray:
    """The places of the scores within the margin, by a counting sort, and the very best first.

    An exact sort makes the whole search about 1.6 times as slow.
    """
    best = scores.argmax()
    ranks = (np.minimum((scores[best] - scores) * (_RANKS / _MARGIN), _RANKS) + 1).astype(np.int64)
    ranks[best] = 0
    starts, order = np.zeros(_RANKS + 3, np.int64), np.empty(len(scores), np.int64)
    for rank in ranks:
        starts[rank + 1] += 1
    starts = starts.cumsum()
    for place, rank in enumerate(ranks):
        order[starts[rank]] = place
        starts[rank] += 1
    return order[: starts[_RANKS]]
