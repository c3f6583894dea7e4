from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nilmtk_plus.cli._options import Jobs, Scheduler

if TYPE_CHECKING:
    from nilmtk_plus.experiment.results import Results

# With more test buildings than this, the terminal gets only the leaderboard.
_MOST_BUILDINGS = 3


def command(
    experiment: Annotated[
        Path | None, typer.Argument(help="A YAML or JSON file. [default: a simulated household]")
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Run this method, not the file's. Repeat it for more."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: results/<the file's name>]")
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Train and score methods. Trials that an earlier run into DIR finished are reused."""
    from nilmtk_plus.experiment.example import simulated_experiment
    from nilmtk_plus.experiment.file import read_experiment
    from nilmtk_plus.experiment.runner import Study
    from nilmtk_plus.report.experiment import write_results

    if experiment:
        name, study = experiment.stem, Study(read_experiment(experiment), experiment.parent, method)
    else:
        name, study = "simulated", Study(simulated_experiment(), only=method)
        typer.echo("These readings are simulated. For real ones, name an experiment file.")
    out = out or Path("results", name)
    results = study.run(jobs, scheduler, out / "cache", reference=True)
    _print_scores(results)
    write_results(results, out, name)
    reused = f" {results.reused} of {len(study.trials)} trials were reused." * bool(results.reused)
    typer.echo(f"\nWrote {out / 'report.html'}, with the tables and predictions beside it.{reused}")
    for message in results.notices + results.failures:
        typer.echo(message, err=True)
    if results.failures:
        raise typer.Exit(1)


def _print_scores(results: "Results") -> None:
    from nilmtk_plus.experiment.leaderboard import leaderboard_cells
    from nilmtk_plus.report.experiment import score_cells
    from nilmtk_plus.report.terminal import print_table

    if results.scores.empty:
        return
    if len(results.tested) <= _MOST_BUILDINGS:
        for (dataset, building, metric), table in results.tables.items():
            title = f"{metric} in {dataset} building {building}"
            print_table(*score_cells(table), title=title, figures=True)
    print_table(*leaderboard_cells(results.leaderboard), title="Leaderboard", figures=True)
