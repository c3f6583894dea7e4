"""What both networks share: the states, the encoder, training and prediction."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from scipy.special import softmax

from nilmtk_plus import Readings, Traits
from nilmtk_plus.neural import (
    Batch,
    NeuralDisaggregator,
    Trainer,
    in_batches,
    keras,
    masked_mean,
    one_cycle,
)
from nilmtk_plus.neural.houses import hold_out
from nilmtk_plus.signals.states import appliance_states, histogram, nearest_state
from nilmtk_plus.signals.synthetic import Mix, Synthesiser
from nilmtk_plus.signals.windows import per_row, window_rows
from nilmtk_plus_attention.features import block_widths, contrast_features, min_max_features
from nilmtk_plus_attention.metrics import MAX_STATES

ARTICLE = {
    "features": "min_max",
    "encoder_steps": None,
    "n_epochs": 100,
    "steps_per_epoch": None,
    "learning_rate": 1e-3,
    "anneal": False,
    "augment": False,
    "focus": False,
}
"""The parameters that undo our changes to the article's method."""

# Without decoys, the network takes any unfamiliar heater for an appliance that it knows.
MIX = Mix(replace=0.3, present=0.3, rescale=0.04, stretch=0.1, large_decoys=0.4)
WINDOW_SECONDS = 3600
WINDOW_LIMITS = (16, 512)
# With `focus`, a batch is chosen from this many times as many windows.
CANDIDATES = 4
QUIET_WATTS = 50
# An unrolled LSTM trains a quarter faster, but a long one takes long to trace.
MAX_UNROLLED = 32
UNKNOWN = -1


class StateClassifier(NeuralDisaggregator):
    """Each appliance's state now, from the mains up to now. A subclass writes `decode`."""

    class Params(NeuralDisaggregator.Params):
        window: int | None = Field(None, ge=2, le=4096)
        encoder_steps: int | None = Field(16, ge=2, le=256)
        features: Literal["contrast", "min_max"] = "contrast"
        max_states: int = Field(MAX_STATES, ge=2)
        filters: tuple[PositiveInt, PositiveInt] = (16, 32)
        units: int = Field(32, ge=1)
        n_epochs: int = Field(8, ge=1)
        batch_size: int = Field(128, ge=1)
        steps_per_epoch: int | None = Field(300, ge=1)
        learning_rate: float = Field(1e-2, gt=0)
        anneal: bool = True
        augment: bool = True
        focus: bool = True
        validation_share: float = Field(0.0, ge=0, le=0.5)

    params: Params
    traits = Traits(causal=True)
    quick_params = {"n_epochs": 1, "steps_per_epoch": 2, "encoder_steps": 2, "window": 8}

    # What a subclass writes.

    def refine(self, channels: Any) -> Any:
        """What the encoder gets of the convolutions' output."""
        return channels

    def decode(self, sequence: Any, summary: Any, exists: np.ndarray) -> dict[str, Any]:
        """`logits` for each appliance and state, and any further outputs of the network."""
        raise NotImplementedError

    def training_view(self, model: Any) -> Any:
        """A model with the same weights that maps `training_inputs` to logits."""
        return keras.Model(model.input, model.output["logits"])

    def training_inputs(self, windows: np.ndarray, states: np.ndarray) -> Any:
        """The inputs for windows whose true `states` may be used, or are `UNKNOWN`."""
        return windows

    # What users can look at.

    def state_table(self) -> pd.DataFrame:
        """The `watts` of each appliance's states, and how many training `readings` they hold."""
        self.require_training()
        found = zip(self.appliances, self.model["centres"], self.model["counts"], strict=True)
        rows = [
            (key, state, centres[state], counts[state])
            for key, centres, counts in found
            for state in range(len(centres))
        ]
        table = pd.DataFrame(rows, columns=["appliance", "state", "watts", "readings"])
        return table.set_index(["appliance", "state"])

    def state_probabilities(self, mains: Any) -> pd.DataFrame:
        """For each known reading of `mains`, a column for each row of `state_table`."""
        readings = self.readings(mains)
        chances = softmax(self.output("logits", readings), axis=-1)[:, self._exists()]
        return pd.DataFrame(chances, readings.index, self.state_table().index)

    # The method.

    @property
    def widths(self) -> np.ndarray:
        """How many readings each step of the encoder covers, oldest first."""
        window = self.reach()[0] + 1
        return block_widths(window, self.params.encoder_steps or window)

    def reach(self) -> tuple[int, int]:
        usual = int(np.clip(round(WINDOW_SECONDS / self.period), *WINDOW_LIMITS))
        return (self.params.window or usual) - 1, 0

    def build(self, name: None) -> Any:
        layers, ops, widths = keras.layers, keras.ops, self.widths
        window = keras.Input((int(widths.sum()),))
        if self.params.features == "min_max":
            signal = min_max_features(window, widths, *self.model["range"])
        else:
            signal = contrast_features(window, widths)
        for filters in self.params.filters:
            signal = layers.Conv1D(filters, 3, padding="same", activation="relu")(signal)
        lstm = layers.LSTM(
            self.params.units,
            return_sequences=True,
            return_state=True,
            unroll=len(widths) <= MAX_UNROLLED,
        )
        sequence, forward, _, backward, _ = layers.Bidirectional(lstm)(self.refine(signal))
        summary = ops.concatenate([forward, backward], axis=1)
        outputs = self.decode(sequence, summary, self._exists())
        centres = np.zeros(self._exists().shape, np.float32)
        centres[self._exists()] = np.concatenate(self.model["centres"])
        likeliest = ops.one_hot(ops.argmax(outputs["logits"], axis=-1), self.params.max_states)
        return keras.Model(window, {**outputs, "watts": ops.sum(likeliest * centres, axis=-1)})

    def learn(self, houses: list[Readings]) -> None:
        params = self.params
        training, validation = hold_out(houses, params.validation_share)
        self.model.setdefault("range", (float(training.mains.min()), float(training.mains.max())))
        self._find_states(training.appliances)
        self.rebuild()
        count = params.steps_per_epoch or -(-len(training) // params.batch_size)
        source = Synthesiser(training.mains, training.appliances, training.edges, training.period)

        def epoch() -> Iterator[Batch]:
            for _ in range(count):
                windows, power = self._draw(source)
                states = self._label(power)
                yield self.training_inputs(windows, states), states

        def held_out() -> Iterator[Batch]:
            for rows in in_batches(np.arange(len(validation)), params.batch_size):
                windows = validation.mains[window_rows(validation.edges, rows, *self.reach())]
                states = self._label(validation.appliances[rows])
                yield self.training_inputs(windows, np.full_like(states, UNKNOWN)), states

        view = self.training_view(self.network().model)
        rates = one_cycle(params.learning_rate, self.n_epochs * count) if params.anneal else []
        self.train_with(Trainer(view, _cross_entropy, params.learning_rate), epoch, held_out, rates)

    def infer_rows(self, readings: Readings, rows: slice) -> np.ndarray:
        return self.output("watts", readings, rows)

    def output(self, name: str, readings: Readings, rows: slice = slice(None)) -> np.ndarray:
        """One of the network's outputs, for some rows of `readings`."""
        network, chosen = self.network(), np.arange(len(readings))[rows]
        if not len(chosen):
            return np.empty((0, *network.model.output[name].shape[1:]), np.float32)
        mains, edges = readings.mains, readings.edges
        return per_row(lambda batch: network(batch)[name], mains, edges, *self.reach(), chosen)

    def _find_states(self, appliances: np.ndarray) -> None:
        """Cluster these readings together with all earlier ones."""
        pairs = zip_longest(appliances.T, self.model.get("histograms", []))
        histograms = [histogram(power, earlier) for power, earlier in pairs]
        found = [appliance_states(rows, self.params.max_states - 1) for rows in histograms]
        self.model["histograms"] = histograms
        self.model["centres"] = [states.means.clip(0) for states in found]
        self.model["counts"] = [states.counts.astype(int) for states in found]

    def _exists(self) -> np.ndarray:
        """For each appliance, which of `max_states` states it has."""
        return np.arange(self.params.max_states) < [[len(c)] for c in self.model["centres"]]

    def _label(self, power: np.ndarray) -> np.ndarray:
        states = np.column_stack(list(map(nearest_state, power.T, self.model["centres"])))
        return np.where(np.isnan(power), UNKNOWN, states).astype(np.int32)

    def _draw(self, source: Synthesiser) -> tuple[np.ndarray, np.ndarray]:
        """A batch of windows, and the appliances' power at the end of each."""
        size, mix = self.params.batch_size, MIX if self.params.augment else Mix(replace=0)
        count = size * (CANDIDATES if self.params.focus else 1)
        mains, appliances = source.draw(self.rng, count, self.reach()[0] + 1, mix)
        # Most windows are quiet and teach little. Choosing by the mains alone, never by the
        # appliances, leaves each state as likely as it was for a given window.
        interest = mains[:, -1].astype(float) - mains.min(axis=1) + QUIET_WATTS
        chosen = self.rng.choice(count, size, replace=False, p=interest / interest.sum())
        return mains[chosen], appliances[chosen, -1]


def _cross_entropy(states: Any, logits: Any) -> Any:
    known = states != UNKNOWN
    states = keras.ops.where(known, states, 0)
    return masked_mean(keras.ops.sparse_categorical_crossentropy(states, logits, True), known)
