"""The `prunus` command.

To keep `--help` quick, the modules that declare commands import nothing heavy until one runs.
"""

import atexit
import gc
from collections.abc import Sequence

__all__ = ["main"]

_YOUNG_OBJECTS = 50_000


def main(args: Sequence[str] | None = None) -> None:
    """Run the command, and exit with its status."""
    if args is None:  # The process is ours. Imports make no garbage, so collecting only slows them.
        gc.set_threshold(_YOUNG_OBJECTS)
        atexit.register(gc.freeze)
    from prunus.ui.cli.app import app  # `fzn-prunus` does without Typer.

    app(args, prog_name="prunus")
