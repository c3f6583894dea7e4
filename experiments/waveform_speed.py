"""How fast the waveform code runs, in CPU time: against real time at 12 kHz, and against peers.

python experiments/waveform_speed.py    (compares ReliefF with fast-select, if that is installed)
"""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import soundfile
from sklearn.svm import SVC

import plaid
from common import best_seconds
from nilmtk_plus.data.simulated import START, simulate_household
from nilmtk_plus.data.waveforms import SimulatedRecording, open_recording
from nilmtk_plus.disaggregate import BOLT, ReliefFDDC
from nilmtk_plus.report.terminal import print_table
from nilmtk_plus_select import ReliefF, TwinSVC, WaveformFeatures, make_classifier
from waveform_methods import simulated

RATE, HERTZ, SECONDS = 12_000, 60, 1200


def against_real_time(path: Path) -> None:
    current, voltage = SimulatedRecording(1, 10).signal(SECONDS, RATE, HERTZ)
    soundfile.write(path, np.column_stack([voltage / 400, current / 100]), RATE, "PCM_24")
    recording = open_recording(path, start=START, voltage_scale=400, current_scale=100)
    mains, appliances = (part[: SECONDS // 10] for part in simulate_household(1, 10))
    points = RATE // HERTZ

    def extract() -> None:
        for block in recording.cycles(points):
            WaveformFeatures().fit_transform(np.hstack([block.current, block.voltage]))

    bolt = BOLT(waveforms=recording).fit(mains, appliances)
    every_cycle = BOLT(
        waveforms=recording, frame_seconds=1 / HERTZ, cycle_length=points, n_epochs=1
    )
    every_cycle.fit(mains, appliances)
    online = BOLT(waveforms=recording, n_epochs=1, chunk_wise_training=True)
    labels = [(name, [power]) for name, power in appliances.items()]
    jobs = {
        "real and reactive power": recording.power,
        "features of every cycle": extract,
        "BOLT, predicting": lambda: bolt.predict(mains),
        "BOLT, predicting every cycle at 200 points": lambda: every_cycle.predict(mains),
        "BOLT, learning from a chunk": lambda: online.partial_fit([mains], labels),
    }
    rows = [
        [name, f"{SECONDS / best_seconds(job, 2, process_time):,.0f}"] for name, job in jobs.items()
    ]
    title = f"From a FLAC file of {SECONDS} s at {RATE} Hz"
    print_table(["job", "times real time"], rows, title, figures=True)


def by_length() -> None:
    """Predicting from the simulated recording, which is made up as it is read."""
    houses = {days: simulated(days, 60, seed=1) for days in (1, 30, 300)}
    rows = []
    for method in (BOLT(n_epochs=1), ReliefFDDC()):
        method.fit(*houses[30])
        jobs = (partial(method.predict, mains) for mains, _ in houses.values())
        rows.append([method.MODEL_NAME, *(f"{best_seconds(j, 2, process_time):.3g}" for j in jobs)])
    print_table(["days", *map(str, houses)], rows, "Seconds to predict", figures=True)


def against_peers() -> None:
    cycles, labels, _ = plaid.load()
    y = np.unique(labels, return_inverse=True)[1]
    selected, features = (
        make_classifier()[:-1].fit_transform(cycles, y),
        WaveformFeatures().fit_transform(cycles),
    )
    pairs = {"TwinSVC, SVC": (TwinSVC(), SVC(), selected)}
    if find_spec("fast_select"):
        import fast_select

        peer = fast_select.ReliefF(n_neighbors=10, backend="cpu", n_jobs=1)
        pairs["ReliefF on every row, fast-select"] = ReliefF(n_samples=None), peer, features
    rows = []
    for name, (*models, X) in pairs.items():
        ours, theirs = (best_seconds(partial(m.fit, X, y), 7, process_time) for m in models)
        rows.append([name, f"{1000 * ours:.0f}", f"{1000 * theirs:.0f}", f"{ours / theirs:.2f}"])
    print_table(["ours, peer", "our ms", "its ms", "ratio"], rows, "Fitting PLAID", figures=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        against_real_time(Path(folder, "house.flac"))
    by_length()
    against_peers()
