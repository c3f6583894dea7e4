import sys
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer


def command(
    model: Annotated[Path, typer.Argument(help="The folder of a trained model.")],
    timezone: Annotated[
        str | None,
        typer.Option(metavar="TZ", help="The zone of the answers, and of times that state none."),
    ] = None,
    unit: Annotated[
        str, typer.Option(metavar="W|kW", help="The unit of lines that state none.")
    ] = "W",
) -> None:
    """Read lines of time and watts from standard input, and write appliance power as JSON lines."""
    from nilmtk_plus import InputError, load_model
    from nilmtk_plus.data.meters.options import zone_name
    from nilmtk_plus.stream import Stream
    from nilmtk_plus.stream.lines import WATTS_PER_UNIT, answer_lines

    if unit.lower() not in WATTS_PER_UNIT:
        raise InputError(f"A stream takes power, not '{unit}'. Give --unit W or kW.")
    zone = ZoneInfo(zone_name(timezone)) if timezone else None
    stream = Stream(load_model(model))
    report = partial(typer.echo, err=True)
    when = f"after up to {stream.delay:g} s of later readings" if stream.delay else "at once"
    method = stream.method
    report(f"{method.MODEL_NAME} takes a reading every {method.period:g} s and answers {when}.")
    source = TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace")
    for line in answer_lines(stream, source, report, zone, unit):
        print(line, flush=True)
