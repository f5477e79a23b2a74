"""Each parser that this project wrote, with samples. Bad input must end in a `ValueError`."""

import hashlib
import json
import re
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from prunus.csp.formats import read, read_all
from prunus.csp.problems import cryptarithm
from prunus.games import Equilibrium, Strategy, Weights, legal_moves
from prunus.games.match.journal import Provenance, open_journal
from prunus.games.records import BadRecord, read_records
from prunus.games.rules import BUNDLED, Kuhn, Nim
from prunus.games.rules.clue import deduce
from prunus.games.rules.go.rules import PASS
from prunus.games.textbook.tree import read_tree
from prunus.ui.cli.gtp import Conversation
from prunus.ui.cli.uci.engine import Positions, read_go
from prunus.ui.errors import message_of

ROOT = Path(__file__).parents[2]
_HERE = Path(__file__).with_name("samples")
_EXAMPLES, _STORED = ROOT / "examples", ROOT / "tests/samples"


def _problem(format, path):
    for _ in read_all(path, format):
        pass


def _records(name, path):
    for record in read_records(path, BUNDLED[name]):
        if isinstance(record, BadRecord):
            assert record.error is None or isinstance(record.error, ValueError), message_of(
                record.error
            )
        else:
            _use(record.end())


def _use(game):
    """A position that was accepted must be one that the rules can take."""
    game.picture()
    for move in legal_moves(game)[:3]:
        game.notation(move)
        game.copy().play(move)


def _position(path):
    name, _, text = _text(path).partition(" ")
    if name in BUNDLED:
        (game := BUNDLED[name]()).setup(text)
        _use(game)


def _weights(path):
    """With its checksum made right, or the reader would stop there."""
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        whole = json.loads(path.read_bytes())
        content = {key: whole[key] for key in whole.keys() - {"format", "version", "sha256"}}
        digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
        path.write_text(json.dumps(whole | {"sha256": digest}))
    Weights.load(path)


def _match(path):
    header = (_STORED / "match-v1.jsonl").read_text().splitlines()[0]
    with open_journal(path, json.loads(header)["settings"], Provenance(Nim(), [])):
        pass


def _gtp(path):
    """Its player only passes, since each new board would otherwise be compiled."""
    player = SimpleNamespace(prepare=lambda game: None, choose=lambda game, clock: PASS)
    list(Conversation(player).answers(_text(path).splitlines()))


def _uci(path):
    position, _, go = _text(path).partition("\n")
    game = Positions().read(position.split())
    read_go(go.split(), game, lambda complaint: None).limits(game.player, 0.01, 0)


def _text(path):
    return path.read_bytes().decode(errors="replace")


def _lines(name):
    return (_HERE / name).read_bytes().splitlines()


def _files(*paths):
    return [path.read_bytes() for path in paths]


_PROBLEMS = {
    "xcsp3": _files(*sorted(_HERE.glob("*.xml"))),
    "flatzinc": _files(_HERE / "model.fzn"),
    "dimacs": _files(_EXAMPLES / "files/wheel.col"),
    "jobshop": _files(_EXAMPLES / "files/workshop.txt"),
    "fjsp": _files(_EXAMPLES / "files/flexible.fjs"),
    "vrplib": _files(_EXAMPLES / "files/deliveries.vrp"),
    "shifts": _files(_EXAMPLES / "files/ward.txt"),
    "psplib": _files(_EXAMPLES / "files/project.mm"),
    "vlsi": _files(_EXAMPLES / "files/chip.txt"),
    "sudoku": [b"1 2 | . .\n3 . | . 2\n----+----\n. 1 | . .\n4 . | . 1\n", b"12..3..2.1..4..1\n"],
    "t1": _files(_HERE / "space.json"),
    "timetable": _files(_HERE / "roster.csv", _HERE / "school.csv"),
}
TARGETS = {name: (partial(_problem, name), samples) for name, samples in _PROBLEMS.items()}
TARGETS |= {
    "detection": (partial(_problem, None), [each[0] for each in _PROBLEMS.values()]),
    "previous": (
        lambda path: read(_EXAMPLES / "timetables/ward.csv", previous=path, fixed="1 Mar"),
        [b"Title\nName,Mon 1 Mar,Tue 2 Mar,Shifts\nAsh,Early,,1\nElm,,Night,1\n\nOn Early,1,0"],
    ),
    "pgn": (partial(_records, "chess"), _files(_HERE / "games.pgn", _HERE / "suite.epd")),
    "pdn": (partial(_records, "checkers"), _files(_HERE / "games.pdn")),
    "obf": (partial(_records, "othello"), [b"-" * 27 + b"OX------XO" + b"-" * 27 + b" X; F5:+0;"]),
    "pbn": (partial(_records, "bridge"), _files(_HERE / "deals.pbn")),
    "position": (_position, _lines("positions.txt")),
    "clue": (lambda path: deduce(_text(path)), _files(_HERE / "notes.txt")),
    "tree": (
        lambda path: read_tree(_text(path)),
        [b"[Chance([1, -2], [1/4, .75]), Branch([inf], player=1)]"],
    ),
    "cryptarithm": (lambda path: cryptarithm(_text(path)), [b"SEND + MORE = MONEY", b"AB*2-C=BA"]),
    "uci": (
        _uci,
        [b"startpos moves e2e4 c7c5\nwtime 900 btime 80 winc 5 movestogo 3 searchmoves g1f3"],
    ),
    "gtp": (_gtp, _files(_HERE / "session.gtp")),
    "weights": (
        _weights,
        _files(
            ROOT / "src/prunus/games/rules/checkers/checkers.weights", _STORED / "noughts-1.weights"
        ),
    ),
    "strategy": (Strategy.load, _files(_STORED / "strategy-v1.json")),
    "equilibrium": (
        lambda path: Equilibrium.load(path).verify(Kuhn()),
        _files(_STORED / "equilibrium-v1.json"),
    ),
    "match": (_match, _files(_STORED / "match-v1.jsonl")),
}


def is_accepted(name, data, path):
    """Anything but a clean refusal is raised."""
    path.write_bytes(data)
    with warnings.catch_warnings(action="ignore"):
        try:
            TARGETS[name][0](path)
        except ValueError:
            return False
    return True


_ODD = [
    b"",
    b"0",
    b"-1",
    b"1e400",
    b"9" * 30,
    b"nan",
    b"[]",
    b"{}",
    b"null",
    b'""',
    b"\xff",
    b"\n",
    b"((((",
    "²".encode(),
]


def mutated(name, dice, data=None):
    """A sample with a few of its words dropped, repeated or replaced."""
    words = re.findall(rb"(?s)[\w.+/=]+|.", data or dice.choice(TARGETS[name][1]))
    for _ in range(dice.randint(1, 3)):
        at = dice.randrange(len(words))
        words[at] = dice.choice([dice.choice(_ODD), dice.choice(words), words[at] * 2])
    return b"".join(words)
