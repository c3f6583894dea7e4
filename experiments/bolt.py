"""BOLT's five ways on the laboratory's aggregate recording, leaving one session out.

python experiments/bolt.py [SEED ...]
"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from common import SHARED
from nilmtk_plus.data.waveforms import Cycles, open_recording
from nilmtk_plus.disaggregate import BOLT
from nilmtk_plus.report.terminal import print_table

PATH = SHARED / "data" / "tau_aggregate.npz"
WAYS = ["logistic", "boolean", "lower_bound", "naive", "catalogue"]
PEER = "logistic regression on the cycles"


def predict_sessions(
    cycles: Cycles, states: pd.DataFrame, sessions: np.ndarray, **params: object
) -> dict[str, pd.DataFrame]:
    """Each way's guess for each session, from a model that saw only the other sessions."""
    mains = pd.Series(cycles.active, states.index)
    flat = cycles.current.reshape(len(cycles), -1)
    guesses = defaultdict(list)
    for session in np.unique(sessions):
        test = sessions == session
        known = states[~test].loc[:, states[~test].any()]
        model = BOLT(waveforms=PATH, **params).fit(mains[~test], known)
        # The recording has no appliance by itself, so the catalogue is estimated from the labels.
        parts = np.linalg.lstsq(np.column_stack([known, np.ones(len(known))]), flat[~test])[0]
        catalogue = dict(zip(known, parts.reshape(-1, *cycles.current.shape[1:]), strict=False))
        for way in WAYS:
            guesses[way].append(model.relabel(way, catalogue=catalogue).predict(mains[test]) > 0)
        peer = LogisticRegression(class_weight="balanced", max_iter=2000)
        answers = {
            name: peer.fit(flat[~test], on).predict(flat[test]) for name, on in known.items()
        }
        guesses[PEER].append(pd.DataFrame(answers, states.index[test]))
    return {
        way: pd.concat(part.reindex(columns=states.columns, fill_value=False) for part in parts)
        for way, parts in guesses.items()
    }


def load() -> tuple[Cycles, pd.DataFrame, np.ndarray]:
    """The aligned cycles, the appliances' states and the session of each."""
    archive = np.load(PATH)
    cycles = Cycles.join(list(open_recording(PATH).cycles()))
    states = pd.DataFrame(archive["states"], cycles.times, archive["appliances"].tolist())
    return cycles, states, archive["session"]


def main(seeds: list[int]) -> None:
    cycles, states, sessions = load()
    runs = [predict_sessions(cycles, states, sessions, seed=seed) for seed in seeds]
    # The defaults were chosen without the last session.
    untouched = states[sessions == sessions.max()].loc[:, lambda frame: frame.any()]
    rows = []
    for way in runs[0]:
        scores = np.array([f1_score(states, run[way], average=None) for run in runs])
        means = scores.mean(axis=1)
        cells = [f"{score:.2f}" for score in scores.mean(axis=0)]
        spread = f"{means.min():.3f} to {means.max():.3f}"
        last = [
            f1_score(untouched, run[way].loc[untouched.index, untouched.columns], average="macro")
            for run in runs
        ]
        rows.append([way, *cells, f"{means.mean():.3f}", spread, f"{np.mean(last):.3f}"])
    header = ["way", *states.columns, "mean", "over seeds", "last session"]
    print_table(header, rows, f"F1, pooled over sessions, mean of seeds {seeds}", figures=True)


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]] or [0, 1, 2])
