"""Combinatorial optimisation: for each reading alone, the likeliest combination of states."""

from collections.abc import Iterable

import numpy as np

from nilmtk_plus import Readings
from nilmtk_plus.signals.jit import finite_kernel
from nilmtk_plus.signals.states import States
from nilmtk_plus_classic.loads import LEAST_LOG_LIKELIHOOD, StateModel, log_shares

# Past this many combinations, only the likeliest of those that look alike is kept.
_MOST_COMBINATIONS = 8192
# Steps to a unit of the square root of watts. At 2 kW, readings 2.8 W apart are told apart.
_FINENESS = 32
_MAX_WATTS = 1e8


class CO(StateModel):
    """With `remainder_states=0` it is the classic method: the nearest sum wins."""

    def infer_rows(self, readings: Readings, rows: slice) -> np.ndarray:
        steps = _to_steps(self.to_explain(readings)[rows].clip(0, _MAX_WATTS), _FINENESS)
        occurring = np.flatnonzero(np.bincount(steps))
        watts = np.square(occurring / _FINENESS, dtype=np.float32)

        classic = not self.params.remainder_states
        states, means, variances, log_priors = self.derived(
            "combinations", lambda: _combinations(self.loads.values(), classic)
        )
        bells = [means, -0.5 / variances, -0.5 * np.log(2 * np.pi * variances), log_priors]
        floor = np.float32(-1e30 if classic else LEAST_LOG_LIKELIHOOD)
        best = np.zeros(occurring[-1] + 1, np.intp)
        best[occurring] = _likeliest(watts, np.array(bells, np.float32), floor)
        return self.as_watts(states[best])[steps]


def _to_steps(watts: np.ndarray, fineness: float) -> np.ndarray:
    return np.rint(np.copysign(np.sqrt(np.abs(watts)), watts) * fineness).astype(np.intp)


def _combinations(loads: Iterable[States], classic: bool) -> tuple[np.ndarray, ...]:
    """The states of each combination, and its mean, variance and log-probability."""
    states, totals = np.zeros((1, 0), np.uint8), np.zeros((3, 1))
    for load in loads:
        # Equal variances and probabilities make the likeliest sum the nearest.
        flat = [np.ones(len(load)), np.zeros(len(load))]
        own = np.array(
            [load.means, *(flat if classic else [load.variances, log_shares(load.counts)])]
        )
        totals = (totals[:, :, None] + own[:, None, :]).reshape(3, -1)
        kept = (
            _distinct(*totals)
            if totals.shape[1] > _MOST_COMBINATIONS
            else np.arange(totals.shape[1])
        )
        earlier, state = np.divmod(kept, len(load))
        states, totals = np.column_stack([states[earlier], state.astype(np.uint8)]), totals[:, kept]
    return states, *totals


def _distinct(means: np.ndarray, variances: np.ndarray, log_priors: np.ndarray) -> np.ndarray:
    """The likeliest combination of those with about the same sum and variance."""
    look = _to_steps(means, _FINENESS / 2) * 64 + np.log2(variances).astype(int)
    look -= look.min()
    best = np.full(look.max() + 1, -np.inf)
    np.maximum.at(best, look, log_priors)
    tied = np.flatnonzero(log_priors == best[look])
    return tied[np.unique(look[tied], return_index=True)[1]]


@finite_kernel
def _likeliest(watts: np.ndarray, bells: np.ndarray, floor: np.float32) -> np.ndarray:
    best, winners = np.full(len(watts), -3e38, np.float32), np.zeros(len(watts), np.int32)
    for combination in range(bells.shape[1]):
        mean, narrowness, height, log_prior = bells[:, combination]
        for place in range(len(watts)):
            miss = watts[place] - mean
            score = max(miss * miss * narrowness + height, floor) + log_prior
            better = score > best[place]
            best[place] = score if better else best[place]
            winners[place] = combination if better else winners[place]
    return winners
