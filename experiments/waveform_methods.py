"""BOLT and ReliefFDDC on simulated waveforms.

python experiments/waveform_methods.py
"""

import pandas as pd
from sklearn.metrics import f1_score

from nilmtk_plus.data.simulated import APPLIANCES, simulate_household
from nilmtk_plus.data.waveforms import SimulatedRecording
from nilmtk_plus.disaggregate import BOLT, ReliefFDDC
from nilmtk_plus.report.terminal import print_table
from nilmtk_plus.signals.states import ON_WATTS

DAYS = 14


def simulated(days: int, period: int, seed: int) -> tuple[pd.Series, pd.DataFrame]:
    mains, appliances = simulate_household(days, period, seed)
    mains.attrs["waveforms"] = SimulatedRecording(days, period, seed)
    return mains, appliances


def main() -> None:
    rows = []
    for period in (10, 60):
        train, (mains, truth) = simulated(DAYS, period, seed=1), simulated(DAYS, period, seed=2)
        for method in (BOLT(), ReliefFDDC(), ReliefFDDC(use_waveforms=False)):
            power = method.fit(*train).predict(mains)
            scores = f1_score(truth > ON_WATTS, power > ON_WATTS, average=None)
            error = (power - truth).abs().mean(axis=None)
            rows.append([repr(method), f"{period}", *(f"{s:.3f}" for s in scores), f"{error:.1f}"])
    title = "F1 in simulated house 2, trained on house 1"
    print_table(["method", "period", *APPLIANCES, "MAE"], rows, title, figures=True)


if __name__ == "__main__":
    main()
