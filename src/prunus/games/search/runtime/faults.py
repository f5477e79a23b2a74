"""Turning a worker's fault into the error that the user should see."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from prunus.compiler.introspection import is_plain
from prunus.games.core import abi
from prunus.games.core.abi import Stop
from prunus.games.core.errors import AlgorithmError, LimitError, RulesError
from prunus.games.core.game import Game, after
from prunus.games.core.limits import MAX_MOVES
from prunus.games.evaluation.weights import Evaluator
from prunus.games.search.runtime.interpreted import Callbacks
from prunus.games.search.runtime.rules import InterpretedRules
from prunus.games.search.runtime.worker import Rules, Worker


def replay(rules: Rules, game: Game, path: Iterable[tuple[int, int]]) -> list[Any]:
    """Return the moves that a kernel's indices stand for.

    It copies at each ply as the search does, since copying can change the order of a set.
    """
    position = game.copy()
    moves: list[Any] = []
    for source, index in path:
        if moves:
            position = after(position, moves[-1])
        choices = rules.moves(position, source)
        if index >= len(choices):
            raise RulesError("the rules gave other moves when a line was replayed; see CHANCE")
        moves.append(choices[index][0] if source == abi.EVENTS else choices[index])
    return moves


def rules_error(
    worker: Worker, game: Game, weights: Evaluator, start: Game, earlier: list[Any]
) -> BaseException | None:
    """Return the error behind a fault, or `None` if the rules are sound but need interpreting.

    The `earlier` moves led from `start` to `game`, the worker's root.
    """
    moves, error = replay(worker.rules, game, worker.path(worker.shared.fault_ply)), _raised(worker)
    if error is None and worker.shared.fault == Stop.HOOK_FAILED:
        error = _reenact(worker, game, weights, moves)
    if error is None:
        error = _breach(worker, weights)
    if error is not None:
        error.add_note(whereabouts(start, earlier + moves))
    return error


def whereabouts(game: Game, moves: list[Any]) -> str:
    if not moves:
        return "in the starting position"
    position, names = game.copy(), []
    with contextlib.suppress(Exception):  # The last move may be the one that raises.
        for move in takewhile(is_plain, moves):
            names.append(position.notation(move))
            position.play(move)
    plain = names == list(map(repr, moves)) or len(names) < len(moves)
    return f"after the moves {moves}" + ("" if plain else f", written {' '.join(names)}")


def _raised(worker: Worker) -> BaseException | None:
    return next((kept.error for kept in worker.kept_alive if isinstance(kept, Callbacks)), None)


def _reenact(
    failed: Worker, game: Game, weights: Evaluator, moves: list[Any]
) -> BaseException | None:
    """Do the same in Python, which raises the real exception with its traceback."""
    position = game
    try:
        for source, index in failed.path(len(moves)):
            position = position.copy()
            position.outcome()
            move = failed.rules.moves(position, source)[index]
            position = after(position, move[0] if source == abi.EVENTS else move)
    except Exception as raised:
        return raised
    worker, original = Worker.acquire(InterpretedRules(), position, weights), failed.shared
    shared, last = worker.shared, failed.frames[len(moves)]
    shared.use_bounds, shared.width = original.use_bounds, original.width
    worker.root.source, worker.root.random = last.source, last.random
    hooks = [shared.inspect]
    if original.failed_hook == original.own_estimate:
        hooks.append(worker.shared.own_estimate)
    elif original.failed_hook in (original.estimate, original.observe):
        hooks.append(shared.estimate)
    elif original.failed_hook not in (original.advance, original.inspect):
        hooks.append(shared.lists[last.source])
        if original.failed_hook == original.prioritise:
            hooks.append(shared.prioritise)
    for hook in hooks:
        if not worker.call(hook, 0, 0, abi.KEYED | abi.OBSERVED if hook == shared.inspect else 0):
            break
    error = _raised(worker)
    worker.release()
    return error


def _breach(worker: Worker, weights: Evaluator) -> Exception | None:
    frame = worker.frames[worker.shared.fault_ply]
    method = f"{abi.SOURCES[frame.source]}()"
    if frame.source == abi.QUIET:
        method = f"noisy_moves() and {method}"
    match worker.shared.fault:
        case Stop.NO_MOVES:
            return RulesError(
                f"{method} gave nothing, but outcome() is None: "
                "end the game there, or offer a move that passes"
            )
        case Stop.TOO_MANY_MOVES if frame.count > MAX_MOVES:
            return LimitError(f"{method} gave more than the limit of {MAX_MOVES} moves")
        case Stop.TOO_MANY_MOVES:
            return LimitError("the moves along one line are past the limit of 64 MiB")
        case Stop.BAD_PROBABILITIES:
            chances = [
                abi.Move.from_address(frame.moves + index * worker.shared.move_size).weight
                for index in range(frame.count)
            ]
            return RulesError(
                "the probabilities of chances() must sum to 1, with none negative, "
                f"but their sum is {sum(chances):.9g} and the least is {min(chances):.9g}"
            )
        case Stop.BAD_BOUNDS:
            return RulesError(
                f"bounds() gave a least payoff of {frame.least}, a greatest of {frame.most}"
            )
        case Stop.WRONG_WIDTH:
            return RulesError(
                "outcome() and evaluate() must always give a number, "
                "or always a tuple with one for each of `players`"
            )
        case Stop.PAYOFF_TOO_FINE:
            return LimitError(
                "a payoff is outside the limits, 1e-150 to 1e150 in size; set margin = True"
            )
        case Stop.BAD_PAYOFF:
            weighted = "the weighted sum of features()" if weights else "evaluate()"
            return RulesError(f"{'outcome()' if frame.finished else weighted} gave NaN")
        case Stop.MOVES_DIFFER:
            return RulesError(
                f"{method} gave other moves than before in a position that looks the same to the "
                "mover: put all that the moves depend on into observation(), and luck into CHANCE"
            )
        case Stop.FORGETS:
            return AlgorithmError(
                f"cfr needs players who forget nothing, but player {frame.player} can get to the "
                "same observation() by different moves of their own, or having seen different "
                "things: add the history to it"
            )
        case Stop.NOT_ZERO_SUM:
            return AlgorithmError(
                "cfr needs finite payoffs whose sum is the same in every ending; "
                "best_move plays other games by mcts"
            )
        case Stop.BAD_PRIORITY:
            return RulesError("move_priority() gave NaN")
        case Stop.BAD_AVERAGE:
            return RulesError("infinite payoffs or estimates of both signs average to NaN")
    return None
