"""What a meter file can leave open. Commands, Python calls and experiments share this one list."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from math import inf
from typing import Any, Self
from zoneinfo import available_timezones

from nilmtk_plus.errors import InputError, suggest

zones = cache(available_timezones)


def _option(help: str, metavar: str | None = None, choices: tuple[str, ...] = ()) -> Any:
    metadata = {"help": help, "metavar": metavar or "|".join(choices) or None, "choices": choices}
    return field(default=None, metadata=metadata)


@dataclass(frozen=True)
class ReadOptions:
    """None means that the file has to tell."""

    timezone: str | None = _option("The home's time zone, such as Europe/London.", "TZ")
    mains: list[str] | None = _option(  # noqa: RUF009
        "The whole-house column. Repeat it to add several; -COLUMN subtracts.", "COLUMN"
    )
    unit: str | None = _option(
        "The unit of columns that state none.", choices=("W", "kW", "Wh", "kWh")
    )
    date_order: str | None = _option(
        "The order of day, month and year.", choices=("dmy", "mdy", "ymd")
    )
    decimal: str | None = _option("The decimal mark.", choices=("point", "comma"))
    energy: str | None = _option(
        "Whether Wh and kWh are each interval's own, or a running total.",
        choices=("interval", "register"),
    )
    stamps: str | None = _option(
        "Which end of its interval a time stamp marks.", choices=("start", "end")
    )
    silence: str | None = _option(
        "Whether time without rows is a gap, or the last value holds (rows only on change).",
        choices=("gap", "hold"),
    )
    period: float | None = _option("Average the readings to this step.", "SECONDS")
    time: str | None = _option("The column of time stamps.", "COLUMN")
    rename: list[str] | None = _option(  # noqa: RUF009
        "Name an appliance's column, such as Appliance1=fridge. Repeatable.", "COLUMN=NAME"
    )
    building: int | None = _option("The building to read from a data set of several.", "NUMBER")

    @classmethod
    def check(cls, given: Mapping[str, Any]) -> Self:
        """The options from a user's keys and values, in any letter case."""
        choices = {option.name: option.metadata["choices"] for option in fields(cls)}
        given = {str(key).lower().replace("-", "_"): value for key, value in given.items()}
        for key in given:
            if key not in choices:
                raise InputError(f"Unknown option '{key}'. {suggest(key, choices)}")
        stated = {key: value for key, value in given.items() if value not in (None, [], ())}
        return cls(**{key: _checked(key, value, choices[key]) for key, value in stated.items()})


def _checked(key: str, value: Any, choices: tuple[str, ...]) -> Any:
    if key in ("period", "building"):
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < inf:
            raise InputError(f"The {key} must be a number above zero, not {value!r}.")
        return value
    if key in ("mains", "rename"):
        if isinstance(value, Mapping):
            return [f"{column}={name}" for column, name in value.items()]
        return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
    if key == "time":
        return str(value)
    if key == "timezone":
        return zone_name(value)
    known = {name.lower(): name for name in choices}
    if (text := str(value).lower()) not in known:
        choice = key.replace("_", " ")
        raise InputError(f"Unknown {choice} '{value}'. Choose from: {', '.join(choices)}.")
    return known[text]


def zone_name(given: object) -> str:
    """The time zone that `given` spells, in any letter case."""
    known = {name.lower(): name for name in sorted(zones())}
    if (text := str(given).lower()) in known:
        return known[text]
    cities = [zone for name, zone in known.items() if name.endswith(f"/{text}")]
    remedy = suggest(cities[0] if cities else given, known.values())
    if not remedy.startswith("Did"):
        remedy = "Give a name such as Europe/London or UTC."
    raise InputError(f"Unknown timezone '{given}'. {remedy}")
