"""The `prunus` command.

To keep `--help` quick, the modules that declare commands import nothing heavy until one runs.
"""

from collections.abc import Sequence

from prunus.cli.app import app

__all__ = ["main"]


def main(args: Sequence[str] | None = None) -> None:
    """Run the command, and exit with its status."""
    app(args, prog_name="prunus")
