"""What the baselines share: for each appliance, a regression on windows of standardised power."""

from collections.abc import Hashable, Iterator
from itertools import chain, count, islice
from typing import Any

import numpy as np
from pydantic import Field

from nilmtk_plus import Readings
from nilmtk_plus.neural import Batch, Network, NeuralDisaggregator, in_batches, keras, one_cycle
from nilmtk_plus.neural.houses import hold_out
from nilmtk_plus.signals.windows import overlap_mean, per_row, window_rows, window_starts
from nilmtk_plus.validation import Checked

# Stands in for the spread of an appliance that hardly varies, as in nilmtk-contrib.
FALLBACK_STD = 100.0


class Scale(Checked):
    mean: float
    std: float = Field(gt=0)


class WindowRegression(NeuralDisaggregator):
    """A baseline writes `layers`, which map (sequence_length, 1) to its answer."""

    class Params(NeuralDisaggregator.Params):
        sequence_length: int = Field(99, ge=1)
        batch_size: int = Field(512, ge=1)
        steps_per_epoch: int | None = Field(None, ge=1)
        mains_mean: float = 1800
        mains_std: float = Field(600, gt=0)
        appliance_params: dict[Hashable, Scale] = {}

    params: Params
    quick_params = {"sequence_length": 31, "n_epochs": 1}

    def layers(self) -> list[Any]:
        raise NotImplementedError

    def build(self, name: Any) -> Any:
        signal = window = keras.Input((self.params.sequence_length, 1))
        for layer in self.layers():
            signal = layer(signal)
        return keras.Model(window, signal)

    def learn(self, houses: list[Readings]) -> None:
        for column, key in enumerate(self.appliances):
            training, validation = hold_out(houses, self.params.validation_share, column)
            if len(training):
                self._learn_one(key, column, training, validation)

    def infer_rows(self, readings: Readings, rows: slice) -> np.ndarray:
        inputs, chosen = self._standardised(readings.mains), np.arange(len(readings))[rows]
        power = np.zeros((len(chosen), len(self.appliances)), np.float32)
        for column, key in zip(power.T, self.appliances, strict=True):
            if key in self.model:
                mean, std = self.model[key]
                answers = self._answers(self._best_for(key, chosen), inputs, readings.edges, chosen)
                column[:] = answers * std + mean
        return np.maximum(power, 0, out=power)

    def _best_for(self, key: Hashable, rows: np.ndarray) -> Network:
        """A stream asks a causal method about one row at a time, which is quicker compiled."""
        network = self.network(key)
        if len(rows) > 1 or not self.traits.causal:
            return network
        return self.derived(("one", key), lambda: Network(lambda: network.model, compiled_batch=1))

    def _learn_one(
        self, key: Hashable, column: int, training: Readings, validation: Readings
    ) -> None:
        mean, std = self.model.setdefault(key, self._scale(key, training.appliances[:, column]))
        steps = self.params.steps_per_epoch

        def batches(part: Readings, rng: np.random.Generator | None) -> Iterator[Batch]:
            inputs = self._standardised(part.mains)
            targets = (part.appliances[:, column] - np.float32(mean)) / np.float32(std)
            for anchors in in_batches(self._anchors(part.edges), self.params.batch_size, rng):
                given, asked = self._rows(part.edges, anchors)
                yield inputs[given], targets[asked]

        def epoch() -> Iterator[Batch]:
            passes = (batches(training, self.rng) for _ in count())
            return islice(chain.from_iterable(passes), steps) if steps else next(passes)

        # At a constant rate, a short run would end wherever its last few batches threw it.
        rates = one_cycle(self.params.learning_rate, steps * self.n_epochs) if steps else []
        loss = keras.losses.mean_squared_error
        self.train(key, loss, epoch, lambda: batches(validation, None), rates)

    def _scale(self, key: Hashable, power: np.ndarray) -> tuple[float, float]:
        if given := self.params.appliance_params.get(key):
            return given.mean, given.std
        std = float(power.std(dtype=float))
        return float(power.mean(dtype=float)), std if std >= 1 else FALLBACK_STD

    def _standardised(self, mains: np.ndarray) -> np.ndarray:
        return ((mains - self.params.mains_mean) / self.params.mains_std)[:, None]

    def _anchors(self, edges: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _rows(self, edges: np.ndarray, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the mains that the network is given, and those it is asked about."""
        raise NotImplementedError

    def _answers(
        self, network: Any, inputs: np.ndarray, edges: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        raise NotImplementedError


class ToPoint(WindowRegression):
    """Answers for the middle of a window or, if causal, for its end."""

    def reach(self) -> tuple[int, int]:
        others = self.params.sequence_length - 1
        after = 0 if self.traits.causal else others // 2
        return others - after, after

    def _anchors(self, edges: np.ndarray) -> np.ndarray:
        return np.arange(edges[-1])

    def _rows(self, edges: np.ndarray, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return window_rows(edges, anchors, *self.reach()), anchors[:, None]

    def _answers(
        self, network: Any, inputs: np.ndarray, edges: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        return per_row(network, inputs, edges, *self.reach(), rows)[:, 0]


class ToSequence(WindowRegression):
    """Answers for the whole of a window; a row gets the mean of the windows that hold it."""

    def reach(self) -> tuple[int, int]:
        return self.params.sequence_length - 1, self.params.sequence_length - 1

    def _anchors(self, edges: np.ndarray) -> np.ndarray:
        return window_starts(edges, self.params.sequence_length)

    def _rows(self, edges: np.ndarray, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = window_rows(edges, anchors, 0, self.params.sequence_length - 1)
        return rows, rows

    def _answers(
        self, network: Any, inputs: np.ndarray, edges: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        return overlap_mean(
            network, inputs, edges, self.params.sequence_length, rows=slice(rows[0], rows[-1] + 1)
        )
