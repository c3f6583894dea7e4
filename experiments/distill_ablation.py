"""The distillation article's eight models, tested on a house that none of them has seen.

    python experiments/distill_ablation.py [--aggregates real synthetic] [--epochs 6] [--seed 0]

Every model gets the same number of steps and the same batch size, and predicts from one view.
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from common import shared_house
from distill_common import fit_seconds, predict_seconds, print_row, score
from nilmtk_plus.data.house import House
from nilmtk_plus.data.readings import gather
from nilmtk_plus.disaggregate import DistilledGRU, GRUTeacher
from nilmtk_plus.signals.synthetic import Mix, Synthesiser

APPLIANCES = ["fridge", "washing machine", "dish washer", "microwave"]
PERIOD = 8
# The article's training houses but for 2, which is tested here: the excerpt of its test house, 9,
# shows next to no use of a washing machine or a microwave.
LABELLED = [1, 4, 5, 6, 7, 10, 11, 12, 13, 15, 20]
UNLABELLED = [3, 8, 9, 16, 17, 18, 19, 21]
TEST_DATES = "2015-01-07", "2015-01-18"
SYNTHETIC_WINDOWS, SYNTHETIC_LENGTH = 300, 384


def synthetic(house: House) -> House:
    """Windows made up by the article's recipe from `house`, with a gap after each."""
    real = gather(house.mains, dict(house.appliances), APPLIANCES, PERIOD)
    source = Synthesiser(real.mains, real.appliances, real.edges, PERIOD)
    made = source.draw(np.random.default_rng(0), SYNTHETIC_WINDOWS, SYNTHETIC_LENGTH, Mix())
    rows = np.arange(made.mains.size)
    index = pd.to_datetime((rows + rows // SYNTHETIC_LENGTH) * PERIOD, unit="s")
    power = pd.DataFrame(made.appliances.reshape(len(rows), -1), index, APPLIANCES)
    return House(pd.Series(made.mains.ravel(), index), power)[power.notna().all(axis=1).to_numpy()]


def models(unlabelled: list[pd.Series], **budget: Any) -> Iterator[tuple[str, Any]]:
    """In the article's order; the caller trains each before it asks for the next."""
    yield "1 GRU seq2seq", GRUTeacher(budget, design="gru_seq2seq")
    yield "2 BiGRU seq2seq", GRUTeacher(budget, design="bigru_seq2seq")
    yield "3 with attention", GRUTeacher(budget, design="attention")
    yield "4 with residual (teacher)", (teacher := GRUTeacher(budget))
    yield "5 large BiGRU", GRUTeacher(budget, design="bigru")
    yield "6 student alone", DistilledGRU(budget, alpha=0)
    yield "7 distilled", DistilledGRU(budget, teacher=teacher)
    yield "8 with unlabelled mains", DistilledGRU(budget, teacher=teacher, unlabelled=unlabelled)


def ablate(aggregates: str, epochs: int, seed: int) -> None:
    training = [shared_house("refit_native.h5", n, PERIOD, APPLIANCES) for n in LABELLED]
    unlabelled = [shared_house("refit_native.h5", n, PERIOD).mains for n in UNLABELLED]
    test = shared_house("refit_8s.h5", 2, PERIOD, APPLIANCES, *TEST_DATES)
    budget: dict[str, Any] = {"n_epochs": epochs, "seed": seed, "views": 1}
    if aggregates == "synthetic":
        test, budget["aggregates"] = synthetic(test), "synthetic"

    print(f"\n{aggregates} aggregates: {len(test):,} test readings; times are CPU time\n")
    print_row("model", "MAE", "SAE", "parameters", "fit (s)", "predict (ms)", *APPLIANCES)
    zero = score(test.appliances * 0, test)
    print_row("zero", f"{zero.mae:.1f}", f"{zero.sae:.2f}", "", "", "", *np.round(zero.each_mae, 1))
    for name, method in models(unlabelled, **budget):
        fit = fit_seconds(method, training)
        result = score(method.predict(test.mains), test)
        print_row(
            name,
            f"{result.mae:.1f}",
            f"{result.sae:.2f}",
            f"{method.network().model.count_params():,}",
            f"{fit:.0f}",
            f"{1000 * predict_seconds(method, test):.0f}",
            *np.round(result.each_mae, 1),
        )


if __name__ == "__main__":
    kinds = ["real", "synthetic"]
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--aggregates", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--epochs", type=int, default=6, help="of 100 steps each")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for kind in options.aggregates:
        ablate(kind, options.epochs, options.seed)
