"""The answer of a search."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from prunus.drawing.subject import Drawable
from prunus.games.core.game import Display, Game, Move, Payoff, copy_with
from prunus.games.core.reflection.parts import is_constant


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """What simulations or samples have shown of one move.

    The interval is for their mean, which more of them would come to if they went on alike. It says
    how much of `value` may be luck. It does not bound the value with best play, unless `settled`.

    Attributes:
        move: One of the position's moves.
        visits: The simulations that began with it, with those that a `Searcher` kept from earlier
            moves; or the positions in which `"sampling"` tried it.
        value: Their mean, for player 0 or as a tuple, like a `Result`'s.
        low: The lower end of a 95% interval around `value`. It has some width even if every
            simulation ended alike, and a move with no visits has the whole range of the payoffs.
        high: The upper end.
        settled: Whether the search has seen how the game ends after this move. The value with best
            play is then certain to lie from `low` to `high`. They differ only where it is known
            who wins, but not by how much.
    """

    move: Move
    visits: int
    value: Payoff
    low: Payoff
    high: Payoff
    settled: bool = False


@dataclass(frozen=True, kw_only=True)
class Result(Drawable):
    """The answer of a search: a move, its value, and how sure that is.

    In a notebook, a result shows as the board with its move marked.

    Attributes:
        move: The best move found, or `None` at a finished or chance position.
        value: Player 0's value in the game's payoff units, or a tuple where payoffs are tuples.
            After a paranoid search it is the one number that the player to move can be sure of.
        proven: Whether `value` is the exact game value, and `move` attains it.
        line: The expected play from `move` on, known as the principal variation. It stops at
            chance, and may stop short of the end.
        depth: The plies searched in full, or nominally in a selective search. After a search to
            the end it is the longest line looked at, and after MCTS the depth of the tree.
        nodes: How many times the game's `play` ran.
        seconds: The time taken, without compilation.
        compiled: Whether the rules ran as machine code.
        ends_in: The plies to the end, where `best_move` has seen a win or a loss and not just
            estimated. Otherwise it is `None`.
        alternatives: A result for each of the next best moves, best first, if more than one
            line was asked for.
        interrupted: Whether Ctrl-C or `Searcher.stop` ended the search.
        algorithm: What found the answer: `"alpha-beta"`, which includes its forms for chance
            and for tuples, `"mcts"`, `"sampling"`, `"advice"`, `"cfr"`, or a textbook search.
        samples: The simulations of `"mcts"`, or the positions that `"sampling"` drew.
        exploitability: That of the equilibrium after `"cfr"`, and otherwise `None`. The exact
            value is within twice this of `value`.
        candidates: After `"mcts"` or `"sampling"`, the visits, value and uncertainty of each move
            that was considered. The first is for `move`, and the more promising follow first.
    """

    move: Move | None
    value: Payoff
    proven: bool
    line: tuple[Move, ...]
    depth: int
    nodes: int
    seconds: float
    compiled: bool
    ends_in: int | None = None
    alternatives: tuple[Result, ...] = ()
    interrupted: bool = False
    algorithm: str = "alpha-beta"
    samples: int = 0
    exploitability: float | None = None
    candidates: tuple[Candidate, ...] = field(default_factory=tuple, repr=False)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            """Work out a field that was `deferred`."""
            if (work_out := vars(self).get("_later", {}).get(name)) is None:
                raise AttributeError(
                    f"'Result' object has no attribute {name!r}", name=name, obj=self
                )
            return vars(self).setdefault(name, work_out())

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}


_DEFAULTS = {each.name: each.default for each in fields(Result) if each.default is not MISSING}


def deferred(
    later: dict[str, Callable[[], Any]], prepare: Callable[[], None] | None, **known: Any
) -> Result:
    """A result that works some fields out when they are first read, as most never are.

    `prepare` is the part of that which needs the caller's game and rules as they are now.
    """
    result = object.__new__(Result)
    known["_later"], known["_prepare"] = later, prepare
    vars(result).update(_DEFAULTS | known)
    return result


def amended(result: Result, **changes: Any) -> Result:
    """As `dataclasses.replace`, but what was deferred stays so."""
    twin = object.__new__(Result)
    vars(twin).update(vars(result), **changes)
    return twin


def completed(result: Result) -> Result:
    """Make a result safe to hand to the caller, who may then change the game or its rules."""
    if prepare := vars(result).pop("_prepare", None):
        prepare()
    for other in result.alternatives:
        completed(other)
    return result


def tidy(value: Payoff) -> Payoff:
    """Show a whole number as an int."""
    if isinstance(value, tuple):
        return tuple(tidy(part) for part in value)  # type: ignore[misc]
    return int(value) if abs(value) < 2**63 and value == int(value) else value


def displayable(result: Result, game: Game, twin: Game, *, paranoid: bool = False) -> Result:
    """Let a notebook show the result on a `twin` of the position, which the caller may change."""
    moves, is_plain = None, vars(result).get("_prepare", True) is None
    completed(result)
    if not (is_plain or is_constant(result.line)):
        twin, moves = copy_with(game, (result.line, [each.move for each in result.candidates]))
    return result._drawn_by(partial(_html_of, twin, moves, paranoid))


def _html_of(game: Game, moves: Any, paranoid: bool, result: Result) -> str:
    """`moves` stand in for the line and the candidates, where those hold the caller's objects."""
    if moves is not None:
        line, pairs = moves[0], zip(result.candidates, moves[1], strict=True)
        candidates = tuple(replace(each, move=move) for each, move in pairs)
        result = replace(result, move=line[0] if line else None, line=line, candidates=candidates)
    return Display.result(result, game, paranoid)
