"""Monte Carlo tree search: its proofs against minimax, and its averages against plain UCT."""

import math
import random
import re
import statistics

import pytest
import random_games as games

from prunus.games import (
    CHANCE,
    MCTS,
    AlgorithmError,
    Clock,
    Game,
    Options,
    RulesError,
    Searcher,
    best_move,
    legal_moves,
    textbook,
)
from prunus.games.core.game import after
from prunus.games.rules import Connect4, Nim, TicTacToe

SEEDS = range(25)


def oracle(game):
    search = textbook.maxn if isinstance(game, games.ThreePlayers) else textbook.expectiminimax
    return search(game).value


def sign(number):
    return (number > 0) - (number < 0)


def at(game, moves):
    game.setup(moves)
    return game


class Row(Game):
    """Bare rules: whoever completes three marks in a row wins. Both use the same mark."""

    def __init__(self, length=40):
        self.cells, self.player = [0] * length, 0

    def moves(self):
        return [at for at, cell in enumerate(self.cells) if not cell]

    def play(self, move):
        self.cells[move], self.player = 1, 1 - self.player

    def outcome(self):
        cells = self.cells
        if any(cells[i] and cells[i + 1] and cells[i + 2] for i in range(len(cells) - 2)):
            return 1 if self.player == 1 else -1


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("kind", games.SCALAR + games.CHANCY + games.TUPLES)
def test_a_small_game_is_searched_to_its_minimax_value(kind, threads):
    for seed in SEEDS:
        game, searcher = kind(seed), Searcher(algorithm="mcts", threads=threads, memory=4)
        result, expected = searcher.best_move(game, nodes=10**7, seed=seed), oracle(game)
        assert result.nodes < 10**7 and result.compiled and result.algorithm == "mcts", seed
        attained = expected if game.player == CHANCE else oracle(after(game, result.move))
        if result.proven:
            assert result.value == pytest.approx(expected) == attained, seed
        else:  # Only who wins is known.
            assert kind in games.SCALAR and not game.margin, seed
            assert sign(result.value) == sign(expected) == sign(attained) != 0, seed


@pytest.mark.parametrize("kind", games.SCALAR + games.CHANCY + games.TUPLES + games.LOOPY)
def test_a_short_search_claims_no_false_proof(kind):
    for seed in SEEDS:
        game = kind(seed)
        for nodes in (1, 5, 30, 200):
            result = best_move(game, algorithm="mcts", nodes=nodes, seed=seed)
            assert result.nodes <= nodes
            assert game.player == CHANCE or result.move in game.moves()
            assert not result.proven or result.value == pytest.approx(oracle(game)), (seed, nodes)


def test_proofs_survive_from_move_to_move():
    for seed in SEEDS:
        game, searcher = games.Tightening(seed), Searcher(algorithm="mcts", memory=4)
        chooser = random.Random(seed)
        while game.outcome() is None:
            result = searcher.best_move(game, nodes=chooser.choice([20, 100, 10**6]))
            if result.proven:
                assert result.value == oracle(game) == oracle(after(game, result.move)), seed
            game.play(chooser.choice(game.moves()))


def plain_uct(game, simulations, rng):
    """The mean reward of the most visited move, by UCT with nothing added."""
    visits, totals = {}, {}

    def promise(path, side):
        if path not in visits:
            return math.inf
        doubt = math.sqrt(math.log(visits[path[:-1]]) / visits[path])
        return side * totals[path] / visits[path] + 0.7 * doubt

    for _ in range(simulations):
        position, path = game.copy(), ()
        while path in visits and (moves := legal_moves(position)):
            side = 1 - 2 * position.player
            path = max(((*path, move) for move in moves), key=lambda p: promise(p, side))
            position.play(path[-1])
        while moves := legal_moves(position):
            position.play(rng.choice(moves))
        for length in range(len(path) + 1):
            visits[path[:length]] = visits.get(path[:length], 0) + 1
            totals[path[:length]] = totals.get(path[:length], 0) + sign(position.outcome())
    best = max(((move,) for move in game.moves()), key=visits.get)
    return totals[best] / visits[best]


class Tug(Game):
    """A long walk that a tree cannot see the end of. Only the first pull is biased."""

    def __init__(self):
        self.rope = self.turn = self.player = 0

    def moves(self):
        return (-1, 0, 1)

    def play(self, move):
        self.rope += move * (3 if self.turn == 0 else 1)
        self.turn, self.player = self.turn + 1, 1 - self.player

    def outcome(self):
        return sign(self.rope) if self.turn == 24 else None


def test_averages_agree_with_plain_uct():
    plain = [plain_uct(Tug(), 600, random.Random(seed)) for seed in range(8)]
    settings = MCTS(rave=0, prior=0)
    fast = [best_move(Tug(), algorithm=settings, nodes=600 * 24, seed=seed) for seed in range(8)]
    assert {result.move for result in fast} == {1}
    assert statistics.mean(r.value for r in fast) == pytest.approx(statistics.mean(plain), abs=0.08)


def test_interpreted_rules_give_the_same_search():
    compiled, interpreted = (
        Searcher(algorithm=MCTS(rave=0), options=Options(compile=on)).best_move(Tug(), nodes=3000)
        for on in (True, False)
    )
    assert compiled.compiled and not interpreted.compiled
    assert (compiled.line, compiled.value) == (interpreted.line, interpreted.value)


def test_tic_tac_toe_is_proven_a_draw():
    result = best_move(TicTacToe(), algorithm="mcts", nodes=10**7)
    assert (result.value, result.proven) == (0, True)


def test_a_threat_is_blocked_and_a_win_taken():
    assert best_move(at(Connect4(), "12121"), algorithm="mcts", nodes=10**4).move == 1
    result = best_move(at(Connect4(), "121212"), algorithm="mcts", nodes=10**4)
    assert (result.move, result.proven) == (1, True)


def test_a_full_tree_is_pruned_and_the_search_goes_on():
    searcher = Searcher(algorithm="mcts", memory=0.5)
    result = searcher.best_move(Connect4(), nodes=4 * 10**6)
    assert (result.nodes, result.move) == (4 * 10**6, 4)
    assert len(result.line) > 3


def test_the_tree_is_kept_for_the_next_move():
    game, searcher = Connect4(), Searcher(algorithm="mcts")
    for move in searcher.best_move(game, nodes=10**6).line[:2]:
        game.play(move)
    assert len(searcher.best_move(game, nodes=100).line) > 2
    searcher.clear()
    assert len(searcher.best_move(game, nodes=100).line) <= 2


def test_lines_and_among():
    result = best_move(Connect4(), algorithm="mcts", nodes=10**5, lines=3, among=[1, 2, 4, 7])
    moves = [result.move, *(other.move for other in result.alternatives)]
    assert moves[0] == 4 and len(set(moves)) == 3 and set(moves) <= {1, 2, 4, 7}


def test_the_playout_hook_plays_the_playouts():
    class Pulling(Tug):
        def playout_move(self, luck):
            return -1

    result = best_move(Pulling(), nodes=2000)
    assert (result.algorithm, result.compiled) == ("mcts", True)
    assert result.value == pytest.approx(-1 + 1 / (result.candidates[0].visits + 1))


def test_an_exception_deep_in_a_playout_is_raised_with_its_moves():
    class Snapping(Tug):
        def outcome(self):
            return 1 // (self.rope - 11) if self.turn == 24 else None

    with pytest.raises(ZeroDivisionError) as caught:
        best_move(Snapping(), algorithm="mcts", nodes=10**7)
    moves = [int(word) for word in re.findall(r"-?\d+", caught.value.__notes__[0])]
    assert len(moves) == 24 and 2 * moves[0] + sum(moves) == 11


def test_a_position_without_moves_is_a_mistake():
    class Stuck(Tug):
        def moves(self):
            return range(3 if self.turn < 20 else 0)

    with pytest.raises(RulesError, match="outcome"):
        best_move(Stuck(), algorithm="mcts", nodes=1000)


def test_stopping_from_progress():
    searcher = Searcher(algorithm="mcts", threads=2)
    result = searcher.best_move(Connect4(), seconds=60, progress=lambda _: searcher.stop())
    assert result.interrupted and result.move in Connect4().moves()


def test_a_forced_move_spends_little_of_the_clock():
    result = best_move(Connect4(), algorithm="mcts", clock=Clock(1000), among=[3])
    assert result.move == 3 and result.nodes <= 1000


def test_the_choice_of_algorithm():
    assert best_move(Connect4(), nodes=1000).algorithm == "alpha-beta"  # it has an evaluation
    assert best_move(Row(), depth=2).algorithm == "alpha-beta"
    proof = best_move(Nim([3, 4, 5]), nodes=10**6)
    assert (proof.algorithm, proof.proven) == ("alpha-beta", True)
    guess = best_move(Tug(), nodes=1000)
    assert (guess.algorithm, guess.move) == ("mcts", 1) and 900 <= guess.nodes <= 1000


def test_simulations_do_not_overrule_a_trap_that_alpha_beta_sees():
    game = at(Row(), "3 8 13 18 23 28")
    for seed in SEEDS:
        move = best_move(game, nodes=8000, seed=seed).move
        assert all(abs(move - at) > 2 for at, cell in enumerate(game.cells) if cell), seed


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"algorithm": "mcts", "depth": 3}, AlgorithmError, "no depth"),
        ({"algorithm": "mcts", "paranoid": True}, AlgorithmError, "paranoid"),
        ({"algorithm": "sampling"}, AlgorithmError, "no observation"),
        ({"algorithm": "uct"}, ValueError, "there are auto, alpha-beta, mcts"),
    ],
)
def test_what_does_not_fit_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        best_move(TicTacToe(), **arguments)


@pytest.mark.parametrize("value", [-1, math.inf, math.nan, "1"])
def test_bad_settings(value):
    with pytest.raises(ValueError, match="exploration"):
        MCTS(exploration=value)
