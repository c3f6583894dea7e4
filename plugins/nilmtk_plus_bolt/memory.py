"""A sample, of bounded size, of all the frames that have been seen."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nilmtk_plus.data.readings import with_columns
from nilmtk_plus.signals.states import ON_WATTS


@dataclass(frozen=True)
class Memory:
    """Frames from every level of power alike, so that a kettle counts beside hours of standby."""

    current: np.ndarray
    """(frames, phases, points)."""
    active: np.ndarray
    labels: np.ndarray
    """Watts, a column an appliance; NaN where unknown."""
    lots: np.ndarray
    """Uniform draws: each stratum keeps the frames that drew lowest."""

    def __len__(self) -> int:
        return len(self.lots)

    def add(self, new: Self, size: int) -> Self:
        """At most `size` frames of both."""
        pairs = zip(vars(self).values(), vars(new).values(), strict=True)
        both = type(self)(*map(np.concatenate, pairs))
        strata = both._strata()
        order = np.lexsort((both.lots, strata))
        ranks = np.arange(len(order)) - strata[order].searchsorted(strata[order])
        kept = order[np.argsort(ranks, kind="stable")[:size]]
        return type(self)(**{key: values[kept] for key, values in vars(both).items()})

    def widened(self, n_appliances: int) -> Self:
        """With room for the labels of appliances that were added since."""
        return replace(self, labels=with_columns(self.labels, n_appliances))

    def emptied(self) -> Self:
        """No frames, of the same shape."""
        return type(self)(**{key: values[:0] for key, values in vars(self).items()})

    def weights(self) -> np.ndarray:
        """About how many frames each one stands for."""
        strata = self._strata()
        highest = np.zeros(strata.max() + 1)
        np.maximum.at(highest, strata, self.lots)
        kept = np.bincount(strata)[strata]
        return kept / (kept + 1) / highest[strata]

    def _strata(self) -> np.ndarray:
        """Levels a quarter apart, split by which appliances are labelled and which metered as on.

        Else a drain pump's few minutes would be lost among the hours of standby at its level.
        """
        levels = np.floor(4 * np.arcsinh(self.active / 50))
        flags = np.hstack([~np.isnan(self.labels), self.labels > ON_WATTS])
        patterns = flags @ np.exp(np.linspace(0, 1, flags.shape[1]))  # One number for each.
        return np.unique(levels + 1j * patterns, return_inverse=True)[1]
