"""Every built-in method that works from power, on the five tasks.

python experiments/leaderboard.py [--jobs N] [--seeds N] [--method NAME]... [--full] [--out DIR]

Methods have their defaults, but the five baselines train for a set number of batches unless
--full is given: their ten epochs take about twenty hours on one core.
Finished trials are kept in the output folder, so an interrupted run goes on where it stopped.
"""

from pathlib import Path
from typing import Annotated

import typer

from common import TASKS, power_methods, run_tasks
from nilmtk_plus.experiment.leaderboard import figure, leaderboard, leaderboard_cells
from nilmtk_plus.report.markup import latex_table, markdown_table

# Batches that take about a minute for each appliance, which is four times what GatedUNet takes.
BASELINE_STEPS = {"Seq2Point": 1000, "Seq2Seq": 5000, "DAE": 5000, "RNN": 300, "WindowGRU": 200}
ONE_SHORT_RUN = {"n_epochs": 1, "batch_size": 64, "validation_share": 0}


def main(
    jobs: int = 1,
    seeds: int = 1,
    method: Annotated[list[str] | None, typer.Option()] = None,
    full: bool = False,
    out: Path = Path("results/leaderboard"),
) -> None:
    methods = {
        name: ONE_SHORT_RUN | {"steps_per_epoch": BASELINE_STEPS[name]}
        if name in BASELINE_STEPS and not full
        else {}
        for name in method or power_methods()
    }
    metrics = ["mae", "f1score", "sae"]
    scores, runs = run_tasks(TASKS, metrics, out / "cache", jobs, methods=methods, seeds=seeds)
    board = leaderboard(scores, runs)
    errors = scores.query("metric == 'mae'").pivot_table("value", "name", "dataset")
    by_task = [[name, *map(figure, errors.loc[name, TASKS])] for name in board.index]
    tables = [leaderboard_cells(board), (["MAE (W)", *TASKS], by_task)]
    for suffix, as_text in (("md", markdown_table), ("tex", latex_table)):
        text = "\n".join(as_text(*table) for table in tables)
        (out / f"leaderboard.{suffix}").write_text(text, encoding="utf-8")
    print((out / "leaderboard.md").read_text(encoding="utf-8"))


if __name__ == "__main__":
    typer.run(main)
