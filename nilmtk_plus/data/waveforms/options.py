"""A recording's path, and what its file can leave open."""

import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from nilmtk_plus.data.house import local_time
from nilmtk_plus.data.meters.options import zone_name
from nilmtk_plus.data.readings import NANOSECONDS
from nilmtk_plus.errors import InputError
from nilmtk_plus.validation import Checked

Role = Literal["time", "voltage", "current", "skip"]
# Clock readings in seconds since 1970 are above this (1973), and stopwatch readings below.
EARLIEST_UNIX_TIME = 1e8
_UK_DALE_NAME = re.compile(r"vi-(\d{9,10})[_.](\d{6})")


class RecordingFile(Checked):
    """A file, or a folder of files from one site. An option overrules what a file says."""

    path: Path
    start: datetime | None = None
    """The time of the first sample."""
    timezone: str | None = None
    """The zone of times that carry none."""
    sample_rate: float | None = Field(default=None, gt=0)
    voltage_scale: float | None = None
    """Volts for a value of 1, which in a sound file is full scale."""
    current_scale: float | None = None
    channels: list[Role] | None = None
    """What each channel of a sound file, or each column of a CSV file, holds."""
    phase_angles: list[float] | None = None
    """For several currents with one voltage: the degrees by which each phase lags that voltage."""

    @field_validator("channels", "phase_angles", mode="before")
    @classmethod
    def _split(cls, given: Any) -> Any:
        return given.lower().replace(",", " ").split() if isinstance(given, str) else given

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        return None if name is None else zone_name(name)

    def fault(self, problem: str, *options: str) -> InputError:
        """An error about this file, which `options` would remedy."""
        named = " and ".join(f"'{name}' (--{name.replace('_', '-')})" for name in options)
        return InputError(f"{self.path} {problem}" + (f" Give {named}." if named else ""))

    def first_stamp(self) -> int:
        """When the file starts: by the option, or by a UK-DALE name."""
        if self.start:
            if not (self.start.tzinfo or self.timezone):
                raise self.fault(f"starts at {self.start}, in an unknown time zone.", "timezone")
            return pd.Timestamp(local_time(self.start, self.timezone or "UTC")).value
        if name := _UK_DALE_NAME.fullmatch(self.path.stem):
            return int(name[1]) * NANOSECONDS + int(name[2]) * 1000
        raise self.fault("does not say when it starts.", "start")

    def clock(self, unit: float = 1.0) -> Callable[[Any], np.ndarray]:
        """Turns the file's times into stamps, block after block, moved to `start` if need be.

        Times are ISO texts, or numbers of `unit` seconds since 1970 or on a stopwatch.
        """
        shift = None

        def stamps(times: Any) -> np.ndarray:
            nonlocal shift
            stated = self._stated_stamps(times, unit)
            if shift is None:
                on_stopwatch = stated[0] < EARLIEST_UNIX_TIME * NANOSECONDS
                shift = self.first_stamp() - stated[0] if self.start or on_stopwatch else 0
            return stated + shift

        return stamps

    def _stated_stamps(self, times: np.ndarray | pd.Series, unit: float) -> np.ndarray:
        if not pd.api.types.is_numeric_dtype(times):
            return self._written_stamps(times)
        numbers = np.asarray(times, float)
        if not np.isfinite(numbers).all():
            raise self.fault("has samples without a time. Fill those in, or remove the rows.")
        while abs(numbers[0]) * unit > 50 * EARLIEST_UNIX_TIME:
            unit /= 1000  # Past the year 2128: these are milli-, micro- or nanoseconds.
        return np.rint(numbers * (unit * 1e6)).astype(np.int64) * 1000

    def _written_stamps(self, times: np.ndarray | pd.Series) -> np.ndarray:
        texts = pd.Index(times).astype(str).str.strip()
        moments = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
        if moments.hasnans:
            odd = texts[moments.isna()][0]
            problem = f"has the time {odd!r:.40}, which is not written like 2024-01-31 18:00:00.25."
            raise self.fault(problem, "start", "sample_rate")
        if pd.Timestamp(texts[0]).tzinfo is None:
            if not self.timezone:
                raise self.fault("has times in an unknown time zone.", "timezone")
            moments = moments.tz_localize(None).tz_localize(self.timezone, "NaT", "NaT")
            if moments.hasnans:
                raise self.fault("has times at a clock change. Write their UTC offsets.")
        return moments.as_unit("ns").asi8
