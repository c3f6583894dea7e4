"""What the two distillation benchmarks share: timing and scoring one model."""

from time import process_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from common import best_seconds
from nilmtk_plus.data.house import House
from nilmtk_plus.metrics import mae, sae


class Score(NamedTuple):
    mae: float
    sae: float
    each_mae: list[float]


def fit_seconds(method: Any, houses: list[House]) -> float:
    mains, appliances = [h.mains for h in houses], [h.appliances for h in houses]
    return best_seconds(lambda: method.fit(mains, appliances), 1, process_time)


def predict_seconds(method: Any, house: House) -> float:
    return best_seconds(lambda: method.predict(house.mains), 3, process_time)


def score(power: pd.DataFrame, house: House) -> Score:
    """The means over the appliances."""
    pairs = [(house.appliances[k].to_numpy(), power[k].to_numpy()) for k in house.appliances]
    errors = [mae(*pair) for pair in pairs]
    return Score(np.mean(errors), np.mean([sae(*pair) for pair in pairs]), errors)


def print_row(*cells: object) -> None:
    """One line of a Markdown table, as soon as it is known."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
