"""Wins in games with cycles: progress, earlier positions and counts of moves."""

import math
import random

import pytest
import random_games as games

from prunus.games import Game, Options, RulesError, Searcher, best_move, check, solve
from prunus.games.core.game import CHANCE, after
from prunus.games.core.position import identity
from prunus.games.rules import Checkers, Chess, Nim
from prunus.games.search.alphabeta.solving import ExactSolver
from prunus.games.textbook import uct


class Maze(games.Loopy):
    """Few endings, so that most wins can be put off for ever."""

    nodes = 24

    def is_over(self):
        return self.node > 0 and self.draw(3, 6) == 0

    def evaluate(self):
        return 0


class MazeWithMargin(Maze):
    margin = True
    repetition = -1


class MazeInTenths(Maze):
    def outcome(self):
        return (self.draw(4, 7) - 3) / 10 if self.is_over() else None


class EndlessMaze(Maze):
    repetition = None

    def outcome(self):
        if self.is_over():
            return 1 if self.draw(4, 2) else -1
        return None


class HintedMaze(games.Hints, MazeWithMargin):
    pass


def attractor(positions, children, endings, player, goal):
    """The plies in which a player forces an ending of `goal` or better, wherever they can."""
    sign = -1 if player else 1
    plies = {name: 0 for name, payoff in endings.items() if sign * payoff >= sign * goal}
    for ply in range(1, len(positions)):
        plies |= {
            name: ply
            for name, reached in children.items()
            if name not in plies and name not in endings
            if (any if positions[name].player == player else all)(c in plies for c in reached)
        }
    return plies


def retrograde(root, past=()):
    """The positions, their values, and the plies in which each that is won can be won."""
    positions, children = games.unfold(root)
    endless = root.repetition or 0
    endings = {name: game.outcome() for name, game in positions.items() if name not in children}
    endings |= dict.fromkeys(past, endless)
    values, plies = dict.fromkeys(positions, endless), {}
    for goal in sorted(set(endings.values()) - {endless}, key=lambda goal: abs(goal - endless)):
        won = attractor(positions, children, endings, int(goal < endless), goal)
        values |= dict.fromkeys(won, goal)
        plies |= {(name, goal): count for name, count in won.items()}
    return positions, values, plies


def is_winning(game, value):
    return (value - (game.repetition or 0)) * (-1 if game.player else 1) > 0


SEARCHES = {
    "afresh": lambda: solve,
    "with one table": lambda: Searcher().solve,
    "with no table": lambda: Searcher(options=Options(table=False)).solve,
    "interpreted": lambda: Searcher(options=Options(compile=False)).solve,
    "best_move": lambda: lambda game: best_move(game, depth=30),
}


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("kind", [Maze, MazeWithMargin, MazeInTenths, EndlessMaze, HintedMaze])
def test_each_move_of_a_winner_is_a_step_nearer_to_the_end(kind, search):
    steps = 0
    for seed in range(8 if search == "interpreted" else 25):
        positions, values, plies = retrograde(kind(seed))
        find = SEARCHES[search]()
        for name, game in positions.items():
            if game.outcome() is None and is_winning(game, values[name]):
                result = find(game)
                assert result.proven or search == "best_move", seed
                if result.proven and result.ends_in is None:
                    assert result.value == values[name], seed
                    child = identity(after(game, result.move))
                    assert plies[child, result.value] == plies[name, result.value] - 1, seed
                steps += result.proven
    assert steps > 10


@pytest.mark.parametrize("kind", [Maze, MazeWithMargin, EndlessMaze])
def test_a_winner_who_follows_best_move_wins_against_any_defence(kind):
    wins = 0
    for seed in range(40):
        dice, searcher, game = random.Random(seed), Searcher(), kind(seed)
        value = retrograde(game)[1][identity(game)]
        if value != (game.repetition or 0):
            winner, seen = int(value < (game.repetition or 0)), set()
            while game.outcome() is None:
                assert identity(game) not in seen, seed
                seen.add(identity(game))
                if game.player == winner:
                    game = after(game, searcher.best_move(game, depth=40).move)
                else:
                    game = after(game, dice.choice(game.moves()))
            assert (game.outcome() - value) * (-1 if winner else 1) >= 0, seed
            wins += 1
    assert wins > 10


class TwoDoors(Game):
    """From either of two rooms, walk to the other or toss a coin for the prize."""

    players = 1

    def __init__(self, room):
        self.room, self.player, self.prize = room, 0, -1

    def moves(self):
        return 0, 1  # walk, toss

    def chances(self):
        return [(0, 0.5), (1, 0.5)]

    def play(self, move):
        if self.player == CHANCE:
            self.prize = move
        elif move:
            self.player = CHANCE
        else:
            self.room = 1 - self.room

    def outcome(self):
        return self.prize if self.prize >= 0 else None


@pytest.mark.parametrize("room", [0, 1])
def test_a_gamble_is_not_put_off_for_ever(room):
    result = solve(TwoDoors(room))
    assert (result.move, result.value) == (1, 0.5)


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("kind", [Maze, MazeWithMargin])
def test_a_return_to_an_earlier_position_is_foreseen(kind, compile):
    changed, options = 0, Options(compile=compile)
    for seed in range(60 if compile else 30):
        game = kind(seed)
        history = [each for each in games.unfold(game)[0].values() if each.outcome() is None][1::3]
        searcher, name = Searcher(options=options), identity(game)
        values = retrograde(game, map(identity, history))[1]
        changed += searcher.solve(game).value != values[name]
        solved = searcher.solve(game, history=history)
        assert solved.proven, seed
        simulated = Searcher(options=options, algorithm="mcts")
        for result in (
            solved,
            searcher.best_move(game, depth=30, history=history),
            simulated.best_move(game, nodes=1000, history=history),
        ):
            if result.proven:
                assert result.value == values[name], seed
                assert values[identity(after(game, result.move))] == result.value, seed
    assert changed > 3


def test_the_textbooks_simulations_end_at_a_repetition():
    class Circle(MazeWithMargin):
        def is_over(self):
            return False

    assert uct(Circle(0), simulations=20).value == -1


def test_history_must_be_positions():
    with pytest.raises(TypeError, match="earlier positions of Nim, not"):
        best_move(Nim([1, 2]), history=[(0, 1)])


class Counted(Maze):
    """Seven plies on one level draw. As in chess, the key leaves the count out."""

    nodes = 10
    recurrences = 0

    def __init__(self, seed):
        super().__init__(seed)
        self.clock = 0

    def play(self, move):
        climbs = self.level < 2 and self.draw(30 + move, 8) == 0
        self.node = self.draw(20 + move, self.nodes)
        self.level, self.seed = self.level + climbs, self.seed
        self.clock = 0 if climbs else self.clock + 1
        self.player = self.mover()

    def outcome(self):
        if self.is_over():
            return 1 if self.draw(4, 2) else -1
        return 0 if self.clock >= 7 else None

    def key(self):
        return self.seed, self.level, self.node

    def plies_to_draw(self):
        return 7 - self.clock


class CountedLate(Counted):
    def key(self):
        return self.seed, self.level, self.node, max(self.clock, 4)


class CountedWithHints(games.Hints, Counted):
    def null_moves(self):
        return []


def by_the_count(game, known):
    """The value of a game that its count makes finite."""
    if (name := (game.key(), game.clock)) not in known:
        if (value := game.outcome()) is None:
            options = [by_the_count(after(game, move), known) for move in game.moves()]
            value = min(options) if game.player else max(options)
        known[name] = value
    return known[name]


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("kind", [Counted, CountedWithHints])
def test_a_proof_holds_for_the_count_of_its_own_position(kind, compile):
    proofs = 0
    for seed in range(60 if compile else 15):
        known, options = {}, Options(compile=compile)
        solver, player = Searcher(options=options), Searcher(options=options)
        for clock in random.Random(seed).sample(range(7), 7):
            game = kind(seed)
            game.clock = clock
            solved, played = solver.solve(game), player.best_move(game, depth=12)
            assert solved.proven, seed
            proofs += played.proven
            for result in (solved, played)[: 1 + played.proven]:
                assert result.value == by_the_count(game, known), (seed, clock)
                assert by_the_count(after(game, result.move), known) == result.value, (seed, clock)
    assert proofs > 30


@pytest.mark.parametrize("kind", [Counted, CountedLate])
def test_the_graph_alone_heeds_the_count(kind, monkeypatch):
    def only_explore(solving):
        while solving._explore(math.inf):
            pass

    monkeypatch.setattr(ExactSolver, "_take_turns", only_explore)
    for seed in range(40):
        known, searcher = {}, Searcher(memory=1)
        for clock in random.Random(seed).sample(range(7), 7):
            game = kind(seed)
            game.clock = clock
            result = searcher.solve(game)
            assert (result.value, result.proven) == (by_the_count(game, known), True), (seed, clock)
            assert by_the_count(after(game, result.move), known) == result.value, (seed, clock)


def test_a_short_count_does_not_keep_the_graph_from_the_cycles_behind_a_capture():
    game = Checkers("B:WK32:BK1,K2")
    dice = random.Random(1)
    while game.plies_to_draw() > 8:
        children = [after(game, move) for move in game.moves()]
        game = dice.choice([c for c in children if c.clock and not (c.recurrences or c.jumpers)])
    result = solve(game, nodes=300_000)
    assert (result.value, result.proven) == (0, True)


def test_check_lets_a_key_leave_the_count_out():
    assert all(check(Counted(seed), games=30).ok for seed in range(5))


def test_a_count_needs_the_payoff_of_its_draw():
    class Unpaid(Counted):
        repetition = None

    with pytest.raises(RulesError, match="set `repetition`"):
        solve(Unpaid(0))


@pytest.mark.parametrize("game", [Chess("4k3/8/8/8/8/8/8/R3K3 w - - 30 60"), Checkers()])
def test_the_bundled_games_count_down_to_their_draw(game):
    game.clock += game.plies_to_draw() - 1
    assert game.outcome() is None
    game.clock += 1
    assert game.outcome() == 0
