"""Hart's method of 1985: pair each step up in the mains with a like step down."""

import numpy as np
from pydantic import Field

from nilmtk_plus import Disaggregator, Readings
from nilmtk_plus.signals.jit import kernel
from nilmtk_plus.signals.states import histogram, spread_states, to_bins
from nilmtk_plus.signals.steps import find_steps

_MOST_CLUSTERS = 32


class Hart85(Disaggregator):
    """Pairs are clustered by size, and a cluster goes to the appliance whose error it cuts most."""

    class Params(Disaggregator.Params):
        noise_level: float = Field(70, gt=0)
        """The smallest step that counts, in watts."""
        state_threshold: float = Field(15, gt=0)
        """Readings this close together, in watts, are steady."""
        min_tolerance: float = Field(100, ge=0)
        """Watts by which the steps of a pair may differ."""
        percent_tolerance: float = Field(0.035, ge=0)
        """The share by which they may differ, where that is more."""
        buffer_size: int = Field(20, ge=1, le=10_000)
        """A step up is forgotten after this many further steps."""

    params: Params

    def learn(self, houses: list[Readings]) -> None:
        for house in houses:
            starts, stops, sizes = self._pairs(house)
            self.model["sizes"] = histogram(sizes, self.model.get("sizes"))
            gains = self.model.setdefault("gains", {})
            for place, power in enumerate(house.appliances.T):
                by_bin = gains.setdefault(place, {})
                for size_bin, gain in zip(
                    to_bins(sizes).tolist(), _gains(power, starts, stops, sizes), strict=True
                ):
                    by_bin[size_bin] = by_bin.get(size_bin, 0) + gain

    def infer(self, readings: Readings) -> np.ndarray:
        power = np.zeros((len(readings), len(self.appliances)), np.float32)
        if not len(self.model["sizes"]):
            return power
        clusters = spread_states(self.model["sizes"], _MOST_CLUSTERS)
        gains = np.zeros((len(clusters), len(self.appliances)))
        for place, by_bin in self.model["gains"].items():
            np.add.at(gains[:, place], clusters.of_bins(np.array([*by_bin])), [*by_bin.values()])
        starts, stops, sizes = self._pairs(readings)
        for start, stop, size, gain in zip(
            starts, stops, sizes, gains[clusters.of_bins(to_bins(sizes))], strict=True
        ):
            if gain.max() > 0:
                run = power[start:stop, gain.argmax()]
                np.maximum(run, size, out=run)
        return power

    def reach(self) -> tuple[int, int]:
        return self.usual_reach()

    def _pairs(self, readings: Readings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first row, the end and the watts of each run."""
        params = self.params
        rows, steps = find_steps(
            readings.mains, readings.edges, params.state_threshold, params.noise_level
        )
        tolerances = np.maximum(params.min_tolerance, params.percent_tolerance * np.abs(steps))
        stretches = np.searchsorted(readings.edges, rows, "right")
        ups, downs = _pair(steps, tolerances, stretches, params.buffer_size)
        return rows[ups], rows[downs], (steps[ups] - steps[downs]) / 2


@kernel
def _pair(
    steps: np.ndarray, tolerances: np.ndarray, stretches: np.ndarray, buffer_size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Near steps pair first, so that a short run inside a long one keeps its own ends."""
    partners, free = np.full(len(steps), -1), np.ones(len(steps), np.bool_)
    for distance in range(1, buffer_size + 1):
        for up in range(len(steps) - distance):
            down = up + distance
            alike = abs(steps[up] + steps[down]) <= min(tolerances[up], steps[up] / 2)
            if alike and free[up] and free[down] and stretches[up] == stretches[down]:
                partners[up], free[up], free[down] = down, False, False
    ups = np.flatnonzero(partners >= 0)
    return ups, partners[ups]


@kernel
def _gains(
    power: np.ndarray, starts: np.ndarray, stops: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """By how much each run, if it were this appliance's, would cut the error of predicting zero."""
    gains = np.zeros(len(starts))
    for run in range(len(starts)):
        truth = power[starts[run] : stops[run]]
        gains[run] = np.nansum(np.abs(truth) - np.abs(truth - sizes[run]))
    return gains
