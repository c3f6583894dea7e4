"""Keeps the rows that a method can still see, and asks it about each row when that is due."""

from array import array
from bisect import bisect_right
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

import numpy as np
import pandas as pd

from nilmtk_plus.data.readings import NANOSECONDS, UNEVEN_GAP_PERIODS, Readings
from nilmtk_plus.data.resample import bin_edges
from nilmtk_plus.disaggregator import Disaggregator
from nilmtk_plus.errors import InputError
from nilmtk_plus.stream.clock import Clock

# A method that looks ahead waits longer than it must, to answer for several rows in one call.
EXTRA_SHARE, LEAST_EXTRA_ROWS = 1 / 8, 7
MAX_WATTS = 1e9


@dataclass(frozen=True)
class Estimate:
    """What each appliance drew at one time, in watts."""

    time: pd.Timestamp
    mains: float
    appliances: dict[Hashable, float]


class Stream:
    """Feeds a trained method with readings as they arrive, in constant memory."""

    def __init__(self, method: Disaggregator) -> None:
        if method.traits.needs_waveforms:
            raise InputError(
                f"{method.MODEL_NAME} needs waveforms, and a stream carries only watts. "
                "Stream a method that works on power readings."
            )
        # A model that cannot answer fails now, and the first reading waits for no loading.
        method.predict(pd.Series([0.0], pd.DatetimeIndex([0], tz="UTC")))
        self.method = method
        self._step = round(method.period * NANOSECONDS)
        self._before, self._after = method.reach() or method.usual_reach()
        extra = max(int(self._after * EXTRA_SHARE), LEAST_EXTRA_ROWS)
        self._wait = self._after + extra if self._after else 0
        self._restart()

    @property
    def delay(self) -> float:
        """The seconds of later readings that an estimate waits for at most; 0 if causal."""
        return self._wait * self.method.period

    def push(self, time: datetime | np.datetime64 | str, watts: float) -> list[Estimate]:
        """Take one reading, and return the estimates that are now due.

        A reading that cannot be used raises an `InputError`; the stream can go on after it.
        """
        moment, watts = _checked(time, watts)
        left_over = self._admit(moment)
        # While readings come faster than the model's period, a row is the mean of one period.
        averaging = self._clock.too_fast
        start = moment.value - ((moment.value - self._origin) % self._step if averaging else 0)
        self._add(start, watts)
        complete_until = start - 1 if averaging else start
        if bisect_right(self._stamps, complete_until - self._wait * self._step) <= self._answered:
            return left_over
        due = bisect_right(self._stamps, complete_until - self._after * self._step)
        return left_over + self._answer(due)

    def flush(self) -> list[Estimate]:
        """The estimates still waiting, as at the end of a series."""
        return self._answer(len(self._stamps))

    def _restart(self) -> None:
        self._clock = Clock(self._step)
        self._zone: tzinfo | None = None
        self._origin = 0
        self._stamps, self._watts = array("q"), array("f")
        self._sum, self._count = 0.0, 0
        self._starts: list[int] = []
        """The first row of each gap-free stretch, from the one that holds the oldest row kept."""
        self._answered = 0
        self._uneven = False

    def _admit(self, time: pd.Timestamp) -> list[Estimate]:
        """Refuse a stamp that does not fit; return what was waiting if the stream starts anew."""
        left_over = []
        if (latest := self._clock.latest) is not None:
            if (time.tz is None) != (self._zone is None):
                raise InputError("Some times have a time zone and some have none. Give all one.")
            if time.value == latest:
                raise InputError(f"The reading for {time} is a repeat; the first one counts.")
            if time.value < latest:
                if not self._clock.disproved_by(time.value):
                    newest = pd.Timestamp(latest, tz=self._zone)
                    raise InputError(f"The reading for {time} is late: it came after {newest}.")
                left_over = self.flush()
                self._restart()
        if self._clock.latest is None:
            bins = bin_edges(time.value, time.value, self.method.period, time.tz or "UTC")
            self._zone, self._origin = time.tz, bins[0].value
        self._clock.advance(time.value)
        if self._clock.too_slow and not self.method.traits.any_period:
            raise InputError(
                f"{self.method.MODEL_NAME} needs a reading every {self.method.period:g} s, as in "
                f"its training, but these come every {self._clock.pace / NANOSECONDS:g} s. "
                "Send them more often, or train at their period."
            )
        return left_over

    def _add(self, start: int, watts: float) -> None:
        if self._stamps and start <= self._stamps[-1]:
            self._sum, self._count = self._sum + watts, self._count + 1
            self._watts[-1] = self._sum / self._count
            if len(self._stamps) == 1:  # The first reading came before the pace was known.
                self._stamps[0] = start
            return
        if not self._stamps or self._is_gap(start - self._stamps[-1]):
            self._starts.append(len(self._stamps))
        self._stamps.append(start)
        self._watts.append(watts)
        self._sum, self._count = watts, 1

    def _is_gap(self, step: int) -> bool:
        self._uneven |= step % self._row_step != 0
        return step > self._row_step * (UNEVEN_GAP_PERIODS if self._uneven else 1)

    @property
    def _row_step(self) -> int:
        return self._clock.pace if self._clock.too_slow else self._step

    def _answer(self, stop: int) -> list[Estimate]:
        """Estimates for the unanswered rows before `stop`."""
        rows = slice(self._answered, stop)
        if rows.start >= stop:
            return []
        readings = self._readings()
        power = np.asarray(self.method.infer_rows(readings, rows), np.float32).tolist()
        estimates = [
            Estimate(
                pd.Timestamp(stamp, tz=self._zone),
                mains,
                dict(zip(self.method.appliances, row, strict=True)),
            )
            for stamp, mains, row in zip(self._stamps[rows], self._watts[rows], power, strict=True)
        ]
        self._answered = stop
        self._forget()
        return estimates

    def _readings(self) -> Readings:
        rows = len(self._stamps)
        index = pd.DatetimeIndex(np.array(self._stamps).view("M8[ns]"))
        if self._zone:
            index = index.tz_localize("UTC").tz_convert(self._zone)
        unmetered = np.empty((rows, 0), np.float32)
        edges = np.array([0, *self._starts[1:], rows])
        period = self._row_step / NANOSECONDS
        return Readings(index, np.array(self._watts), unmetered, edges, period)

    def _forget(self) -> None:
        """Drop the rows that bear on no estimate to come; the newest may still be averaged."""
        unneeded = max(0, min(self._answered - self._before, len(self._stamps) - 1))
        stretch = bisect_right(self._starts, unneeded) - 1
        if self._after:
            # Whole powers of two, so that a network pools the same rows as it would in a batch.
            unneeded -= (unneeded - self._starts[stretch]) % (1 << self._before.bit_length())
        del self._stamps[:unneeded], self._watts[:unneeded]
        self._starts = [start - unneeded for start in self._starts[stretch:]]
        self._answered -= unneeded


def _checked(time: Any, watts: Any) -> tuple[pd.Timestamp, float]:
    try:
        # pandas would read a number as nanoseconds, and guess the order of 01/02/2024.
        given = datetime.fromisoformat(time) if isinstance(time, str) else time
        if not isinstance(given, datetime | np.datetime64) or pd.isna(given):
            raise ValueError
        stamp = pd.Timestamp(given).as_unit("ns")
    except ValueError:
        raise InputError(f"{time!r:.60} is not a time. Give a datetime, or ISO 8601.") from None
    try:
        if not abs(power := float(watts)) < MAX_WATTS:
            raise ValueError
    except (TypeError, ValueError):
        raise InputError(f"{watts!r:.60} at {stamp} is not a number of watts.") from None
    return stamp, power
