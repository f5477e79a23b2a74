"""A small outside program for the tests of matches: `mock_engine.py MANNER LOG`.

It speaks UCI, where it moves a knight to and fro, and GTP, where it passes, unless MANNER says
otherwise. Its process number and all that it hears go to LOG.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

manner, log = sys.argv[1], Path(sys.argv[2])
is_first_run = not log.exists()


def note(text):
    with log.open("a") as stream:
        print(text, file=stream)


def say(text):
    print(text, flush=True)


def misbehave():
    if manner == "crash" or (manner == "crash-once" and is_first_run):
        sys.exit("out of cheese")
    if manner == "hang":
        helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(200)"])
        note(f"pid {helper.pid}")
        note("hanging")
        time.sleep(200)
    while manner == "babble":
        say("info string " + "x" * 100)


def knight_move(plies):
    if manner == "illegal":
        return "e2e5}\x1b"
    return ["g1f3", "g8f6", "f3g1", "f6g8"][plies % 4]


note(f"pid {os.getpid()}")
if manner == "stillborn":
    sys.exit("no licence")
plies = 0
for line in sys.stdin:
    note(line.strip())
    match line.split():
        case _ if manner == "mute":
            pass
        case ["quit"]:
            break
        case ["uci"]:
            sys.stdout.buffer.write(b"Mock \xff\r\n\r\n")
            say("option name UCI_Elo type spin default 1500 min 1000 max 3000")
            say("option name UCI_LimitStrength type check default false")
            say("option name Book File type string default <empty>")
            say("uciok")
        case ["isready"]:
            say("readyok")
        case ["position", *words]:
            plies = len(words[2:])
        case ["go", *_]:
            misbehave()
            say(f"info depth 1\nbestmove {knight_move(plies)} ponder a2a3")
        case ["setoption" | "ucinewgame", *_]:
            pass
        case ["genmove", _]:
            misbehave()
            say({"resign": "= resign\n", "illegal": "= z9\n"}.get(manner, "= PASS\n"))
        case ["play", _, move] if manner == "refuse" or move == "pass":
            say("? illegal move\n")
        case ["boardsize", size] if size != "4":
            say("? unacceptable size\n")
        case _:
            say("=\n")
