"""The base class of methods that read a building's current and voltage."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field, field_validator

from nilmtk_plus.data.readings import Readings
from nilmtk_plus.data.sources import SIMULATED
from nilmtk_plus.data.waveforms import Recording, RecordingFile, open_recording
from nilmtk_plus.data.waveforms.recording import CYCLE_LENGTH
from nilmtk_plus.disaggregator import Disaggregator
from nilmtk_plus.errors import InputError


class WaveformDisaggregator(Disaggregator):
    """Finds the recording that the mains names, or else takes the parameter `waveforms`."""

    class Params(Disaggregator.Params):
        waveforms: Any = Field(None, exclude=True)
        cycle_length: int = Field(CYCLE_LENGTH, ge=16, le=4096)

        @field_validator("waveforms")
        @classmethod
        def _recording(cls, given: Any) -> Recording | RecordingFile | Path | None:
            if given is None or isinstance(given, Recording | RecordingFile):
                return given
            if isinstance(given, Mapping):
                return RecordingFile.check(given, "the recording")
            if not isinstance(given, str | Path):
                raise ValueError(f"expected a path or a recording, not a {type(given).__name__}.")
            return open_recording(given) if str(given).startswith(str(SIMULATED)) else Path(given)

    params: Params

    def predict(self, mains: Any) -> pd.DataFrame:
        """NaN where the recording has no cycles; it has to cover some of the readings."""
        power = super().predict(mains)
        if not power.iloc[:, 0].count() and len(readings := self.readings(mains)):
            raise self.uncovered(readings)
        return power

    def require_waveforms_seen(self) -> None:
        """Refuse a model whose chunks of training all lay outside their recordings."""
        self.require_training()
        if not self.model:
            raise InputError(
                f"{self.MODEL_NAME} has seen no waveforms. Train it on dates that they cover."
            )

    def require_phases(self, found: int, learnt: int) -> None:
        """Refuse a recording of another kind of supply."""
        if found != learnt:
            raise InputError(
                f"This {self.MODEL_NAME} learnt from recordings of {learnt} phases, and this one "
                f"has {found}. Train a model for each kind of supply."
            )

    def has_recording(self, readings: Readings) -> bool:
        """Whether anything names a recording for `readings`."""
        return readings.waveforms is not None or self.params.waveforms is not None

    def recording(self, readings: Readings) -> Recording:
        """The recording that goes with `readings`."""
        if not self.has_recording(readings):
            raise InputError(
                f"{self.MODEL_NAME} needs a recording of current and voltage, sampled at 1 kHz or "
                "more (NPZ, CSV or FLAC), and this building has only power readings. Name one as "
                "the building's 'waveforms' in the experiment, as the method's parameter "
                "'waveforms', or in mains.attrs['waveforms']."
            )
        return open_recording(readings.waveforms or self.params.waveforms)

    def uncovered(self, readings: Readings) -> InputError:
        """The error for readings during which their recording holds no cycle."""
        recording = self.recording(readings)
        start = next(recording.cycles()).times[0].tz_convert(readings.index.tz)
        return InputError(
            f"{recording} holds no cycles from {readings.index[0]:%Y-%m-%d %H:%M} to "
            f"{readings.index[-1]:%Y-%m-%d %H:%M}; it starts at {start:%Y-%m-%d %H:%M}. "
            "Choose dates that it covers, and check its start and time zone."
        )

    def _restore(self, saved: Mapping[str, Any]) -> None:
        # A model file must not decide which of the user's files are opened.
        params = {k: v for k, v in saved["params"].items() if str(k).lower() != "waveforms"}
        super()._restore({**saved, "params": params | {"waveforms": self.params.waveforms}})
