"""The command line: arguments in, one library call each.

Each public module here holds one `command`, and imports what is slow only inside it.
"""

import gc
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from nilmtk_plus.errors import InputError

app = typer.Typer(
    help="Split a whole-house electricity reading into what each appliance used.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in iter_modules(__path__):
    if not module.name.startswith("_"):
        app.command(module.name.replace("_", "-"))(
            import_module(f"{__name__}.{module.name}").command
        )


def main() -> None:
    # NILMTK and TensorFlow make a great many lasting objects, not worth scanning for cycles again
    # and again as they load, or once more at exit. Older generations must still get their turn,
    # or the networks of a long study would pile up.
    gc.set_threshold(100_000, 1, 1)
    try:
        app(prog_name="nilmtk-plus")
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    finally:
        gc.freeze()
