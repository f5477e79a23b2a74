"""Reading commands from the first moment, while the engine loads on another thread."""

from __future__ import annotations

import gc
import queue
import threading
from collections.abc import Iterable
from concurrent.futures import Future

from prunus import __version__
from prunus.cli.uci.lines import Command, Voice, read_command
from prunus.cli.uci.options import DECLARATIONS


def serve(lines: Iterable[str], voice: Voice) -> bool:
    """Obey the lines until `quit` or their end. Return false if the engine is still loading."""
    commands: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
    done: Future[None] = Future()
    loaded, owes_answer = threading.Event(), False
    threading.Thread(target=_work, args=(commands, voice, loaded, done), daemon=True).start()
    for command in filter(None, map(read_command, lines)):
        if command.name == "uci":
            voice.say(f"id name Prunus {__version__}", "id author the Prunus authors")
            voice.say(*DECLARATIONS, "uciok")
        owes_answer |= command.name in ("isready", "go")
        commands.put(command)
        if command.name == "quit":
            break
    commands.put(None)
    if not (owes_answer or loaded.is_set()):
        return False  # A GUI that only wanted the options does not wait for the compiler.
    done.result()
    return True


def _work(
    commands: queue.SimpleQueue[Command | None],
    voice: Voice,
    loaded: threading.Event,
    done: Future[None],
) -> None:
    try:
        from prunus.cli.uci.engine import Engine

        with Engine(voice) as engine:
            gc.freeze()  # Or a collection would go through the compiler's objects on the clock.
            loaded.set()
            while command := commands.get():
                engine.obey(command)
    except BaseException as error:
        loaded.set()
        voice.complain(error)
        done.set_exception(error)
    else:
        done.set_result(None)
