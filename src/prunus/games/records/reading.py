"""Telling a file's format from its content."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from prunus.files.text import Line, is_comment, numbered_lines
from prunus.games.game import Game
from prunus.games.records import deals, lines, movetext, tables, tokens
from prunus.games.records.record import BadRecord, Record

_LINES_THAT_TELL = 200


def read_records(
    path: str | os.PathLike[str], new_game: Callable[[], Game]
) -> Iterator[Record | BadRecord]:
    """Yield a file's positions and games one by one. The path `-` is standard input.

    `new_game()` makes a starting position. A record with an illegal move or an impossible position
    comes as a `BadRecord`, and reading goes on. A file that is not text raises `ValueError`.
    """
    rest = numbered_lines(Path(path))
    head = list(islice(rest, _LINES_THAT_TELL))
    if deals.is_pbn(head):
        yield from deals.read_pbn(chain(head, rest), new_game)
    elif deals.is_list(head):
        yield from deals.read_list(chain(head, rest), new_game)
    elif any(tokens.opens_a_game(text) for _, text in head):
        for score in movetext.split(tokens.tokenize(chain(head, rest))):
            yield movetext.replay(score, new_game())
    else:
        yield from _line_by_line(head, rest, new_game)


def _line_by_line(
    head: list[Line], rest: Iterator[Line], new_game: Callable[[], Game]
) -> Iterator[Record | BadRecord]:
    read, source = _choose_reader(head, rest)
    for number, text in source:
        game = new_game()
        try:
            record: Record | BadRecord = read(number, text, game)
        except Exception as error:
            record = BadRecord(number, str(error), error)
        yield record


def _choose_reader(
    head: list[Line], rest: Iterator[Line]
) -> tuple[Callable[[int, str, Game], Record], Iterator[Line]]:
    for at, (_, text) in enumerate(head):
        if table := tables.headed_by(text):  # What stands above the header is a title.
            return table.read, (line for line in chain(head[at:], rest) if table.has_row(line[1]))
    return lines.read, (line for line in chain(head, rest) if not is_comment(line[1]))
