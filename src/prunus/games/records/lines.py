"""One position a line: EPD, OBF, or whatever the game's `setup` reads."""

from __future__ import annotations

import re

from prunus.games.game import Game, Move, parse_move
from prunus.games.records.record import Expected, Record

_EPD = re.compile(
    r"""(?P<fields>
            (?:[^\s/]+/){7}[^\s/]+ \s+ [wb]
            (?: \s+ [^\s;]+ \s+ [^\s;]+ | (?=\s*;) )  # castling and en passant
        )
        (?P<counters>(?:\s+[0-9]+){0,2})
        (?P<operations> \s*;.* | \s+(?:bm|am|dm|id|D[0-9]+)\s.* | \s+[A-Za-z]\w+\b.*;.* )""",
    re.VERBOSE,
)
_OPERATION = re.compile(r'([^\s;"]+)((?:"[^"]*"?|[^;"])*)')
_OBF = re.compile(r"([-.*XOxo\s]{17,});(.*)")
_OBF_SCORE = re.compile(r"([^\s;:]+)\s*:\s*([^\s;]*)")


def read(line: int, text: str, game: Game) -> Record:
    text = text.strip()
    if epd := _EPD.fullmatch(text):
        return _read_epd(line, epd, game)
    if obf := _OBF.fullmatch(text):
        return _read_obf(line, obf, game)
    game.setup(text)
    return Record(line=line, start=game, text=text)


def _read_epd(line: int, parts: re.Match[str], game: Game) -> Record:
    operations = _OPERATION.findall(parts["operations"])
    tags = {opcode: operands.strip().strip('"') for opcode, operands in operations}
    counters = parts["counters"].split()
    if not counters and ("hmvc" in tags or "fmvn" in tags):
        counters = [tags.get("hmvc", "0"), tags.get("fmvn", "1")]
    text = " ".join(parts["fields"].split() + counters)
    game.setup(text)
    return Record(line=line, start=game, text=text, tags=tags, expected=_expected(tags, game))


def _expected(tags: dict[str, str], game: Game) -> Expected:
    best, mate = tags.get("bm", ""), tags.get("dm")
    if best.startswith("#"):
        best, mate = "", best[1:]
    depths = (opcode for opcode in tags if re.fullmatch(r"D[0-9]{1,3}", opcode))
    return Expected(
        best=_moves(game, "bm", best),
        avoid=_moves(game, "am", tags.get("am", "")),
        mate=None if mate is None else _integer("the length of the mate", mate),
        perft={int(depth[1:]): _integer(depth, tags[depth]) for depth in depths},
    )


def _moves(game: Game, opcode: str, operands: str) -> tuple[Move, ...]:
    try:
        return tuple(parse_move(game, word) for word in operands.replace(",", " ").split())
    except ValueError as error:
        raise ValueError(f"{opcode}: {error}") from None


def _integer(name: str, text: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,30}", text):
        raise ValueError(f"{name} must be a whole number, not {text!r}")
    return int(text)


def _read_obf(line: int, parts: re.Match[str], game: Game) -> Record:
    text = parts[1].strip()
    game.setup(text)
    scores = [
        (parse_move(game, word), _integer(f"the score of {word}", score))
        for word, score in _OBF_SCORE.findall(re.split("[%#]", parts[2])[0])
    ]
    if not scores:
        return Record(line=line, start=game, text=text)
    top = max(score for _, score in scores)
    best = tuple(move for move, score in scores if score == top)
    expected = Expected(best=best, value=top if game.player == 0 else -top)
    return Record(line=line, start=game, text=text, expected=expected)
