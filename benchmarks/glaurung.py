"""`prunus uci` with its learned weights against other engines: 5 s + 0.05 s, one thread each."""

import os

from benchmarks.stockfish import match

OPPONENTS = {
    "glaurung": ("uci:glaurung,Threads=1,OwnBook=false", 200, 0.4),
    "toga2": ("uci:toga2,OwnBook=false", 24, None),
    "ethereal": ("uci:ethereal-chess,Threads=1", 200, 0.35),
}


def run():
    for name in os.environ.get("OPPONENTS", " ".join(OPPONENTS)).split():
        match(name, *OPPONENTS[name])
