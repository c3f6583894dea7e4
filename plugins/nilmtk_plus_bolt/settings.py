"""BOLT's parameters."""

from collections.abc import Hashable
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat, PositiveInt, field_validator, model_validator

from nilmtk_plus.neural import NeuralDisaggregator
from nilmtk_plus.waveform_disaggregator import WaveformDisaggregator

MOST_POINTS = 10_000
# The parameters of the naive way, and all those that can change without training again.
NAIVE = {"waveform_share", "similarity", "quorum"}
LABELLING = {"catalogue", "power", "on_watts", *NAIVE}


class Settings(WaveformDisaggregator.Params, NeuralDisaggregator.Params):
    n_components: PositiveInt = 200
    hidden: list[PositiveInt] | None = None
    input: Literal["raw", "fft"] = "raw"
    frame_seconds: float = Field(1.0, ge=0.01)
    frame_cycles: PositiveInt = 1
    whitening: float = Field(0.4, ge=0, le=1)
    mixing: float = Field(0.5, ge=0, le=1)
    memory: int = Field(8192, ge=2)
    n_epochs: PositiveInt = 20
    steps_per_epoch: PositiveInt = 100
    batch_size: PositiveInt = 128
    way: Literal["logistic", "boolean", "lower_bound", "naive", "catalogue"] = "logistic"
    catalogue: dict[Hashable, list[list[FiniteFloat]]] = {}
    power: Literal["components", "mean"] = "components"
    on_watts: float = Field(10.0, ge=0)
    waveform_share: float = Field(0.5, ge=0, le=1)
    similarity: float = Field(0.8, ge=-1, le=1)
    quorum: float = Field(0.5, ge=0, le=1)

    @field_validator("catalogue", mode="before")
    @classmethod
    def _a_row_a_phase(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: np.atleast_2d(waveform).tolist() for key, waveform in given.items()}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.way == "catalogue" and not self.catalogue:
            raise ValueError("give 'catalogue', with one cycle of amps for each appliance.")
        if not all(np.any(waveform) for waveform in self.catalogue.values()):
            raise ValueError("a waveform in 'catalogue' has no current. Leave it out.")
        if self.points > MOST_POINTS:
            raise ValueError(f"keep cycle_length times frame_cycles within {MOST_POINTS:,}.")
        return self

    @property
    def points(self) -> int:
        return self.cycle_length * self.frame_cycles

    @property
    def widths(self) -> list[int]:
        """`hidden`, or the article's in proportion but none narrower than the binary layer."""
        points, count = self.points, self.n_components
        usual = [max(points * 5 // 8, count * 5 // 4), max(points * 5 // 12, count)]
        return usual if self.hidden is None else self.hidden
