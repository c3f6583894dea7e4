"""What the teacher and the student share: a network that gives each reading a power class."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy.special import softmax

from nilmtk_plus import InputError, Readings
from nilmtk_plus.errors import suggest
from nilmtk_plus.neural import (
    Batch,
    Network,
    NeuralDisaggregator,
    Trainer,
    in_batches,
    keras,
    one_cycle,
)
from nilmtk_plus.neural.houses import hold_out
from nilmtk_plus.signals.activations import Thresholds
from nilmtk_plus.signals.synthetic import AUGMENTED, Mix, Synthesiser, Windows
from nilmtk_plus.signals.windows import per_tile, window_rows, window_starts
from nilmtk_plus_distill import decoding
from nilmtk_plus_distill.classes import choose_levels, classify, sample_on_power
from nilmtk_plus_distill.loss import label_loss
from nilmtk_plus_distill.networks import Design, Shape, build_network

MIXES = {"real": Mix(replace=0), "augmented": AUGMENTED, "synthetic": Mix()}
SHORT_WINDOW, LONG_WINDOW = 256, 512
# Readings that come more often than this many seconds get the long window.
FAST_PERIOD = 30
WINDOWS_FOR_LEVELS = 512
VIEW_SHIFT = 3
COMPILED_BATCH = 16
# Rows whose probabilities are held at once.
ROWS_AT_ONCE = 1 << 15


class Settings(NeuralDisaggregator.Params):
    """What a student hands on to the teacher that it trains."""

    class_width: float = Field(10, ge=1)
    classes: int = Field(16, ge=2, le=2000)
    window: int | None = Field(None, ge=1, le=16_384)
    shared_network: bool = True
    aggregates: Literal["real", "augmented", "synthetic"] = "augmented"
    thresholds: dict[Hashable, Thresholds] = {}
    n_epochs: int = Field(15, ge=1)
    steps_per_epoch: int = Field(100, ge=1)
    batch_size: int = Field(16, ge=1)
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: float = Field(1e-2, gt=0)
    validation_share: float = Field(0, ge=0, le=0.5)
    compiled: bool = True


class PowerClassifier(NeuralDisaggregator):
    """Learns from sub-meters alone; a subclass chooses the network's design and size."""

    class Params(Settings):
        design: Design
        units: int
        recurrent_steps: int = Field(32, ge=1)
        embedding_size: int = Field(16, ge=1)
        smooth_embedding: bool = True
        views: int = Field(1, ge=1, le=16)
        decoding: Literal["median", "likeliest", "sequence"] = "median"
        sequence_weight: float = Field(0.1, ge=0)

        @model_validator(mode="after")
        def _window_splits_into_steps(self) -> Self:
            window, steps = self.window or SHORT_WINDOW, self.recurrent_steps
            if window % steps and steps < (self.window or LONG_WINDOW):
                raise ValueError(f"window ({window}) must be a multiple of recurrent_steps.")
            return self

    params: Params

    @property
    def levels(self) -> np.ndarray:
        """The watts of each class: (appliances, classes)."""
        return self.model["levels"]

    @property
    def window(self) -> int:
        """The readings that the network takes at once."""
        return self.params.window or (LONG_WINDOW if self.period < FAST_PERIOD else SHORT_WINDOW)

    @property
    def margin(self) -> int:
        """The readings at each end of a window that serve only as context."""
        return self.window // 8

    def distribution(self, mains: Any, appliance: Hashable) -> pd.DataFrame:
        """The probability of each class (a column, named by its watts) at each reading."""
        readings = self.readings(mains)
        if appliance not in self.appliances:
            raise InputError(
                f"Unknown appliance {appliance!r}. {suggest(appliance, self.appliances)}"
            )
        column = self.appliances.index(appliance)
        watts = pd.Index(self.levels[column], name="watts")
        if not len(readings):
            return pd.DataFrame(index=readings.index, columns=watts, dtype=np.float32)
        return pd.DataFrame(self._probabilities(readings)[:, column], readings.index, watts)

    def plot_distribution(self, mains: Any, appliance: Hashable, truth: Any = None) -> Any:
        """A Matplotlib figure of the five likeliest classes over time."""
        from nilmtk_plus_distill.plot import plot_likeliest

        return plot_likeliest(self.distribution(mains, appliance), str(appliance), truth)

    def logits(self, windows: np.ndarray) -> np.ndarray:
        """Mains (n, window) to logits (n, window, appliances, classes)."""
        return self._predictor(None)(windows)

    def learn(self, houses: list[Readings]) -> None:
        training, validation = hold_out(houses, self.params.validation_share)
        self.choose_classes(training, {})
        source = self.source(training)

        def draw() -> Batch:
            windows = source(self.params.batch_size)
            return windows.mains, (classify(windows.appliances, self.levels),)

        self.train_on(draw, validation)

    def infer_rows(self, readings: Readings, rows: slice) -> np.ndarray:
        rule, mains = self.params.decoding, readings.mains
        if rule == "sequence":
            moves = decoding.move_scores(self.model["moves"], self.params.sequence_weight)
            chances = self._probabilities(readings)
            power = decoding.sequence(chances, self.levels, moves, readings.stretches)[rows]
        elif self.params.views == 1:
            network = self._predictor(rule)
            return per_tile(network, mains, readings.edges, self.window, self.margin, rows)
        else:
            first, last, _ = rows.indices(len(readings))
            blocks = (
                slice(n, min(n + ROWS_AT_ONCE, last)) for n in range(first, last, ROWS_AT_ONCE)
            )
            each = (self._probabilities(readings, block) for block in blocks)
            power = np.concatenate([decoding.RULES[rule](chances, self.levels) for chances in each])
        return np.array(decoding.within_mains(power, mains[rows]))

    def reach(self) -> tuple[int, int]:
        return self.window // 2, self.window // 2

    def device_network(self) -> tuple[Any, int]:
        """See `nilmtk_plus.neural.export`."""
        if self.params.decoding == "sequence":
            raise InputError(
                "A device sees one window at a time, so it cannot decode a whole sequence. "
                "Export a model whose decoding is 'median' or 'likeliest'."
            )
        return self._joined(self.params.decoding), self.margin

    def build(self, name: int | None) -> Any:
        p = self.params
        fold = max(self.window // p.recurrent_steps, 1)
        embedding = p.class_width, p.embedding_size, p.smooth_embedding
        shape = Shape(p.design, p.units, self.window, fold, *embedding)
        return build_network(shape, *self.levels[self._groups[name]].shape)

    def source(self, data: Readings) -> Callable[[int], Windows]:
        """A function that draws so many training windows from `data`."""
        thresholds = [self.params.thresholds.get(key) for key in self.appliances]
        synthesiser = Synthesiser(data.mains, data.appliances, data.edges, data.period, thresholds)
        mix = MIXES[self.params.aggregates]
        return lambda count: synthesiser.draw(self.rng, count, self.window, mix)

    def choose_classes(self, data: Readings, given: Mapping[int, np.ndarray]) -> None:
        """Place the classes where `data` and earlier training have readings, unless `given`."""
        count, width = self.params.classes, self.params.class_width
        samples = self.model.setdefault("samples", {})
        drawn = self.source(data)(WINDOWS_FOR_LEVELS).appliances
        for column, power in enumerate(drawn.T):
            both = [samples.get(column, np.empty(0, np.float32)), sample_on_power(power, width)]
            samples[column] = sample_on_power(np.concatenate(both), width)
        chosen = {c: choose_levels(sample, count, width) for c, sample in samples.items()}
        levels = np.array(list({**chosen, **given}.values()))
        classes = classify(data.appliances, levels)
        moves = np.array([decoding.count_moves(c, data.edges, count) for c in classes.T])
        self.model |= {"levels": levels, "moves": moves}

    def train_on(self, draw: Callable[[], Batch], validation: Readings) -> None:
        """Train each network on batches from `draw`, whose targets are those of `loss`."""
        p = self.params
        self.rebuild()

        def epoch(columns: slice) -> Iterator[Batch]:
            for _ in range(p.steps_per_epoch):
                mains, targets = draw()
                yield mains, tuple(target[:, :, columns] for target in targets)

        def held_out(columns: slice) -> Iterator[Batch]:
            classes = classify(validation.appliances, self.levels)[:, columns]
            starts = window_starts(validation.edges, self.window, self.window)
            for batch in in_batches(starts, p.batch_size):
                rows = window_rows(validation.edges, batch, 0, self.window - 1)
                yield validation.mains[rows], (classes[rows],)

        for name, columns in self._groups.items():
            optimizer, rates = self._optimizer()
            trainer = Trainer(self.network(name).model, self.loss, optimizer, p.compiled)
            batches, checks = partial(epoch, columns), partial(held_out, columns)
            self.train_with(trainer, batches, checks, rates, name)

    def loss(self, targets: Sequence[Any], logits: Any) -> Any:
        """The first target is the true classes; in validation it is the only one."""
        return label_loss(targets[0], logits)

    @property
    def _groups(self) -> dict[int | None, slice]:
        """The name of each network, and the columns of the appliances it serves."""
        if self.params.shared_network:
            return {None: slice(None)}
        return {column: slice(column, column + 1) for column in range(len(self.appliances))}

    def _optimizer(self) -> tuple[Any, list[float]]:
        """An optimiser, and the learning rate of each step unless it is constant."""
        p = self.params
        if p.optimizer == "adam":
            return keras.optimizers.Adam(p.learning_rate), []
        muon = keras.optimizers.Muon(adam_beta_2=0.99, weight_decay=0.01, global_clipnorm=1.0)
        return muon, one_cycle(p.learning_rate, p.n_epochs * p.steps_per_epoch)

    def _joined(self, rule: str | None) -> Any:
        """All networks as one model, which gives watts by `rule`, or with none the logits."""
        ops, mains = keras.ops, keras.Input((self.window,))
        logits = ops.concatenate([self.network(name).model(mains) for name in self._groups], axis=2)
        if rule is None:
            return keras.Model(mains, logits)
        power = decoding.RULES[rule](ops.softmax(logits), self.levels)
        return keras.Model(mains, decoding.within_mains(power, mains))

    def _predictor(self, rule: str | None) -> Network:
        batch = COMPILED_BATCH if self.params.compiled else None
        return self.derived(rule, lambda: Network(lambda: self._joined(rule), compiled_batch=batch))

    def _probabilities(self, readings: Readings, rows: slice = slice(None)) -> np.ndarray:
        """(rows, appliances, classes): the mean over `views` ways to cut the mains into windows."""

        def chances(windows: np.ndarray) -> np.ndarray:
            return softmax(self.logits(windows), axis=-1) / self.params.views

        total = np.zeros((len(readings.mains[rows]), *self.levels.shape), np.float32)
        for view in range(self.params.views):
            # Another margin moves both the windows' ends and the readings that share a step.
            margin = min(self.margin + VIEW_SHIFT * view, self.window // 3)
            total += per_tile(chances, readings.mains, readings.edges, self.window, margin, rows)
        return total
