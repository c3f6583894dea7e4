from pathlib import Path
from typing import Annotated, Any

import typer

from nilmtk_plus.cli._meter_options import with_meter_options
from nilmtk_plus.cli._options import Jobs, Scheduler
from nilmtk_plus.errors import InputError, describe


@with_meter_options
def command(
    files: Annotated[
        list[Path],
        typer.Argument(help="A meter file. Several are several homes, each with its own folder."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    model: Annotated[
        str, typer.Option("--model", metavar="MODEL", help="A folder that `train` wrote.")
    ] = "pretrained",
    price: Annotated[
        list[str] | None,
        typer.Option(
            metavar="P",
            help="The price of a kWh, such as 0.28. Repeat it for times of day: 00:30-04:30=0.09.",
        ),
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    **options: Any,
) -> None:
    """Report what each appliance used, from the whole-house readings."""
    options |= {"model": model, "price": price or None}
    if len(files) == 1 and not scheduler:
        _one_home(files[0], out, options)
    else:
        _many_homes(files, out, options | {"jobs": jobs, "scheduler": scheduler})


def _one_home(file: Path, out: Path, options: dict[str, Any]) -> None:
    from nilmtk_plus.household import disaggregate
    from nilmtk_plus.household.page import energy_table
    from nilmtk_plus.household.words import duration
    from nilmtk_plus.report.terminal import print_table

    usage = disaggregate(file, out=out, **options)
    table = energy_table(usage)
    print_table(table["header"], [*table["rows"], table["total"]], figures=True)
    typer.echo(f"\nThe readings cover {duration(usage.hours * 3600)}.")
    for warning in usage.warnings:
        typer.echo(warning)
    typer.echo(f"Open {out / 'report.html'}")


def _many_homes(files: list[Path], out: Path, options: dict[str, Any]) -> None:
    from nilmtk_plus.household import disaggregate_files

    failed = 0
    for file, folder, result in disaggregate_files(files, out=out, **options):
        if isinstance(result, Exception):
            failed += 1
            typer.echo(f"{file} failed: {describe(result)}", err=True)
        else:
            typer.echo(f"{file}: {result['energy_kwh'].sum():,.2f} kWh, {folder / 'report.html'}")
    if failed:
        raise InputError(f"{failed} of {len(files)} files failed, for the reasons above.")
