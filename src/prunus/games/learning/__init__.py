"""Learning an evaluation. Games are played in rounds, and the weights change between them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from prunus.files.saving import PathLike
from prunus.games.core.game import Game
from prunus.games.evaluation.weights import Checkup, Given, Weights

if TYPE_CHECKING:
    from prunus.games.records import Record


def learn(
    game: Game | Callable[[], Game],
    *,
    seconds: float | None = None,
    games: int | None = None,
    seed: int | None = None,
    weights: Given = None,
    hidden: int | None = None,
    method: str = "td",
    depth: int | None = None,
    rate: float = 1.0,
    records: PathLike | Iterable[Record] | None = None,
    threads: int | None = None,
    executor: Any = None,
    checkpoint: PathLike | None = None,
    progress: Callable[[Checkup], object] | None = None,
) -> Weights:
    """Learn an evaluation and a move order for a game, by self-play or from recorded games.

    With no limit it learns for a minute. Ctrl-C returns the weights so far. A run that is limited
    by `games` gives the same weights for the same seed, on any number of workers. It ends with a
    match against the starting player at equal time, which `Weights.verdict` puts into words.

    Args:
        game: The position that the games start from, or a function that makes a random one.
            A class that shuffles in `__init__` and needs no arguments is its own such function.
        seconds: The most time to learn for, with the matches and without compilation.
        games: The most games to play, or to read from `records`.
        seed: The seed of the random choices. By default it is 0.
        weights: What to start from and to measure against. By default it is the game's own.
        hidden: The number of hidden units: 0 for linear weights, or a multiple of 64 up to 1,024.
            By default a game with `features()`, one payoff and no `viewpoint()` gets linear
            weights, and one with other features a network of 64 units. A network on bare rules
            has 128, or 64 if it looks at patterns.
        method: `"td"` for temporal-difference learning, or `"fit"` to go by the
            games' results alone.
        depth: The depth of the search for each move. By default it is chosen to suit the game.
        rate: The learning rate, as a multiple of the usual one.
        records: A file of games, or `Record`s, to fit the weights to in place of self-play.
        threads: How many threads play. By default it is all cores, or one for interpreted rules.
        executor: An executor or a Dask client whose workers play the games.
        checkpoint: A file that is kept up to date during the run and removed at its end. If it
            exists, the run goes on from there. It cannot be used with `records`.
        progress: A function that gets each `Checkup`, about ten times in a run.

    Returns:
        The learned weights, with the history of the run.

    Raises:
        DivergenceError: The error or the weights run away.
        WeightsError: The weights do not suit the game, or the checkpoint is damaged or is from
            another run.
        AlgorithmError: The game has hidden information, and no `resample` or some `records`.
        RulesError: The rules break the `Game` contract, or offer nothing to learn from.
        TimeoutError: No game ends in the first round's share of `seconds`.
        ValueError: An argument is invalid, or the game is over.
    """
    # These bring in clusters, matches and records, which would slow every start of Prunus.
    from prunus.games.learning.run import Request
    from prunus.games.learning.training import SelfPlayRun, SupervisedRun

    request = Request.checked(seconds, games, seed, hidden, method, depth, rate)
    if records is None:
        return SelfPlayRun(game, request, weights, progress).run(threads, executor, checkpoint)
    if checkpoint is not None:
        raise ValueError("fitting to records is quick, and takes no checkpoint")
    return SupervisedRun(game, request, weights, progress).run(records, threads, executor)
