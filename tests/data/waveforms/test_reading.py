import tracemalloc

import numpy as np
import pandas as pd
import pytest
import soundfile

from nilmtk_plus import InputError
from nilmtk_plus.data.simulated import simulate_household
from nilmtk_plus.data.waveforms import (
    Cycles,
    SimulatedRecording,
    is_recording,
    npz,
    open_recording,
    recording_power,
    sound,
    table,
)

RATE, START = 3000, pd.Timestamp("2024-03-01 12:00", tz="UTC")
UNIX = int(START.timestamp())
# 230 V and 5 A, lagging by half a radian.
POWER = np.array([1150 * np.cos(0.5), 1150 * np.sin(0.5)])
SCALES = {"voltage_scale": 400, "current_scale": 20}


def supply(seconds=2, lags=0.0, hertz=50.13):
    angle = 2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE + 1
    angle = np.subtract.outer(angle, np.radians(lags))
    return 5 * np.sqrt(2) * np.sin(angle - 0.5), 230 * np.sqrt(2) * np.sin(angle)


def flac(path, seconds=2):
    current, voltage = supply(seconds)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.column_stack([voltage / 400, current / 20]), RATE, "PCM_24")
    return path


def archive(path, **arrays):
    arrays = dict(zip(["current", "voltage"], supply(), strict=True)) | arrays
    np.savez_compressed(path, **{"sample_rate": RATE, "start": str(START)} | arrays)
    return path


def frame():
    current, voltage = supply()
    time = UNIX + np.arange(len(current)) / RATE
    return pd.DataFrame({"time": time, "voltage": voltage, "current": current})


def everything(source, *window, **options):
    return Cycles.join(list(open_recording(source, **options).cycles(64, *window)))


def assert_power(path, phases=1, **options):
    assert is_recording(path) or "channels" in options
    power = recording_power(path, **options)
    assert list(power.index) == [START, START + pd.Timedelta("1s")]
    assert np.allclose(power, phases * POWER, rtol=1e-3)


@pytest.fixture
def small_blocks(monkeypatch):
    for reader in (npz, sound, table):
        monkeypatch.setattr(reader, "BLOCK_SAMPLES", 701)


@pytest.mark.parametrize("size", [50, 333, 701, 4000])
def test_blocks_lose_and_repeat_no_cycle(tmp_path, monkeypatch, size):
    path = archive(tmp_path / "a.npz")
    whole = everything(path)
    assert len(whole) == 99
    monkeypatch.setattr(npz, "BLOCK_SAMPLES", size)
    pieced = everything(path)
    assert len(pieced) == 99
    assert np.abs(pieced.stamps - whole.stamps).max() < 1e6
    assert np.allclose(pieced.active, POWER[0], rtol=0.01)


@pytest.mark.parametrize(
    "arrange", [np.copy, np.transpose, np.asfortranarray, lambda a: a.T.copy()]
)
def test_three_phases_in_any_layout_each_start_with_their_own_voltage(
    tmp_path, small_blocks, arrange
):
    current, voltage = map(arrange, supply(lags=[0, 120, 240]))
    assert_power(path := archive(tmp_path / "a.npz", current=current, voltage=voltage), phases=3)
    assert np.ptp(everything(path).current, axis=1).max() < 0.02


def test_several_currents_with_one_voltage_need_their_phases(tmp_path):
    path = archive(tmp_path / "a.npz", current=supply(lags=[0, 120, 180])[0])
    with pytest.raises(InputError, match="phase_angles"):
        recording_power(path)
    assert_power(path, phases=3, phase_angles="0,120,180")


@pytest.mark.parametrize("points", [60, 250])
@pytest.mark.parametrize("order", "CF")
def test_snapshots_of_one_cycle_or_several(tmp_path, small_blocks, points, order):
    rows = np.add.outer(np.arange(20) * 271, np.arange(points))
    current, voltage = (np.array(signal[rows], order=order) for signal in supply(hertz=50))
    times = 1000 * UNIX + 100 * np.arange(20)
    assert_power(archive(tmp_path / "a.npz", current=current, voltage=voltage, time_ms=times))


@pytest.mark.parametrize("steps", [2**31, 2**15])
def test_uk_dale_gives_its_time_by_name_and_its_scales_in_a_file(tmp_path, steps):
    path = flac(tmp_path / "2024" / "wk09" / f"vi-{UNIX}_000000.flac")
    with pytest.raises(InputError, match="voltage_scale"):
        recording_power(path)
    lines = f"[Calibration]\nvolts_per_adc_step = {400 / steps}\namps_per_adc_step = {20 / steps}"
    (tmp_path / "calibration.cfg").write_text(lines)
    assert_power(path)
    assert_power(tmp_path)


def test_a_folder_is_read_in_time_order_and_a_window_picks_from_it(tmp_path):
    for folder, second in (("a", 10), ("b", 0)):
        flac(tmp_path / folder / f"vi-{UNIX + second}_500000.flac", seconds=5)
    whole = everything(tmp_path, **SCALES)
    start, end = START + pd.Timedelta("4s"), START + pd.Timedelta("12s")
    expected = whole.stamps[(whole.times >= start) & (whole.times < end)]
    assert 140 < len(expected) < 152
    assert np.abs(everything(tmp_path, start, end, **SCALES).stamps - expected).max() < 1e6
    flac(tmp_path / f"vi-{UNIX + 2}_000000.flac")
    with pytest.raises(InputError, match="overlap"):
        everything(tmp_path, **SCALES)


def written(times, form):
    return pd.to_datetime(times, unit="s").dt.strftime(form)


CSV_FILES = {
    "plain": (lambda f: f.to_csv(index=False), {}),
    "european": (lambda f: "Bench 3\n\n" + f.to_csv(sep=";", decimal=",") + ";;;\n", {}),
    "units": (
        lambda f: (f * [1000, 1, 1000]).to_csv(sep="\t", header=["Time (ms)", "U [V]", "I_mA"]),
        {},
    ),
    "stopwatch": (
        lambda f: (f - [UNIX + 0.7, 0, 0]).to_csv(),
        {"start": "2024-03-01 13:00", "timezone": "Europe/Oslo"},
    ),
    "a zone in lower case": (
        lambda f: (f - [UNIX, 0, 0]).to_csv(),
        {"start": "2024-03-01 13:00", "timezone": "europe/oslo"},
    ),
    "a wrong clock": (lambda f: (f + np.array([77, 0, 0])).to_csv(), {"start": START}),
    "whole seconds": (lambda f: f.assign(time=f.time // 1).to_csv(), {"sample_rate": RATE}),
    "dates": (lambda f: f.assign(time=written(f.time, "%F %T.%fZ")).to_csv(), {}),
    "no header": (
        lambda f: f[["current", "voltage"]].to_csv(index=False, header=False),
        {"channels": "current,voltage", "sample_rate": RATE, "start": START},
    ),
    "holes": (lambda f: f.assign(current=f.current.mask(f.index % 900 == 5)).to_csv(), {}),
    "a gap": (lambda f: f.drop(range(1000, 2020)).to_csv(), {}),
}


@pytest.mark.parametrize("kind", CSV_FILES)
def test_csv_files_as_people_save_them(tmp_path, small_blocks, kind):
    write, options = CSV_FILES[kind]
    (path := tmp_path / "a.csv").write_text(write(frame()), encoding="utf-8-sig")
    assert_power(path, **options)


def test_a_meter_file_with_rms_volts_is_no_recording(tmp_path):
    frame().abs().to_csv(path := tmp_path / "meter.csv")
    assert not is_recording(path)
    assert not is_recording(tmp_path)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"start": "2024-03-01 12:00"}, "timezone"),
        ({"start": "01/03/2024"}, "not written like"),
        ({"sample_rate": 10}, "samples a second"),
        ({"sample_rate": 9000}, "45 to 65"),
        ({"voltage": supply()[1] / 400}, "voltage scale"),
        ({"voltage": supply()[1] * 100}, "cannot be volts"),
        ({"voltage": supply()[1][:-5]}, "unequal length"),
        ({"voltage": np.empty(0), "current": np.empty(0)}, "no voltage"),
        ({"voltage": np.array([{}] * 6000)}, "plain arrays"),
        ({"voltage": np.ones((50, 60)), "current": np.ones((50, 60))}, "without times"),
    ],
)
def test_a_faulty_archive_is_refused_with_its_cause(tmp_path, arrays, message):
    with pytest.raises(InputError, match=message):
        recording_power(archive(tmp_path / "a.npz", **arrays))


@pytest.mark.parametrize("name", ["a.npz", "a.flac", "a.csv", "a.mp4"])
@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 40])
def test_other_content_is_refused(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        recording_power(path, start=START, **SCALES)


def test_a_word_among_the_numbers_is_named(tmp_path):
    rows = frame().astype(object)
    rows.loc[500, "current"] = "overload"
    rows.to_csv(path := tmp_path / "a.csv")
    with pytest.raises(InputError, match="'overload' in its current column"):
        recording_power(path)


def test_memory_does_not_grow_with_the_recording(tmp_path, monkeypatch):
    monkeypatch.setattr(npz, "BLOCK_SAMPLES", 2**14)
    current, voltage = supply(seconds=400)
    path = tmp_path / "a.npz"
    np.savez(path, current=current, voltage=voltage, sample_rate=RATE, start=UNIX)
    recording_power(archive(tmp_path / "warm.npz"))
    tracemalloc.start()
    power = recording_power(path, period=60)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(power) == 7
    assert peak < path.stat().st_size / 4


def test_simulated_waveforms_carry_the_simulated_power():
    mains, _ = simulate_household(days=1, period=60, seed=3)
    power = SimulatedRecording(days=1, period=60, seed=3).power(60, "Europe/London")
    assert power.index.equals(mains.index)
    assert np.abs(power["active"] - mains).max() < 1


def test_the_laboratory_recording_keeps_its_power(shared):
    raw = np.load(path := shared / "data" / "tau_aggregate.npz")
    cycles = everything(path)
    assert (cycles.stamps == raw["time_ms"] * 10**6).all()
    expected = (raw["current"] * raw["voltage"]).mean(axis=2).sum(axis=1)
    assert np.allclose(cycles.active, expected, rtol=0.005, atol=1)
