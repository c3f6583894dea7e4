"""The attention article's comparison of three networks, each with the same settings and seeds.

python experiments/attention.py [--task NAME]... [--variant NAME]...

Finished trials are kept, so an interrupted run goes on where it stopped.
"""

from pathlib import Path

import pandas as pd
import typer

from common import by_seed, run_tasks
from nilmtk_plus.report.terminal import print_table

BASELINE = "CNNBiLSTM"
VARIANTS = {
    "Zero": {},
    BASELINE: {},
    "Seq2SeqOnly": {"method": "AttentionSeq2Seq", "squeeze_excitation": False, "attention": False},
    "AttentionSeq2Seq": {},
}
METRICS = {"mae": 1, "A_S": 3, "A_RS": 3, "RMSE_S": 3, "RMSE_RS": 3}
DECIMALS = METRICS | {"fit_seconds": 0, "predict_seconds": 1}


def report(task: str, scores: pd.DataFrame) -> None:
    variants = dict(list(scores.groupby("name", sort=False)))
    rows = [
        [name, *(f"{runs[m].mean():.{d}f} ± {runs[m].std():.{d}f}" for m, d in DECIMALS.items())]
        for name, runs in variants.items()
    ]
    print_table(["variant", *DECIMALS], rows, f"{task}: mean ± deviation over seeds", figures=True)
    if BASELINE in variants:
        errors = ["mae", "RMSE_S", "RMSE_RS"]
        rows = [
            [name, *(f"{runs[m].mean() / variants[BASELINE][m].mean() - 1:+.1%}" for m in errors)]
            for name, runs in variants.items()
        ]
        print_table(["variant", *errors], rows, f"{task}: against {BASELINE}", figures=True)


def main(
    task: list[str] = ("ampds", "refit_same_house"),
    variant: list[str] = tuple(VARIANTS),
    cache: Path = Path("results/attention"),
) -> None:
    methods = {name: VARIANTS[name] for name in variant}
    scores = by_seed(*run_tasks(task, list(METRICS), cache, methods=methods, seeds=3))
    for name in task:
        report(name, scores.loc[name])


if __name__ == "__main__":
    typer.run(main)
