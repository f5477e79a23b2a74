"""The visits, value and interval of each of the root's moves."""

import random

import pytest

from prunus.games import CHANCE, Game, Searcher, best_move, legal_moves
from prunus.games.core import wording
from prunus.games.rules import Connect4, Kuhn, TicTacToe
from prunus.games.search.runtime.intervals import Rewards


class Lottery(Game):
    """Pick a ticket, which wins with its own chance in a hundred. It is too wide to be solved."""

    def __init__(self, odds):
        self.odds, self.player, self.ticket, self.draw, self.plies = odds, 0, 0, 0, 0

    def moves(self):
        return range(len(self.odds))

    def chances(self):
        return [(number, 0.01) for number in range(100)]

    def play(self, move):
        if self.plies == 0:
            self.ticket, self.player = move, CHANCE
        self.draw, self.plies = move, self.plies + 1

    def outcome(self):
        if self.plies == 6:
            return 1 if self.draw < self.odds[self.ticket] else -1


class SharedLottery(Lottery):
    players = 3

    def outcome(self):
        if self.plies == 6:
            return (10, 0, 3) if self.draw < self.odds[self.ticket] else (0, 10, 3)


def test_simulations_that_all_agree_prove_nothing():
    result = best_move(game := Lottery((100,)), nodes=600, algorithm="mcts")
    (only,) = result.candidates
    assert (only.visits, only.settled, result.proven) == (result.samples, False, False)
    assert 0.85 < only.low < result.value == only.value < only.high == 1
    assert wording.verdict(game, result, False).startswith("0.99 (95%: 0.91 to 1) for player 0")
    many = best_move(game, nodes=60_000, algorithm="mcts")
    assert wording.worth(many) == "0.9999 (95%: 0.99 to 1)"


@pytest.mark.parametrize("threads", [1, 2])
def test_the_intervals_hold_the_true_means(threads):
    odds, held = (97, 80, 50, 3), []
    for seed in range(100):
        result = best_move(Lottery(odds), nodes=900, seed=seed, algorithm="mcts", threads=threads)
        assert result.candidates[0].move == result.move
        assert sum(each.visits for each in result.candidates) == result.samples
        held += [c.low <= odds[c.move] / 50 - 1 <= c.high for c in result.candidates]
    assert len(held) == 400 and 0.93 < sum(held) / len(held) < 1


def test_each_player_has_an_interval():
    best = best_move(SharedLottery((20, 70)), nodes=6000, algorithm="mcts", seed=1).candidates[0]
    assert best.move == 1
    for low, mean, high, most in zip(best.low, (7, 3, 3), best.high, (0.7, 0.7, 0.1), strict=True):
        assert low < mean < high < low + most


def test_settled_moves_are_exact():
    game = TicTacToe()
    game.setup("0 3 1 4")
    result = best_move(game, nodes=10**5, algorithm="mcts")
    best = result.candidates[0]
    assert (best.move, best.low, best.value, best.high, best.settled) == (2, 1, 1, 1, True)
    assert sorted(each.move for each in result.candidates) == sorted(legal_moves(game))


def test_only_the_moves_asked_for_are_listed_and_a_kept_tree_counts():
    game, searcher = Connect4(), Searcher(algorithm="mcts")
    among = searcher.best_move(game, nodes=2000, among=[1, 2])
    assert sorted(each.move for each in among.candidates) == [1, 2]
    game.play(searcher.best_move(game, nodes=20_000).move)
    result = searcher.best_move(game, nodes=200)
    assert sum(each.visits for each in result.candidates) > result.samples
    assert all(each.low < each.value < each.high for each in result.candidates)
    assert best_move(game, depth=2).candidates == ()


@pytest.mark.parametrize("algorithm", ["mcts", "sampling"])
def test_hidden_games(algorithm):
    game = Kuhn()
    game.setup("Q J")
    result = best_move(game, nodes=2000, algorithm=algorithm, seed=1)
    assert sorted(each.move for each in result.candidates) == sorted(legal_moves(game))
    assert result.candidates[0].move == result.move
    assert all(each.low < each.value < each.high for each in result.candidates)
    assert "moves" in result._repr_html_()


def test_the_interval_is_that_of_a_sample_with_both_ends_added():
    dice = random.Random(0)
    for count in range(30):
        sample = [(dice.uniform(-2, 5), 1) for _ in range(count)]
        padded = [*sample, (-2, 1.96**2 / 2), (5, 1.96**2 / 2)]
        total = sum(weight for _, weight in padded)
        centre = sum(x * weight for x, weight in padded) / total
        reach = 1.96 * sum((x - centre) ** 2 * weight for x, weight in padded) ** 0.5 / total
        moments = (sum(x**power for x, _ in sample) / max(count, 1) for power in (1, 2))
        expected = max(centre - reach, -2), min(centre + reach, 5)
        assert Rewards(-2, 5).interval(count, *moments) == pytest.approx(expected)
