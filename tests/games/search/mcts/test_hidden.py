"""Hidden information: no search may use what its player cannot see."""

import runpy
from pathlib import Path

import pytest

from prunus.games import (
    CHANCE,
    AlgorithmError,
    Game,
    Options,
    RulesError,
    Searcher,
    Strategy,
    best_move,
    check,
    textbook,
)
from prunus.games.core.hidden import is_evident
from prunus.games.match import play_match
from prunus.games.search.runtime.rules import CompiledRules

InOrder = runpy.run_path(Path(__file__).parents[4] / "examples" / "in_order.py")["InOrder"]
BLIND = ["mcts", "sampling"]
FOLD, SHOW = 0, 1


class HighCard(Game):
    """Each has a card of 0 to 8. Player 0 folds and pays 1, or shows and wins or loses 4."""

    def __init__(self, ours=-1, theirs=-1):
        self.cards, self.choice = [ours, theirs], -1
        self.player = CHANCE if theirs < 0 else 0

    def chances(self):
        deck = [card for card in range(9) if card not in self.cards]
        return [(card, 1 / len(deck)) for card in deck]

    def moves(self):
        return FOLD, SHOW

    def play(self, move):
        if self.player == CHANCE:
            self.cards[self.cards.index(-1)] = move
            self.player = CHANCE if -1 in self.cards else 0
        else:
            self.choice = move

    def outcome(self):
        if self.choice >= 0:
            return -1 if self.choice == FOLD else 4 if self.cards[0] > self.cards[1] else -4

    def observation(self, player):
        return self.cards[player], self.choice

    def resample(self, player, random):
        if self.cards[1 - player] >= 0:
            self.cards[1 - player] = random.choice([c for c in range(9) if c != self.cards[player]])


class Cups(Game):
    """A coin is under one of three cups. Take 1, or go on to guess the cup: 3 if right, else -2.

    Whoever imagines the cups open is sure of the 3.
    """

    def __init__(self, coin=0):
        self.coin, self.stage, self.prize, self.player = coin, 0, 0, 0

    def moves(self):
        return range(3) if self.stage else ("take", "guess")

    def play(self, move):
        if move == "guess":
            self.stage = 1
        else:
            self.prize = 1 if move == "take" else 3 if move == self.coin else -2

    def outcome(self):
        return self.prize or None

    def observation(self, player):
        return self.stage

    def resample(self, player, random):
        self.coin = random.randrange(3)


def dealt(cards):
    game = InOrder()
    game.setup(cards)
    return game


@pytest.mark.parametrize("algorithm", BLIND)
def test_the_odds_decide_and_not_the_hidden_card(algorithm):
    for ours, theirs, move, value in [(1, 0, FOLD, -1), (7, 8, SHOW, 3), (8, 2, SHOW, 4)]:
        result = best_move(HighCard(ours, theirs), algorithm=algorithm, nodes=10**6, seed=1)
        assert (result.move, result.proven, result.algorithm) == (move, False, algorithm)
        assert result.value == pytest.approx(value, abs=0.5)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("algorithm", BLIND)
def test_positions_that_look_the_same_get_the_same_answer(algorithm, threads):
    # Threads that share a table do not repeat their node counts.
    limits = {"depth": 30} if algorithm == "sampling" and threads == 2 else {"nodes": 20_000}
    for seed in range(3):
        first, second = (
            best_move(dealt(cards), algorithm=algorithm, threads=threads, seed=seed, **limits)
            for cards in ("5 9 17 1 2 3", "5 9 17 18 19 20")
        )
        assert first.compiled and first.samples > 0
        assert (first.line, first.value) == (second.line, second.value)


def test_friends_cooperate():
    assert best_move(dealt("1 2 3 10 11 12"), nodes=10**5, seed=0).move == 1
    result = best_move(dealt("18 19 20 10 11 12"), nodes=10**5, seed=0)
    assert result.move == 0 and result.value[0] == result.value[1] > 5


@pytest.mark.filterwarnings("ignore::prunus.games.InterpretedWarning")
def test_information_sets_do_not_assume_later_knowledge_as_sampling_does():
    assert best_move(Cups(), nodes=5000, seed=0).move == "take"
    assert best_move(Cups(), algorithm="sampling", nodes=5000, seed=0).move == "guess"


def test_interpreted_rules_give_the_same_search(monkeypatch):
    monkeypatch.setattr(CompiledRules, "dealer", 0)  # It would draw other positions.
    compiled, interpreted = (
        Searcher(options=Options(compile=on)).best_move(HighCard(4, 2), nodes=500, seed=3)
        for on in (True, False)
    )
    assert compiled.compiled and not interpreted.compiled
    assert (compiled.move, compiled.value) == (interpreted.move, interpreted.value)


def test_before_the_deal_there_is_a_value_but_no_move():
    result = best_move(HighCard(), nodes=10**5, seed=0)
    exact = sum(max(-1, card - 4) for card in range(9)) / 9
    assert result.move is None and result.value == pytest.approx(exact, abs=0.15)


@pytest.mark.parametrize(
    "peek",
    [
        textbook.uct,
        Strategy.solve,
        textbook.expectiminimax,
        lambda game: best_move(game, algorithm="alpha-beta"),
    ],
)
def test_searches_of_open_positions_refuse(peek):
    with pytest.raises(AlgorithmError, match="would see what the players cannot"):
        peek(HighCard(1, 2))


def variant(**members):
    return type("Variant", (HighCard,), members)


def test_a_search_needs_resample():
    with pytest.raises(AlgorithmError, match="needs resample"):
        best_move(variant(resample=None)(1, 2))


def changes_own_card(self, player, random):
    self.cards = [8 - card for card in self.cards]


def peeking_moves(self):
    return (FOLD, SHOW) if self.cards[1] == 2 else (FOLD,)


@pytest.mark.parametrize("algorithm", BLIND)
@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"resample": changes_own_card}, "changed observation"),
        ({"moves": peeking_moves}, "look the same"),
        ({"observation": lambda self, player: None}, "returned None"),
    ],
)
def test_a_search_reports_broken_hooks(members, message, algorithm):
    with pytest.raises(RulesError, match=message):
        best_move(variant(**members)(1, 2), algorithm=algorithm, nodes=1000, seed=0)


@pytest.mark.parametrize(
    ("members", "kinds"),
    [
        ({}, set()),
        ({"resample": changes_own_card}, {"resample"}),
        ({"resample": lambda self, player, random: None}, {"resample"}),
        ({"moves": peeking_moves}, {"observation"}),
        ({"playout_move": lambda self, luck: luck % 3}, {"playout-move"}),
    ],
)
def test_check_finds_leaks(members, kinds):
    assert {mistake.kind for mistake in check(variant(**members)()).mistakes} == kinds


def test_the_example_passes_its_check():
    report = check(InOrder(), games=20)
    assert report.ok and report.compiled, report


def test_a_match():
    players = "search:nodes=2000,exploration=1,rave=0", "search:algorithm=sampling,depth=2"
    standing = play_match(HighCard(), *players, games=4)
    assert [game.reason for game in standing.games] == ["rules"] * 4
    with pytest.raises(AlgorithmError):
        play_match(HighCard(), "search:algorithm=alpha-beta", "random", games=2)


@pytest.mark.parametrize("width", [3, 2500])
def test_a_move_is_not_evident_if_another_secret_explains_what_is_seen(width):
    class Cipher(Game):
        player, shift, sent = 0, 0, None

        def moves(self):
            return range(width)

        def play(self, move):
            self.sent = move + self.shift

        def outcome(self):
            return None

        def observation(self, player):
            return (self.sent,)

        def resample(self, player, random):
            self.shift = random.randrange(2)

    assert not is_evident(Cipher(), 1, 1)
    assert is_evident(Cipher(), 0, 1)
