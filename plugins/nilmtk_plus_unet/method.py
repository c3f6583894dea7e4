"""GatedUNet: one small U-Net gives each appliance an on/off gate and a power."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import islice
from math import ceil
from typing import Any

import numpy as np
from pydantic import Field, field_validator

from nilmtk_plus import Readings
from nilmtk_plus.data.readings import with_columns
from nilmtk_plus.errors import suggest
from nilmtk_plus.neural import Network, NeuralDisaggregator, Trainer, keras, one_cycle
from nilmtk_plus.neural.houses import hold_out, join, select
from nilmtk_plus.signals.activations import Thresholds
from nilmtk_plus.signals.synthetic import AUGMENTED, Mix, Synthesiser
from nilmtk_plus.signals.windows import per_tile, tile_length
from nilmtk_plus_unet.muon import Muon
from nilmtk_plus_unet.roster import Entry, enrol
from nilmtk_plus_unet.shape import Shape

# Continued training: the share of the learning rate, and for an epoch the passes over the new
# readings and the fewest steps.
TUNING_RATE, TUNING_PASSES, TUNING_STEPS = 0.3, 20, 30
# About how many rows of earlier calls are kept, in memory only, to train on again.
REMEMBERED_ROWS = 1_000_000
VALIDATION_BATCHES = 16


class GatedUNet(NeuralDisaggregator):
    """Whole sequence in, whole sequence out, for all appliances at once."""

    class Params(NeuralDisaggregator.Params):
        steps_per_epoch: int = Field(80, ge=1)
        batch_size: int = Field(16, ge=1)
        learning_rate: float = Field(0.03, gt=0)
        validation_share: float = Field(0, ge=0, le=0.5)
        members: int = Field(2, ge=1, le=32)
        width: int = Field(32, ge=1, le=512)
        depth: int = Field(5, ge=0, le=8)
        gate_cut: float = Field(0.5, gt=0, lt=1)
        mix: dict[str, float] = {}
        thresholds: dict[Hashable, Thresholds] = {}

        @field_validator("mix")
        @classmethod
        def _known_and_positive(cls, mix: dict[str, float]) -> dict[str, float]:
            for key, value in mix.items():
                if key not in Mix._fields:
                    raise ValueError(f"unknown key '{key}'. {suggest(key, Mix._fields)}")
                if value < 0:
                    raise ValueError(f"'{key}' is negative. Use 0 to turn it off.")
            return mix

    params: Params
    _earlier: Readings | None
    quick_params = {"n_epochs": 1, "steps_per_epoch": 2, "members": 1, "width": 4, "depth": 0}

    def build(self, name: int) -> Any:
        from nilmtk_plus_unet.layers import ensemble

        _, full, small, _ = np.array(self._roster, np.float32).T
        return ensemble(self._shape, self.params.members, full, small)

    def learn(self, houses: list[Readings]) -> None:
        params, shape = self.params, self._shape
        new, validation = hold_out(houses, params.validation_share)
        steps, rate = params.steps_per_epoch, params.learning_rate
        if self._roster:
            rows_a_step = shape.windows_a_batch(params.batch_size) * shape.window
            steps = min(steps, max(TUNING_STEPS, ceil(TUNING_PASSES * len(new) / rows_a_step)))
            rate *= TUNING_RATE
        training = self._with_earlier(new)
        roster, name, parent = enrol(self._roster, training.appliances)
        if roster != self._roster:
            if name != parent:
                self.copy_network(parent, name)
            self.model = {"roster": roster}
            self.rebuild(keep={entry.network for entry in roster})
        if any(entry.network == name for entry in roster):
            self._train(name, training, validation, steps, rate)
        self._earlier = training

    def infer_rows(self, readings: Readings, rows: slice) -> np.ndarray:
        network, shape = self.derived("watts", lambda: Network(self._watts)), self._shape
        length = tile_length(readings.edges, shape.margin, shape.stride, rows)
        return per_tile(network, readings.mains, readings.edges, length, shape.margin, rows)

    def reach(self) -> tuple[int, int]:
        return self._shape.margin, self._shape.margin

    def device_network(self) -> tuple[Any, int]:
        """The whole method as a Keras model on a fixed window of watts, and the window's margin."""
        return self._watts(4 * self._shape.margin), self._shape.margin

    def reset(self) -> None:
        super().reset()
        self._earlier = None

    @property
    def _roster(self) -> list[Entry]:
        return [Entry(*entry) for entry in self.model.get("roster", [])]

    @property
    def _shape(self) -> Shape:
        return Shape.at(self.period, self.params.width, self.params.depth)

    def _with_earlier(self, new: Readings) -> Readings:
        """A chunk in which an appliance happens not to run must not teach that it never does."""
        if (earlier := self._earlier) is None:
            return new
        if len(earlier) > REMEMBERED_ROWS:
            block = np.arange(len(earlier)) // (4 * self._shape.window)
            chances = self.rng.random(block[-1] + 1)
            earlier = select(earlier, chances[block] < REMEMBERED_ROWS / len(earlier))
        widened = with_columns(earlier.appliances, len(self.appliances))
        return join([replace(earlier, appliances=widened), new])

    def _synthesiser(self, data: Readings) -> Synthesiser:
        thresholds = [self.params.thresholds.get(key) for key in self.appliances]
        return Synthesiser(data.mains, data.appliances, data.edges, data.period, thresholds)

    def _train(
        self, name: int, training: Readings, validation: Readings, steps: int, rate: float
    ) -> None:
        params, shape = self.params, self._shape
        size = shape.windows_a_batch(params.batch_size), shape.window
        source, total = self._synthesiser(training), steps * self.n_epochs
        mixes = _fading(AUGMENTED._replace(**params.mix), total)
        held_out = []
        if len(validation):
            recorded = self._synthesiser(validation)
            held_out = [
                recorded.draw(self.rng, *size, Mix(replace=0)) for _ in range(VALIDATION_BATCHES)
            ]
        self.train_with(
            self.derived(("trainer", name), lambda: self._trainer(name)),
            lambda: (source.draw(self.rng, *size, mix) for mix in islice(mixes, steps)),
            lambda: held_out,
            one_cycle(rate, total),
        )

    def _trainer(self, name: int) -> Trainer:
        from nilmtk_plus_unet.layers import is_hidden, loss

        return Trainer(self.network(name).model, loss, Muon(is_hidden))

    def _watts(self, length: int | None = None) -> Any:
        from nilmtk_plus_unet.layers import Watts

        owners, _, _, rest = np.array(self._roster, np.float32).T
        names = sorted({entry.network for entry in self._roster})
        serves = np.equal.outer(names, owners).astype(np.float32)
        mains = keras.Input((length,))
        answers = [self.network(name).model(mains) for name in names]
        return keras.Model(mains, Watts(serves, rest, self.params.gate_cut)(mains, answers))


def _fading(mix: Mix, steps: int) -> Iterator[Mix]:
    """Extra runs teach a rare appliance early on; fewer at the end teach how rare it is."""
    for share in np.interp(np.arange(steps) / steps, [0.15, 0.8], [1, 0.4]):
        yield mix._replace(often=mix.often * share, present=mix.present * (1 + share) / 2)
