"""The ReliefF-DDC article's comparison of selectors, on PLAID, leaving one house out.

python experiments/plaid.py
"""

from time import process_time
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from common import SHARED
from nilmtk_plus.report.terminal import print_table
from nilmtk_plus_select import DDC, FCBF, MRMD, ReliefF, TwinSVC, WaveformFeatures

SELECTORS = {
    "ReliefF": [ReliefF()],
    "DDC": [DDC()],
    "ReliefF, FCBF": [ReliefF(), FCBF()],
    "ReliefF, MRMD": [ReliefF(), MRMD()],
    "ReliefF, DDC": [ReliefF(), DDC()],
    "ReliefF, DDC as in the article": [ReliefF(n_samples=20), DDC(None, 0.9, "sum")],
}
HEADER = ["selection", "features", "accuracy", "even houses", "macro F1", "select ms", "fit ms"]


def load() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Current and voltage, the appliances' types, and their houses."""
    archive = np.load(SHARED / "data" / "plaid.npz")
    cycles = np.stack([archive["current"], archive["voltage"]], axis=1)
    return cycles, archive["label"], archive["house"]


def score(
    selectors: list[Any], classifier: Any, X: np.ndarray, y: np.ndarray, houses: np.ndarray
) -> list[str]:
    """A row of the table. Selection and scaling see only the training houses of each fold."""
    guesses, costs = np.empty_like(y), []
    front = make_pipeline(*selectors, StandardScaler())
    front.fit(X, y)  # Untimed, to load compiled code; each fold fits afresh.
    for train, test in LeaveOneGroupOut().split(X, y, houses):
        started = process_time()
        kept = front.fit_transform(X[train], y[train])
        selected = process_time()
        classifier.fit(kept, y[train])
        costs.append([kept.shape[1], selected - started, process_time() - selected])
        guesses[test] = classifier.predict(front.transform(X[test]))
    count, *seconds = np.median(costs, axis=0)
    # The defaults were chosen on the scores of the odd houses.
    right, even = guesses == y, houses % 2 == 0
    scores = right.mean(), right[even].mean(), f1_score(y, guesses, average="macro")
    return [f"{count:.0f}", *(f"{s:.3f}" for s in scores), *(f"{1000 * s:.0f}" for s in seconds)]


def main() -> None:
    cycles, y, houses = load()
    for feature_set in ("both", "article"):
        # Each row's features depend on that row alone, so they are computed once for all folds.
        data = WaveformFeatures(feature_set).fit_transform(cycles), y, houses
        rows = [[name, *score(steps, TwinSVC(), *data)] for name, steps in SELECTORS.items()]
        rows.append(["none", *score([], TwinSVC(), *data)])
        if feature_set == "both":
            trees = ExtraTreesClassifier(random_state=0)
            rows.append(["none, extra trees", *score([], trees, *data)])
        print_table(HEADER, rows, f"Feature set '{feature_set}'", figures=True)


if __name__ == "__main__":
    main()
