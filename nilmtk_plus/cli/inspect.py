import json
from pathlib import Path
from typing import Annotated, Any

import typer

from nilmtk_plus.cli._meter_options import with_meter_options


@with_meter_options
def command(
    file: Annotated[Path, typer.Argument(help="A meter file, or a folder of one home's files.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
    **options: Any,
) -> None:
    """Say what is read from a meter file."""
    from nilmtk_plus.data.meters.read import inspect
    from nilmtk_plus.report.terminal import print_table

    facts = inspect(file, **options)
    if as_json:
        typer.echo(json.dumps(facts, indent=2))
        return
    typer.echo("{start} to {end}, every {sample_period:g} s".format(**facts))
    typer.echo(f"Time zone: {facts['timezone'] or 'not stated'}\n")
    rows = [
        (
            name,
            f"{totals['mean_power']:,.1f}",
            f"{totals['energy_kwh']:,.3f}",
            f"{totals['covered_seconds'] / 3600:,.2f}",
            f"{totals['missing_seconds'] / 3600:,.2f}",
        )
        for name, totals in [("mains", facts), *facts["appliances"].items()]
    ]
    print_table(["", "mean W", "kWh", "hours covered", "hours missing"], rows, figures=True)
    typer.echo("\n" + "\n".join(facts["notes"]))
