"""The arguments and options that the game commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

GameName = Annotated[
    str,
    Argument(metavar="GAME", help="A bundled game, such as connect4, or file.py[:Class]."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="An argument for the game's class. May be repeated."),
]
Position = Annotated[
    str | None,
    Option(metavar="TEXT", help="Where to start: the moves played, or the game's own form."),
]
Positions = Annotated[
    Path | None,
    Option(metavar="FILE", help="A file with one position a line, or - for standard input."),
]
Seconds = Annotated[float | None, Option(metavar="S", help="Stop a search after this long.")]
Depth = Annotated[int | None, Option(metavar="N", help="Search this many plies deep.")]
Nodes = Annotated[int | None, Option(metavar="N", help="Stop a search after this many positions.")]
Threads = Annotated[int, Option(metavar="N", help="Threads to search with.")]
Memory = Annotated[int, Option(metavar="MIB", help="The size of the transposition table.")]
Seed = Annotated[int | None, Option(metavar="N", help="Seed the choice among equal moves.")]
Paranoid = Annotated[
    bool,
    Option("--paranoid", help="With tuple payoffs, assume that all others oppose the mover."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object for each position.")]
