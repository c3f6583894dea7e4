"""The current and voltage of the simulated household."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy  # Its submodules load on first use, and `signal` is slow to.

from nilmtk_plus.data.readings import NANOSECONDS
from nilmtk_plus.data.simulated import DAY, START, Loads, simulate_loads
from nilmtk_plus.data.waveforms.recording import CYCLE_LENGTH, Cycles, Recording, Window
from nilmtk_plus.signals.cycles import active_power

NOISE_AMPS = 0.01
_BLOCK_CYCLES = 4096
_ANGLE = np.linspace(0, 2 * np.pi, 1024, endpoint=False)
_VOLTAGE = 230 * np.sqrt(2) * (np.sin(_ANGLE) + 0.015 * np.sin(3 * _ANGLE))


def _motor(lag: float, third: float = 0.0, fifth: float = 0.0, second: float = 0.0) -> np.ndarray:
    angle = _ANGLE - np.radians(lag)
    return np.sin(np.outer(angle, [1, 2, 3, 5])) @ [1, second, third, fifth]


def _rectifier(peak: float, width: float) -> np.ndarray:
    pulse = np.exp(-(((np.degrees(_ANGLE) % 180 - peak) / width) ** 2))
    return pulse * np.sign(_VOLTAGE)


def _triac(firing: float) -> np.ndarray:
    return np.clip(np.degrees(_ANGLE) % 180 - firing, 0, 25) * _VOLTAGE


# The parts of each load as (up to how many watts, shape of the current). What lies above goes to
# the next part. Every heater draws the same shape, as real ones do.
_PARTS = {
    "fridge": [(np.inf, _motor(42, third=0.12, fifth=0.05))],
    "kettle": [(np.inf, _VOLTAGE)],
    "microwave": [(np.inf, _motor(12, third=-0.35, fifth=0.1, second=0.12))],
    "dish washer": [(90, _motor(58, third=-0.2, fifth=0.08)), (np.inf, _VOLTAGE)],
    "washing machine": [(500, _triac(85)), (np.inf, _VOLTAGE)],
    "oven": [(35, _motor(50, third=0.04, fifth=-0.1)), (np.inf, _VOLTAGE)],
    "lights and screens": [(np.inf, _rectifier(62, 16))],
    "always on": [(np.inf, _rectifier(82, 22))],
}


@dataclass(frozen=True)
class SimulatedRecording(Recording):
    """The waveforms of `simulate_household(days, period, seed)`: a cycle every 10 s or less."""

    days: float = 14
    period: int = 60
    seed: int = 0

    def read(self, length: int, window: Window) -> Iterator[Cycles]:
        loads = _loads(self)
        step, count = loads.step * NANOSECONDS, len(loads.traces["fridge"])
        first = max((window.start - START.value) // step // _BLOCK_CYCLES, 0)
        for block in range(first, -(-count // _BLOCK_CYCLES)):
            moments = np.arange(block * _BLOCK_CYCLES, min((block + 1) * _BLOCK_CYCLES, count))
            supply = 1 + 0.01 * np.sin(2 * np.pi * moments * loads.step / DAY)[:, None]
            current = sum(_current(name, loads.at(name, moments), length) for name in _PARTS)
            rng = np.random.default_rng([self.seed, block])
            noise = NOISE_AMPS * rng.standard_normal((len(moments), length), np.float32)
            signals = current / supply + noise, scipy.signal.resample(_VOLTAGE, length) * supply
            yield Cycles(START.value + moments * step, *(s[:, None].astype("f4") for s in signals))

    @staticmethod
    def signature(name: str, watts: float, length: int = CYCLE_LENGTH) -> np.ndarray:
        """One cycle of the current of load `name` alone, while it draws `watts`."""
        return _current(name, np.array([watts]), length)[0]

    def signal(
        self, seconds: float, rate: float, hertz: float = 50.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first `seconds` as unbroken current and voltage, whose frequency drifts by 0.2 %."""
        time = np.arange(round(seconds * rate)) / rate
        turns = hertz * (time + 0.02 * np.sin(time / 10))
        step, points = _loads(self).step, len(_ANGLE)
        end = START + np.timedelta64(int(seconds) + 1, "s")
        cycles = Cycles.join(list(self.cycles(points, end=end)))
        at = (time // step).astype(int), 0, np.rint(turns * points).astype(int) % points
        return cycles.current[at], cycles.voltage[at]


@lru_cache(maxsize=1)
def _loads(recording: SimulatedRecording) -> Loads:
    return simulate_loads(recording.days, recording.period, recording.seed)


def _current(name: str, watts: np.ndarray, length: int) -> np.ndarray:
    limits, shapes = zip(*_PARTS[name], strict=True)
    shares = np.diff(np.minimum(watts[:, None], limits), prepend=0)
    per_watt = shapes / active_power(np.array(shapes), _VOLTAGE)[:, None]
    cycles = scipy.signal.resample(per_watt, length, axis=1)
    return shares.astype(np.float32) @ cycles.astype(np.float32)
