"""Opens whatever names a recording."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nilmtk_plus.data.meters.options import zone_name
from nilmtk_plus.data.sources import SIMULATED, SIMULATED_DAYS, SIMULATED_PERIOD
from nilmtk_plus.data.waveforms import npz, sound, table
from nilmtk_plus.data.waveforms.options import RecordingFile
from nilmtk_plus.data.waveforms.recording import CYCLE_LENGTH, Cycles, Recording, Window
from nilmtk_plus.data.waveforms.simulated import SimulatedRecording
from nilmtk_plus.errors import InputError

_READERS = {suffix: kind.read for kind in (npz, sound, table) for suffix in kind.SUFFIXES}


def is_recording(path: Path) -> bool:
    """Whether `path` is a file of waveforms, or a folder with some."""
    if path.is_dir():
        return next(_files_in(path), None) is not None
    if path.suffix.lower() in table.SUFFIXES:
        return path.is_file() and table.holds_waveforms(path)
    return path.suffix.lower() in _READERS


def open_recording(source: Any, **options: Any) -> Recording:
    """The recording at a path, in a mapping of `path` and options, or of `simulated:N`."""
    if isinstance(source, Recording):
        return source
    if house := re.fullmatch(rf"{SIMULATED}(\d+)", str(source)):
        return SimulatedRecording(SIMULATED_DAYS, SIMULATED_PERIOD, int(house[1]))
    given = dict(source) if isinstance(source, Mapping | RecordingFile) else {"path": source}
    file = RecordingFile.check(given | options, "The waveform recording")
    if not file.path.exists():
        raise InputError(f"There is no waveform recording at {file.path}. Check the path.")
    return StoredRecording(file)


def recording_power(path: Path, period: float = 1.0, **options: Any) -> pd.DataFrame:
    """The `active` and `reactive` power of a recording, every `period` seconds."""
    zone = zone_name(options.get("timezone") or "UTC")
    return open_recording(path, **options).power(period, zone)


@dataclass(frozen=True)
class StoredRecording(Recording):
    """A file, or a folder of files that follow each other in time."""

    file: RecordingFile

    def __str__(self) -> str:
        return str(self.file.path)

    def read(self, length: int, window: Window) -> Iterator[Cycles]:
        latest, phases = Window().start, None
        for file in self._files(window):
            for block in _read(file, length, window):
                if (np.diff(block.stamps, prepend=latest) < 0).any():
                    raise file.fault("goes back in time. Sort its rows, and let no files overlap.")
                if block.current.shape[1] != (phases := phases or block.current.shape[1]):
                    raise file.fault(f"lacks the {phases} phases of the files before it.")
                latest = block.stamps[-1]
                yield block

    def _files(self, window: Window) -> list[RecordingFile]:
        if not self.file.path.is_dir():
            return [self.file]
        paths = sorted(_files_in(self.file.path))
        if not paths:
            raise self.file.fault("holds no waveform files. Name the folder that does.")
        if self.file.start and len(paths) > 1:
            raise self.file.fault("holds several files, so each must carry its own start time.")
        files = [self.file.model_copy(update={"path": path}) for path in paths]
        starts = np.array([_first_stamp(file) for file in files])
        order = starts.argsort(kind="stable")
        over = max(int((starts <= window.start).sum()) - 1, 0)
        return [files[place] for place in order[over:]]


def _files_in(folder: Path) -> Iterator[Path]:
    return (p for p in folder.rglob("[!.]*") if p.is_file() and is_recording(p))


def _first_stamp(file: RecordingFile) -> int:
    if file.path.suffix.lower() in sound.SUFFIXES:
        return file.first_stamp()
    return int(next(_read(file, CYCLE_LENGTH, Window())).stamps[0])


def _read(file: RecordingFile, length: int, window: Window) -> Iterator[Cycles]:
    if not (reader := _READERS.get(file.path.suffix.lower())):
        raise file.fault(f"is not a kind of waveform file. Use one of: {', '.join(_READERS)}.")
    found = False
    for block in filter(len, reader(file, length, window)):
        found = True
        yield block
    if not found and window == Window():
        problem = "has no voltage that swings like the mains, 45 to 65 times a second."
        raise file.fault(f"{problem} Check its sample rate, its channels and its voltage scale.")
