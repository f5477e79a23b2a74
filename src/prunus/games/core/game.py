"""The contract between a game's rules and every search."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, ClassVar, Final, Self

from prunus.compiler.introspection import attributes, is_plain
from prunus.games.core.errors import LimitError, RulesError
from prunus.games.core.limits import MAX_LISTED
from prunus.games.core.options import Algorithm
from prunus.games.core.position import default_picture, describe
from prunus.games.core.reflection.copying import carry_over, clone

CHANCE: Final = -1
"""The value of `player` when dice, a shuffle or the like decide what happens next."""

Move = Any
Payoff = float | tuple[float, ...]


class Display:
    """How a notebook draws. Boards lie above this package, so `prunus.games` fills these in."""

    position: ClassVar[Callable[[Game], str]]
    """Gives a position as SVG."""
    result: ClassVar[Callable[[Any, Game, bool], str]]
    """Gives HTML for a `Result`, from that, its position and whether the search was paranoid."""


class Game:
    """The base class of a game's rules. An instance is a position.

    A subclass sets `player` and writes `moves`, `play` and `outcome`. Every value speaks for
    player 0, and turns need not alternate. The rules may not draw random numbers: dice and
    shuffles are positions whose `player` is `CHANCE`.

    ```python
    class Nim(Game):
        def __init__(self):
            self.stones, self.player = 10, 0

        def moves(self):
            return range(1, min(self.stones, 3) + 1)

        def play(self, move):
            self.stones -= move
            self.player = 1 - self.player

        def outcome(self):
            if self.stones == 0:
                return 1 if self.player == 1 else -1
    ```

    The hooks below are optional methods. `Game` does not define them, and a search uses those
    that it finds on the subclass.

    **Chance and hidden information**

    - `chances()` gives the `(event, probability)` pairs of a position whose `player` is
      `CHANCE`. The probabilities must sum to 1, and `play` takes an event as it takes a move.
    - `observation(player)` returns all that the player knows, as an int or a tuple. With this
      hook, everything else is hidden. The mover's legal moves must follow from it.
    - `resample(player, random)` changes `self` into a random position in which that player has
      the same observation. `random` is a `random.Random`. `best_move` needs this hook to play a
      game with hidden information.

    **Evaluation**

    - `evaluate()` returns an estimate of an unfinished position, or a tuple of them where
      payoffs are tuples. Without it, and without weights, the estimate is 0.
    - `features()` gives a fixed number of numbers. Their sum, weighted by `weights`, stands in
      for `evaluate()`, and `learn` can find the weights.
    - `sparse_features()` gives `(index, amount)` pairs that add up to `features()`, which it
      needs. It is quicker where most features are 0.
    - `inputs()` returns what a learned network is to see in place of the position's attributes:
      numbers and text, in any containers.
    - `viewpoint()` returns 0 or 1, if the inputs describe the position as that player sees it.
      In a game with no `inputs()` it says so of the features, which are then for a network.
    - `bounds()` returns the least and the greatest payoff that are still possible. In a game
      with `sufficient_moves` and no chance, they need hold only with best play.

    **Move ordering and pruning**

    - `move_priority(move)` returns a number. Moves with higher ones are searched first.
    - `sufficient_moves()` gives some of the legal moves, always with a best one among them. The
      others are not searched, and proofs take this on trust.
    - `noisy_moves()` gives the moves, such as captures, that quiescence search follows beyond
      the nominal depth.
    - `quiet_moves()` gives the legal moves that `noisy_moves()` leaves out. They are listed only
      if no noisy move causes a cutoff.
    - `null_moves()` gives a move that `play` takes as passing the turn, for null-move pruning.
      It gives nothing where a pass might be better than every real move.
    - `in_check()` returns whether the mover must answer a threat or a capture, so that the
      estimate means nothing yet. Nothing is pruned in such a position.

    **Transpositions and draws**

    - `key()` returns an int, or a tuple of ints, that stands for the position in the
      transposition table. Positions with the same key and the same player to move must have the
      same value. Without it, the key is every attribute that changes.
    - `plies_to_draw()` returns the plies until a count of moves, such as the fifty-move rule,
      ends the game with the `repetition` payoff, unless a move starts the count again. With it,
      `key()` may leave the count out.

    **Other ways to choose a move**

    - `playout_move(luck)` returns a legal move for a Monte Carlo playout. `luck` is a random int
      below 2**62, new at each call. Without it, playouts draw their moves evenly.
    - `advise(random)` yields ever better `(move, value)` pairs, for a game that has a policy of
      its own. `best_move` takes the last that comes in time. It is never compiled.

    **Text**

    - `read_move(text)` returns the move that a text names, where `notation` is not the only
      spelling. It raises `ValueError` if there is none.
    - `readable(move)` returns a move as text for people, where `notation` is hard to read.
    - `setup_text()` returns the text that `setup` turns into this position, such as a FEN.

    Attributes:
        player: Who moves: 0, 1, ... or `CHANCE`. It may be an attribute or a property.
        players: How many play, up to 16. `outcome` and `evaluate` may return a tuple with a
            number for each.
        margin: Whether estimates are on the payoffs' scale. If not, a win outranks any estimate.
        repetition: The payoff when a position recurs. With `None`, play goes on. A game whose
            `outcome` waits for further repetitions counts them in an attribute `recurrences`.
        weights: The default weights of `features()`, or any learned `Weights`.
        named_weights: Other weights, by the names that `weights=` and `--weights` take.
        swing: About how far a quiet move changes the estimate. With it, `best_move` searches
            selectively: it reduces late moves and prunes futile ones.
        algorithm: What `best_move` uses unless it is told otherwise: a name, or an `MCTS`. With
            `None` it decides by the hooks.
        perft_past_outcome: Whether `perft` goes by `moves()` alone, as published counts that
            ignore the rules for draws do.
        compiles: With `False` the rules run interpreted, and there is no warning of that.
        safety_checks: Whether compiled rules check indices and overflow. Without the checks, a
            mistake in the rules can give a wrong answer or crash Python.
    """

    player: int
    players: int = 2
    margin: bool = False
    repetition: Payoff | None = None
    weights: Sequence[float] | None = None
    named_weights: ClassVar[Mapping[str, Sequence[float]]] = {}
    swing: float | None = None
    algorithm: Algorithm = None
    perft_past_outcome: bool = False
    compiles: bool = True
    safety_checks: bool = True

    def moves(self) -> Iterable[Move]:
        """Yield or return the legal moves. Every game must write this method.

        It is called only in an unfinished position with a player to move, and must not change it.

        Returns:
            At least one move, in the same order every time or from a set. A move may be any value.
        """
        raise NotImplementedError(f"{type(self).__name__} has no moves() method")

    def play(self, move: Move) -> None:
        """Change the position by one move or chance event. Every game must write this method.

        It must also set `player` to who moves next. A search plays on copies, so there is no undo
        to write.

        Args:
            move: One of `moves()`, or one of the events of `chances()`.
        """
        raise NotImplementedError(f"{type(self).__name__} has no play() method")

    def outcome(self) -> Payoff | None:
        """Say whether the game is over, and what it pays. Every game must write this method.

        Returns:
            `None` while the game goes on. At the end, player 0's payoff, or a tuple with a payoff
            for each player.
        """
        raise NotImplementedError(f"{type(self).__name__} has no outcome() method")

    def copy(self) -> Self:
        """Copy the position. The default keeps the sharing among its parts, and suits most games.

        Returns:
            A position that shares nothing changeable with this one.

        Raises:
            RulesError: An attribute, such as a generator or an open file, cannot be copied.
        """
        return clone(self)

    def notation(self, move: Move) -> str:
        """Write a move as people type it. The default joins the parts of a tuple with commas.

        Args:
            move: A move or chance event of this position.

        Returns:
            Text with no blanks, which differs from that of every other move here.
        """
        if isinstance(move, tuple | list):
            return ",".join(Game.notation(self, part) for part in move)
        name = getattr(move, "name", None)
        text = name if isinstance(name, str) else str(move)
        if text == object.__repr__(move):  # only an address
            parts = [v if is_plain(v) else describe(v) for v in attributes(move).values()]
            return f"{type(move).__name__}({Game.notation(self, parts)})"
        return "".join(text.split())

    def picture(self) -> str:
        """Draw the position for a terminal.

        A game with hidden information may take an optional `player`, and draw only what they see.

        Returns:
            By default the class's own `__str__`, or else a listing of the attributes.
        """
        return default_picture(self)

    def _repr_svg_(self) -> str:
        return Display.position(self)

    def setup(self, text: str) -> None:
        """Go from the starting position to the one that a text describes.

        Args:
            text: By default, the moves played, in their notation and with blanks between. A game
                may read a form of its own, such as a FEN.

        Raises:
            ValueError: The text describes no legal position.
        """
        for number, word in enumerate(text.split(), 1):
            try:
                move = parse_move(self, word)
            except ValueError as error:
                raise ValueError(f"move {number}: {error}") from None
            self.play(move)


def defines(game: Game, hook: str) -> bool:
    """Whether the game's class has an optional method. Data of the same name does not count."""
    return callable(getattr(type(game), hook, None))


def each_move(game: Any) -> Iterable[Move]:
    """What `legal_moves` lists, for a caller who may not need them all."""
    if game.outcome() is not None:
        return ()
    return (event for event, _ in game.chances()) if game.player == CHANCE else game.moves()


def legal_moves(game: Game) -> list[Move]:
    """List what may be played in a position.

    Args:
        game: The position.

    Returns:
        The moves, or the events at a chance position, or an empty list if the game is over.

    Raises:
        LimitError: There are more than 2,097,152 of them.
    """
    if len(listed := list(islice(each_move(game), MAX_LISTED + 1))) > MAX_LISTED:
        raise LimitError(f"the position has more than {MAX_LISTED:,} moves, too many to list")
    return listed


def after(game: Game, move: Move) -> Game:
    """Return the position after a move, leaving `game` as it is."""
    child, move = copy_with(game, move)
    play_in_place(child, move)
    return child


def copy_with(game: Game, move: Move) -> tuple[Game, Move]:
    """Return a copy, and a move or a tuple of moves with the copy's pieces for the position's."""
    if is_plain(move) or type(game).copy is not Game.copy:
        return game.copy(), move
    memo: dict[int, Any] = {}
    return clone(game, memo), carry_over(move, memo)


def play_in_place(game: Game, move: Move) -> None:
    returned = game.play(move)  # type: ignore[func-returns-value]
    if isinstance(returned, Game) and returned is not game:
        raise RulesError("play() returned a new position, but it must change self")


def parse_move(game: Game, text: str) -> Move:
    """Read a move that is written in a game's notation.

    If nothing matches exactly, case, commas and brackets are ignored. A game with a
    `read_move` hook does the reading itself.

    Args:
        game: The position in which the move is to be played.
        text: The move or chance event, as text.

    Returns:
        The legal move that the text names.

    Raises:
        ValueError: The text names no legal move, or more than one.
    """
    if defines(game, "read_move"):
        return game.read_move(text)  # type: ignore[attr-defined]
    moves = legal_moves(game)
    if not moves:
        raise ValueError(f"{text!r} cannot be played: the game is over")
    names = [game.notation(move) for move in moves]
    for spelling in (str.strip, _loosely):
        matches = [i for i, name in enumerate(names) if spelling(name) == spelling(text)]
        if matches and all(moves[i] == moves[matches[0]] for i in matches[1:]):
            return moves[matches[0]]
        if matches:
            raise ValueError(f"{text!r} names more than one move")
    choices = " ".join(names[:20]) + (" ..." if len(names) > 20 else "")
    raise ValueError(f"{text!r} is not legal here; the choices are {choices}")


def _loosely(text: str) -> list[str]:
    """People type `(0, 2)` and `0 2` for `0,2`."""
    return re.findall(r"[^\s,()\[\]]+", text.casefold())
