"""Streams every registered method, and compares its answers and its cost with a batch's.

python experiments/stream.py [METHOD ...]

Networks keep their default size but train only briefly, which leaves their cost as it is.
"""

import sys
from time import process_time

import numpy as np
import pandas as pd

from common import load_task
from nilmtk_plus import Disaggregator, Stream
from nilmtk_plus.neural import NeuralDisaggregator, keras
from nilmtk_plus.registry import registry
from nilmtk_plus.report.terminal import print_table

BRIEFLY = {"n_epochs": 1, "steps_per_epoch": 60}
TRAINING_ROWS = {"neural": 2 * 1440, "other": 30 * 1440}
# Every stream is several reaches long, starts at breakfast, and has a short gap and a long one.
FIRST_ROW, LEAST_ROWS, REACHES = 7 * 60, 300, 3
GAPS = [*range(100, 103), *range(250, 290)]
PREDICT_CALLS = 10


def predict_seconds(method: NeuralDisaggregator) -> float:
    """What one `keras.Model.predict` call costs on a single window, for one of its networks."""
    model = method.network(method.network_names[-1]).model
    example = keras.tree.map_structure(
        lambda x: np.zeros([1, *(size or 256 for size in x.shape[1:])], x.dtype), model.input
    )
    model.predict(example, verbose=0)
    started = process_time()
    for _ in range(PREDICT_CALLS):
        model.predict(example, verbose=0)
    return (process_time() - started) / PREDICT_CALLS


def measure(method: Disaggregator, mains: pd.Series, truth: pd.DataFrame) -> list[str]:
    batch, stream = method.predict(mains), Stream(method)
    started = process_time()
    estimates = [e for reading in mains.items() for e in stream.push(*reading)] + stream.flush()
    seconds = (process_time() - started) / len(mains)
    live = pd.DataFrame([e.appliances for e in estimates], [e.time for e in estimates])
    assert live.index.equals(batch.index)
    if (batch.nunique() == 1).all():
        print(f"{method.MODEL_NAME} is constant here, so agreement shows little.", file=sys.stderr)
    difference = (live - batch).abs().mean(axis=None) / (batch - truth).abs().mean(axis=None)
    cells = [f"{stream.delay / 60:g}", f"{difference:.3%}", f"{seconds * 1000:.2f}"]
    if isinstance(method, NeuralDisaggregator):
        call = predict_seconds(method)
        return [*cells, f"{call * 1000:.0f}", f"{seconds / call:.3f}"]
    return [*cells, "", ""]


def main(names: list[str]) -> None:
    (train,), (test,) = load_task("refit_same_house")
    mains = test.mains[FIRST_ROW:]
    mains = mains.drop(mains.index[GAPS]).dropna()
    rows = []
    for name in names:
        kind = registry().load("method", name)
        if kind.traits.needs_waveforms:
            continue
        # A baseline has no set number of steps, and its epoch on two days is shorter than these.
        defaults = kind.Params().model_dump()
        method = kind({k: v for k, v in BRIEFLY.items() if defaults.get(k)})
        count = TRAINING_ROWS["neural" if isinstance(method, NeuralDisaggregator) else "other"]
        method.fit(train.mains[:count], train.appliances[:count])
        streamed = mains[: LEAST_ROWS + REACHES * sum(method.reach())]
        rows.append([name, *measure(method, streamed, test.appliances)])
        print(*rows[-1], file=sys.stderr)
    header = ["method", "delay, min", "difference / MAE", "reading, ms", "predict, ms", "ratio"]
    print_table(header, rows, figures=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(registry().offers["method"]))
