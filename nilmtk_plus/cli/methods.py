from typing import Annotated

import typer


def command(
    check: Annotated[bool, typer.Option("--check", help="Import each one, too.")] = False,
) -> None:
    """List the methods, where each comes from, and plugins that failed to load."""
    from nilmtk_plus.registry import registry
    from nilmtk_plus.report.terminal import print_table

    offers = registry().offers["method"]
    rows = [(name, offer.plugin, offer.record.summary) for name, offer in offers.items()]
    print_table(["method", "plugin", "summary"], rows)
    problems = registry().problems + (registry().import_failures() if check else [])
    for problem in problems:
        typer.echo(problem, err=True)
    if check and problems:
        raise typer.Exit(1)
