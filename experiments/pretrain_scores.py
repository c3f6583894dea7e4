"""Scores a model on homes that it never saw."""

import numpy as np
import pandas as pd

from common import shared_house
from nilmtk_plus import Disaggregator
from nilmtk_plus.data.house import House
from nilmtk_plus.metrics import f1score, mae
from pretrain_homes import PERIOD

BIG = ["kettle", "washing machine", "dish washer"]
KWH_A_DAY = 24 / 1000
# A day's phases as (watts, minutes). They are not drawn from the loads of the training.
ADDED = {
    "shower, 9 kW": [(9000, 8)],
    "oven, 2.4 kW": [(2400, 12), *[(0, 4), (2400, 2)] * 8],
    "oven, 3.3 kW": [(3300, 9), *[(40, 3), (3300, 1.5)] * 10],
    "car charger, 2.3 kW": [(2300, 300)],
    "car charger, 7.2 kW": [(7200, 180)],
    "immersion heater, 3 kW": [(3000, 45)],
}


def accuracy(model: Disaggregator, houses: list[House]) -> pd.DataFrame:
    """Each appliance's scores over all rows that meter it, and the mean of the errors."""
    truth = pd.concat([house.appliances for house in houses], ignore_index=True)
    found = pd.concat([model.predict(house.mains) for house in houses], ignore_index=True)
    rows = {}
    for name in found.columns.intersection(truth.dropna(axis=1, how="all").columns):
        known = truth[name].notna()
        real, guess = truth[name][known].to_numpy(), found[name][known].to_numpy()
        rows[name] = {
            "zero (W)": mae(real, np.zeros_like(real)),
            "MAE (W)": mae(real, guess),
            "energy (%)": 100 * (guess.sum() / real.sum() - 1),
            "F1": f1score(real, guess),
        }
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table[["zero (W)", "MAE (W)"]].mean()
    table.insert(2, "below zero (%)", 100 * (1 - table["MAE (W)"] / table["zero (W)"]))
    return table


def when_absent(model: Disaggregator, houses: list[House]) -> pd.Series:
    """The kWh a day booked to an appliance once its plug's power is taken out of the mains."""
    booked = {}
    for name in model.appliances:
        if metered := [house for house in houses if house.appliances[name].notna().any()]:
            found = [model.predict(h.mains - h.appliances[name])[name] for h in metered]
            booked[name] = np.concatenate(found).mean() * KWH_A_DAY
    return pd.Series(booked, name="if absent (kWh a day)")


def added_loads(model: Disaggregator, houses: list[House]) -> pd.DataFrame:
    """How much each appliance gains, in percent of a load added to the mains once a day."""
    rng, day = np.random.default_rng(0), 86400 // PERIOD
    traces = {
        name: np.concatenate([np.full(round(minutes * 60 / PERIOD), w) for w, minutes in phases])
        for name, phases in ADDED.items()
    }
    traces["heat pump, from AMPds2"] = _heat_pump()[:day]
    before = sum(model.predict(house.mains)[BIG].sum() for house in houses)
    rows = {}
    for name, trace in traces.items():
        after, total = 0, 0
        for house in houses:
            whole_day = np.pad(trace, (0, day - len(trace)))
            days = [np.roll(whole_day, rng.integers(day)) for _ in range(0, len(house), day)]
            load = np.concatenate(days)[: len(house)]
            after, total = after + model.predict(house.mains + load)[BIG].sum(), total + load.sum()
        rows[name] = 100 * (after - before) / total
    return pd.DataFrame(rows).T.add_suffix(" (%)")


def _heat_pump() -> np.ndarray:
    house = shared_house("ampds_60s.h5", 1, 60, ["heat pump"], "2013-11-21")
    return np.repeat(house.appliances["heat pump"].to_numpy(), 60 // PERIOD)
