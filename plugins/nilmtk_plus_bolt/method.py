"""The BOLT disaggregator."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy.signal import resample

from nilmtk_plus import InputError, Readings, Traits
from nilmtk_plus.data.waveforms import Cycles
from nilmtk_plus.data.waveforms.matching import Frames, frames, row_means
from nilmtk_plus.neural import Batch, NeuralDisaggregator, in_batches
from nilmtk_plus.signals.cycles import active_power
from nilmtk_plus.waveform_disaggregator import WaveformDisaggregator
from nilmtk_plus_bolt import autoencoder, ways
from nilmtk_plus_bolt.autoencoder import Space
from nilmtk_plus_bolt.labelling import Labeller
from nilmtk_plus_bolt.memory import Memory
from nilmtk_plus_bolt.settings import LABELLING, NAIVE, Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENCODED_AT_ONCE = 4096


class BOLT(WaveformDisaggregator, NeuralDisaggregator):
    """Learns, without labels, components that are on or off; then finds appliances in them."""

    class Params(Settings):
        pass

    params: Settings
    traits = Traits(causal=True, learns_unlabelled=True, needs_waveforms=True, any_period=True)
    quick_params = {"n_epochs": 1, "steps_per_epoch": 50, "n_components": 16, "memory": 512}

    def build(self, name: Any) -> Any:
        return autoencoder.build(self.params.points, self.params.widths, self.params.n_components)

    def partial_fit(
        self,
        train_mains: Sequence[Any],
        train_appliances: Iterable[tuple[Hashable, Sequence[Any]]],
        current_epoch: int = 0,
        **load_kwargs: Any,
    ) -> Self:
        """As for any method, but an appliance needs no readings yet, nor any in the catalogue."""
        given, blank = dict(train_appliances), pd.Series(dtype=float)
        for key in self.params.catalogue if self.params.way == "catalogue" else ():
            given.setdefault(key, [None] * len(train_mains))
        named = [(key, [blank if f is None else f for f in each]) for key, each in given.items()]
        return super().partial_fit(train_mains, named)

    def learn(self, houses: list[Readings]) -> None:
        self._require_catalogue(self.params)
        if not self._remember(houses):
            return
        current = self._memory.current
        each_phase = current.reshape(-1, current.shape[2])
        space = Space.of(each_phase, self.params.whitening, self.params.input == "fft")
        self.model["space"] = vars(space)
        self.train(None, autoencoder.distance, partial(self._epoch, space.inputs(each_phase)))
        self._label()

    def infer(self, readings: Readings) -> np.ndarray:
        def watts(block: Cycles) -> np.ndarray:
            components = self._encode(block.current)
            on = ways.apply(self.model["state_rules"], components) > 0
            power = ways.apply(self.model["power_rules"], components)
            return on * power.clip(*self.model["power_range"])

        self.require_waveforms_seen()
        power = row_means(self._frames(readings), len(readings), watts)
        return np.full((len(readings), len(self.appliances)), np.nan) if power is None else power

    def reach(self) -> tuple[int, int]:
        return 0, 0

    def relabel(self, way: str, **params: Any) -> Self:
        """Go from the same components to appliances in another `way`, without training again."""
        self.require_waveforms_seen()
        if unfit := params.keys() - LABELLING:
            raise InputError(f"relabel cannot change {', '.join(unfit)}. Train a new BOLT.")
        changed = self.Params.check(self.params.given | params | {"way": way}, self.MODEL_NAME)
        self._require_catalogue(changed)
        before, self.params = self.params, changed
        try:
            self._label()
        except InputError:
            self.params = before
            raise
        return self

    @property
    def components(self) -> np.ndarray:
        """The amps that each component adds to a frame: (components, points)."""
        waveforms, flipped = self._decoder()
        return np.where(flipped[:, None], -waveforms, waveforms)

    def component_states(self, mains: Any) -> pd.DataFrame:
        """The share of each reading in which each (phase, component) is on."""
        self.require_waveforms_seen()
        readings = self.readings(mains)
        blocks = self._frames(readings)
        shares = row_means(blocks, len(readings), lambda block: self._encode(block.current))
        if shares is None:
            raise self.uncovered(readings)
        pairs = range(len(self.model["voltage"])), range(self.params.n_components)
        columns = pd.MultiIndex.from_product(pairs, names=["phase", "component"])
        return pd.DataFrame(shares, readings.index, columns)

    def plot(self, mains: Any, count: int = 12) -> "Figure":
        """The waveforms of `count` components, and when they are on in `mains`.

        First comes the one that best follows each appliance, then those that carry most current.
        """
        from nilmtk_plus_bolt.plot import plot_components

        shares = self.component_states(mains)
        rules = dict(zip(self.appliances, self.model["state_rules"], strict=True))
        return plot_components(self.components, shares, rules, count)

    @property
    def _memory(self) -> Memory:
        return Memory(**self.model["memory"])

    @property
    def _space(self) -> Space:
        return Space(**self.model["space"])

    def _frames_a_row(self, readings: Readings) -> int:
        return max(1, round(readings.period / self.params.frame_seconds))

    def _frames(self, readings: Readings) -> Iterator[Frames]:
        shape = self.params.cycle_length, self._frames_a_row(readings), self.params.frame_cycles
        return frames(self.recording(readings), readings, *shape)

    def _remember(self, houses: list[Readings]) -> bool:
        """Add the houses' frames to the memory; whether it then holds any."""
        memory = self._memory.widened(len(self.appliances)) if self.model else None
        voltage = self.model.get("voltage")
        for house in houses:
            labels, block = house.appliances, None
            if self._frames_a_row(house) > 1:
                labels = np.where(_switching(labels), np.nan, labels)
            for rows, block in self._frames(house):
                voltage = block.voltage.mean(axis=0) if voltage is None else voltage
                self.require_phases(block.current.shape[1], len(voltage))
                new = Memory(block.current, block.active, labels[rows], self.rng.random(len(rows)))
                memory = (memory or new.emptied()).add(new, self.params.memory)
            if block is None and not self.chunk_wise_training:
                raise self.uncovered(house)
        if memory:
            self.model |= {"memory": vars(memory), "voltage": voltage}
        return bool(memory)

    def _epoch(self, inputs: np.ndarray) -> Iterator[Batch]:
        size = self.params.batch_size
        for _ in range(self.params.steps_per_epoch):
            a, b, c = inputs[self.rng.integers(len(inputs), size=(3, size))]
            batch = a + (self.rng.random((size, 1)) < self.params.mixing) * (b - c)
            yield batch, batch

    def _decoder(self) -> tuple[np.ndarray, np.ndarray]:
        """The last layer's waveforms, and which of them give power back.

        Such a one is the absence of a load. Turning it and its state over changes no sum.
        """
        self.require_waveforms_seen()
        waveforms = self.network().weights[-2] @ self._space.backward
        return waveforms, waveforms @ self.model["voltage"][0] < 0

    def _encode(self, current: np.ndarray) -> np.ndarray:
        """0 or 1 for each frame, and each component on each phase."""
        count, phases, length = current.shape
        self.require_phases(phases, len(self.model["voltage"]))
        inputs = self._space.inputs(current.reshape(-1, length))
        on = np.empty((len(inputs), self.params.n_components), np.float32)
        for rows in in_batches(np.arange(len(inputs)), _ENCODED_AT_ONCE):
            on[rows] = (self.network()(inputs[rows])[1] > 0.5) != self.model["flipped"]
        return on.reshape(count, phases * on.shape[1])

    def _label(self) -> None:
        params, memory = self.params, self._memory
        self.model["flipped"] = self._decoder()[1]
        n_mixes = ceil(2 * params.mixing * params.memory)
        labeller = Labeller(memory, self._encode, params.on_watts, n_mixes, params.seed)
        states, watts = self._state_rules(labeller)
        powers = np.array([labeller.constant(value) for value in watts])
        limits = np.array([np.zeros_like(watts), watts.clip(0)])
        varying = params.power == "components" and params.way in ("logistic", "boolean")
        for column, labels in enumerate(() if params.way == "catalogue" else memory.labels.T):
            if (rule := labeller.metered_power(column, varying)) is not None:
                running = labels[labels > params.on_watts]
                powers[column], limits[:, column] = rule, (running.min(), running.max())
        self.model |= {"state_rules": states, "power_rules": powers, "power_range": limits}

    def _state_rules(self, labeller: Labeller) -> tuple[np.ndarray, np.ndarray]:
        """Each appliance's rule for being on, and its watts as far as they show without a meter."""
        voltage, forward = self.model["voltage"], self._space.forward
        # Waveforms are compared as the network sees them, on all phases side by side.
        waveforms = np.kron(np.eye(len(voltage)), self.components @ forward)
        if self.params.way == "catalogue":
            known = np.array([self._known(key) for key in self.appliances])
            shapes = (known @ forward).reshape(len(known), -1)
            rules = ways.catalogue(shapes, waveforms, labeller.seen, labeller.at_rest)
            return rules, active_power(known, voltage).sum(axis=1)
        way = getattr(ways, self.params.way)
        if way is ways.naive:
            settings = self.params.model_dump(include=NAIVE)
            way = partial(way, seen=labeller.seen, waveforms=waveforms, **settings)
        rules = np.array([labeller.state_rule(k, way) for k in range(len(self.appliances))])
        return rules, labeller.unmetered_power(rules)

    def _known(self, key: Hashable) -> np.ndarray:
        """An appliance's waveform in the catalogue, as a frame."""
        cycle, phases = np.array(self.params.catalogue[key]), len(self.model["voltage"])
        if len(cycle) != phases:
            raise InputError(
                f"The recording has {phases} phases, and {key!r} in the catalogue {len(cycle)}. "
                "Give it a row of amps for each phase, with zeros where it draws none."
            )
        return np.tile(resample(cycle, self.params.cycle_length, axis=1), self.params.frame_cycles)

    def _require_catalogue(self, params: Settings) -> None:
        absent = [key for key in self.appliances if key not in params.catalogue]
        if params.way == "catalogue" and absent:
            raise InputError(f"The catalogue has no waveform for {absent[0]!r}. Add one.")


def _switching(watts: np.ndarray) -> np.ndarray:
    """Where a reading lies well between its neighbours: true of no frame, being a mean of two."""
    before, after = np.diff(watts, axis=0, prepend=np.nan), np.diff(watts, axis=0, append=np.nan)
    return (before * after > 0) & (np.minimum(abs(before), abs(after)) > 5 + 0.1 * abs(watts))
