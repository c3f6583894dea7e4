"""One house's readings as methods receive them: plain arrays, with the gaps marked."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from nilmtk_plus.errors import InputError

NANOSECONDS = 1_000_000_000
# Taken for readings that carry no time stamps.
ASSUMED_PERIOD = 60.0
# Loggers with uneven stamps skip a beat or two all the time; only a longer silence is a gap.
UNEVEN_GAP_PERIODS = 5
_STAMPS_TO_JUDGE = 1 << 19
_LEAST_PEAK_WATTS, _ROWS_TO_JUDGE_UNIT = 20, 100


@dataclass(frozen=True)
class Readings:
    """Watts in time order. Rows without a mains reading are left out, so `mains` has no NaN."""

    index: pd.Index
    mains: np.ndarray
    """float32, one value a row."""
    appliances: np.ndarray
    """float32, a column for each of the method's appliances; NaN where one is not metered."""
    edges: np.ndarray
    """The first row of each gap-free stretch, then the number of rows."""
    period: float
    """Seconds from one row to the next."""
    waveforms: Any = None
    """The recording of current and voltage that the mains names in `attrs["waveforms"]`."""

    def __len__(self) -> int:
        return len(self.mains)

    @cached_property
    def stretches(self) -> list[slice]:
        """The gap-free runs of rows."""
        return [slice(start, stop) for start, stop in pairwise(self.edges.tolist())]

    @property
    def labelled(self) -> bool:
        """Whether any appliance is metered."""
        return not np.isnan(self.appliances).all()


def as_power(data: Any, what: str) -> pd.Series:
    """A frame's first column, a series or an array, as float32 watts with NaN for infinities."""
    attrs = getattr(data, "attrs", {})
    if isinstance(data, pd.DataFrame):
        data = data.iloc[:, 0] if data.shape[1] else pd.Series(np.nan, data.index)
    try:
        series = pd.Series(data.ravel() if np.shape(data)[1:] == (1,) else data, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be one column of watts, as numbers: {error}") from None
    series.attrs = attrs
    return series.mask(infinite) if (infinite := np.isinf(series.to_numpy())).any() else series


def in_time_order(series: pd.Series) -> pd.Series:
    """Sorted by time stamp; of repeated stamps the first counts."""
    if not isinstance(series.index, pd.DatetimeIndex):
        return series
    if series.index.is_monotonic_increasing and series.index.is_unique:
        return series
    return series[~series.index.duplicated() & series.index.notna()].sort_index()


def sample_period(index: pd.Index, expected: float | None = None) -> float | None:
    """The usual step in seconds, or None where `index` cannot tell.

    `expected` stands if the stamps lie on its grid and could be that grid with gaps.
    """
    if not isinstance(index, pd.DatetimeIndex) or len(index) < 2:
        return None
    steps = np.diff(_nanoseconds(index[:_STAMPS_TO_JUDGE]))
    if expected:
        step = round(expected * NANOSECONDS)
        if (steps.min() == step or len(steps) < 3) and not (steps % step).any():
            return expected
    return float(np.quantile(steps, 0.5, method="lower")) / NANOSECONDS


def gather(
    mains: pd.Series,
    appliances: Mapping[Hashable, pd.Series],
    keys: Sequence[Hashable],
    period: float,
) -> Readings:
    """Align `appliances` with a time-ordered `mains`, in the order of `keys`."""
    present = mains.notna().to_numpy()
    rows: np.ndarray | slice = slice(None) if present.all() else present
    index = mains.index[rows]
    columns = np.full((len(keys), len(index)), np.nan, np.float32)
    for column, key in zip(columns, keys, strict=True):
        if key in appliances:
            column[:] = _aligned(appliances[key], mains.index, key)[rows]
    breaks = np.diff(np.flatnonzero(present)) > 1
    if isinstance(index, pd.DatetimeIndex):
        steps, step = np.diff(_nanoseconds(index)), round(period * NANOSECONDS)
        breaks |= steps > step * (UNEVEN_GAP_PERIODS if (steps % step).any() else 1)
    edges = np.unique([0, *(np.flatnonzero(breaks) + 1), len(index)])
    watts = mains.to_numpy()[rows].copy()
    return Readings(index, watts, columns.T, edges, period, mains.attrs.get("waveforms"))


def with_columns(appliances: np.ndarray, count: int) -> np.ndarray:
    """`appliances`, with unmetered columns for those that have been added since."""
    return np.pad(appliances, [(0, 0), (0, count - appliances.shape[1])], constant_values=np.nan)


def require_watts(houses: Sequence[Readings]) -> None:
    """Refuse kilowatts, in which every appliance would seem to be off."""
    peak = max(house.mains.max() for house in houses)
    if 0 < peak < _LEAST_PEAK_WATTS and sum(map(len, houses)) >= _ROWS_TO_JUDGE_UNIT:
        raise InputError(
            f"The mains never passes {peak:.3g}, so it does not seem to be in watts. "
            "If it is in kW, multiply it and the appliances by 1000."
        )


def _aligned(series: pd.Series, index: pd.Index, key: Hashable) -> np.ndarray:
    if series.index.equals(index):
        return series.to_numpy()
    if series.empty:
        return np.full(len(index), np.nan)
    if isinstance(series.index, pd.DatetimeIndex) and isinstance(index, pd.DatetimeIndex):
        if (series.index.tz is None) != (index.tz is None):
            raise InputError(f"Only one of the mains and {key!r} has a time zone. Give both one.")
        return in_time_order(series).reindex(index).to_numpy()
    if len(series) != len(index):
        raise InputError(
            f"{key!r} has {len(series)} readings and the mains {len(index)}. "
            "Give both time stamps, or the same length."
        )
    return series.to_numpy()


def _nanoseconds(index: pd.DatetimeIndex) -> np.ndarray:
    return index.asi8 if index.unit == "ns" else index.as_unit("ns").asi8
