"""What CO and FHMM share: each appliance, and the unmetered remainder, as a few states."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from math import ceil
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.ndimage import minimum_filter1d

from nilmtk_plus import Disaggregator, InputError, Readings
from nilmtk_plus.errors import suggest
from nilmtk_plus.signals.baseline import BASELINE_SECONDS, baseline
from nilmtk_plus.signals.states import (
    ON_WATTS,
    States,
    appliance_states,
    histogram,
    nearest_state,
    spread_states,
)

REMAINDER = -1
MAX_STATES = 64
# No reading is less likely than this, in nats: one that nothing explains switches nothing on.
LEAST_LOG_LIKELIHOOD = -30.0

_MANY_APPLIANCES = 12
# No state is taken as steadier than this: meters disagree, and so do the days.
_LEAST_SPREAD_WATTS, _LEAST_SPREAD_SHARE = 2.0, 0.002
# The remainder's states are slices of a continuum. Widened, they leave no holes between them
# that an appliance would be switched on to fill.
_REMAINDER_WIDENING = 4
# A baseline further than this above the past day's lowest reading is an appliance on a long run.
_BASELINE_DRIFT_WATTS, _DAY = 500, 86400


class StateModel(Disaggregator):
    """Keeps a histogram of each load, so that training in chunks finds the same states."""

    class Params(Disaggregator.Params):
        max_num_clusters: int | None = Field(None, ge=1, lt=MAX_STATES)
        """The most on-states to try. By default 3, or 2 past twelve appliances."""
        num_states_dict: dict[Hashable, Annotated[int, Field(ge=1, le=MAX_STATES)]] = {}
        """A state count, off included, for the appliances it names."""
        remainder_states: int = Field(12, ge=0, le=MAX_STATES)
        """The most states for the unmetered load; 0 assumes that there is none."""

    params: Params

    def learn(self, houses: list[Readings]) -> None:
        for key in self.params.num_states_dict:
            if key not in self.appliances:
                hint = suggest(key, self.appliances)
                raise InputError(f"'num_states_dict' names {key!r}, not an appliance here. {hint}")
        self._derived = {}
        for house in houses:
            unmetered = house.mains - np.nansum(house.appliances, axis=1)
            powers = {
                REMAINDER: unmetered - _floor(house, baseline(house.mains, house.period)),
                **dict(enumerate(house.appliances.T)),
            }
            histograms = self.model.setdefault("histograms", {})
            for name, power in [*powers.items(), ("unmetered", unmetered)]:
                histograms[name] = histogram(power, histograms.get(name))
            self.learn_more(house, powers)

    def learn_more(self, house: Readings, powers: dict[int, np.ndarray]) -> None:
        """A subclass's chance to count more than levels. `powers` is keyed as `loads` is."""

    def state_count(self, key: Hashable) -> int | None:
        """The number of states that the parameters fix for an appliance."""
        return self.params.num_states_dict.get(key)

    def reach(self) -> tuple[int, int]:
        return ceil(_DAY / self.period), ceil(BASELINE_SECONDS / 2 / self.period)

    @property
    def states(self) -> dict[Hashable, np.ndarray]:
        """The watts of each appliance's states, off first."""
        return {key: self.loads[place].means.clip(0) for place, key in enumerate(self.appliances)}

    @property
    def loads(self) -> dict[int, States]:
        """Each appliance's states by its place, then the remainder's if there is a remainder."""
        return self.derived("loads", lambda: dict(self._find_loads()))

    def to_explain(self, readings: Readings) -> np.ndarray:
        """The part of the mains that `loads` account for."""
        if not self.params.remainder_states:
            return readings.mains
        lowest = baseline(readings.mains, readings.period)
        floor = _floor(readings, lowest)
        if REMAINDER not in self.loads:
            # Training saw nothing unmetered, so a floor that the appliances can explain is theirs.
            sums = self.derived("sums", lambda: _all_sums(self.states.values()))
            floor[np.abs(lowest - sums[nearest_state(lowest, sums)]) < ON_WATTS + 0.05 * lowest] = 0
        return readings.mains - floor

    def as_watts(self, states: np.ndarray) -> np.ndarray:
        """The appliances' power, given a column of states for each of `loads`."""
        levels = [watts.astype(np.float32) for watts in self.states.values()]
        return np.array([watts[states[:, place]] for place, watts in enumerate(levels)]).T

    def _find_loads(self) -> Iterable[tuple[int, States]]:
        histograms = self.model["histograms"]
        most = self.params.max_num_clusters or (2 if len(self.appliances) > _MANY_APPLIANCES else 3)
        for place, key in enumerate(self.appliances):
            fixed = self.state_count(key)
            on_states = fixed - 1 if fixed else most
            yield place, _loosened(appliance_states(histograms[place], on_states, not fixed))
        _, count, _, squares = histograms["unmetered"].sum(axis=0)
        if self.params.remainder_states and squares / count > ON_WATTS**2:
            remainder = spread_states(histograms[REMAINDER], self.params.remainder_states)
            yield REMAINDER, _loosened(remainder, _REMAINDER_WIDENING)


def log_shares(counts: np.ndarray) -> np.ndarray:
    """Log-probabilities along the last axis, in which what never happened is merely unlikely."""
    smoothed = counts + 0.1
    return np.log(smoothed / smoothed.sum(axis=-1, keepdims=True))


def _floor(readings: Readings, lowest: np.ndarray) -> np.ndarray:
    """The baseline `lowest`, less what is an appliance on a long run."""
    day = max(1, round(_DAY / readings.period))
    of_day = minimum_filter1d(readings.mains, day, mode="nearest", origin=(day - 1) // 2)
    return np.minimum(lowest, of_day + _BASELINE_DRIFT_WATTS)


def _loosened(states: States, widening: float = 1) -> States:
    least = _LEAST_SPREAD_WATTS**2 + (_LEAST_SPREAD_SHARE * states.means) ** 2
    return replace(states, variances=widening * (states.variances + least))


def _all_sums(levels: Iterable[np.ndarray]) -> np.ndarray:
    sums = np.zeros(1)
    for level in levels:
        sums = np.unique(np.add.outer(sums, level).round())
    return sums
