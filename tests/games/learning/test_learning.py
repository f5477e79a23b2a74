"""`learn`: that it gains, repeats, goes on after a stop, and says what went wrong."""

import json
import random
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from games.learning.learners import (
    GAMBLE,
    Coins,
    Dealt,
    Grab,
    Guess,
    InSets,
    Lettered,
    Noughts,
    Oddments,
    Race,
    RaceOfThree,
    Scored,
)

from prunus.games import (
    AlgorithmError,
    DivergenceError,
    InterpretedWarning,
    Weights,
    WeightsError,
    best_move,
    learn,
    solve,
)
from prunus.games.core.game import after
from prunus.games.evaluation import file, inputs
from prunus.games.learning import training
from prunus.games.learning.judging import TimedMatch
from prunus.games.match import play_match
from prunus.games.records import Record
from prunus.games.rules import Checkers
from prunus.games.textbook import minimax

SAMPLES = Path(__file__).parents[2] / "samples"


def against_chance(game, weights, games=400):
    """The share of the points at depth 1, against a search that sees only the next move."""
    players = weights, "search:weights=zero" if isinstance(game, Scored) else "search"
    return play_match(game, *players, games=games, depth=1, opening_plies=1).score


@pytest.mark.parametrize("method", ["td", "fit"])
@pytest.mark.parametrize("make", [Noughts, Scored, Race, Grab])
def test_the_defaults_beat_the_starting_player(make, method):
    weights = learn(make(), games=6000, method=method)
    assert weights.hidden == (0 if make is Scored else 128)
    assert against_chance(make(), weights) > 0.6 and weights.history[-1].games == 6000


def test_each_of_three_players_learns_to_gamble_from_behind():
    weights, game = learn(RaceOfThree(), games=6000), RaceOfThree()
    for game.turn in range(3):
        game.player, game.places = game.turn, [10, 10, 10]
        game.places[game.turn] = 8
        assert best_move(game, depth=1, weights=weights).move == GAMBLE


def test_hidden_cards_are_learned_from_observations_alone():
    network = learn(Guess(), games=20_000)._network
    for own in range(3):
        deals = [after(after(Guess(), own), other) for other in range(3) if other != own]
        assert network.estimate(deals[0]) == network.estimate(deals[1])
        fold, bet = network.logits(deals[0], ["fold", "bet"])
        assert own == 1 or (bet > fold + 1 if own == 2 else fold > bet + 1)
    assert network.estimate(deals[0]) > 0.7


@pytest.mark.parametrize("compiles", [True, False])
def test_a_deal_in_the_constructor_is_not_learned_by_heart(compiles, monkeypatch):
    monkeypatch.setattr(Dealt, "compiles", compiles)
    network, deal = learn(Dealt(), games=20_000)._network, Dealt()
    fold, bet = network.logits(deal, ["fold", "bet"])
    assert bet > fold + 1 and network.estimate(deal) > 0.4
    deal.cards = [0, 1]
    fold, bet = network.logits(deal, ["fold", "bet"])
    assert fold > bet + 1 and network.estimate(deal) < 0.2


def test_weights_for_a_shuffled_start_suit_every_shuffle(tmp_path):
    random.seed(0)
    run = {"games": 6000, "checkpoint": tmp_path / "run"}
    assert learn(Coins(), **run, progress=stopping_at(3000)).training["interrupted"]
    weights = learn(Coins, **run)
    assert not weights.training["interrupted"] and not weights._settings
    for game in (Coins() for _ in range(20)):
        assert best_move(game, depth=1, weights=weights).compiled
    starts = sorted((Coins() for _ in range(40)), key=lambda game: solve(game).value)
    worst, best = (sum(map(weights._network.estimate, own)) for own in (starts[:8], starts[-8:]))
    assert best > worst + 8


def test_a_later_position_of_a_shuffled_game_is_learned_as_it_is():
    with pytest.warns(UserWarning, match="seems to start at random"):
        weights = learn(after(Coins(), "left"), games=50)
    assert "bonus" in weights._settings


def test_deals_do_not_depend_on_the_workers():
    assert learn(Dealt(), games=300, threads=1) == learn(Dealt(), games=300, threads=2)


def test_a_hidden_game_needs_a_way_to_imagine_the_cards():
    class Blind(Guess):
        resample = None

    with pytest.raises(AlgorithmError, match="Blind needs resample"):
        learn(Blind(), games=10)


def test_the_verdict_is_at_equal_time_against_the_default_player():
    """That player solves this game, so no learner can beat it, however it does at depth 1."""
    weights = learn(Noughts(), games=6000)
    assert weights.history[-1].low <= 0.5 and weights.training["move_seconds"] > 0
    assert "ms a move each" in weights.verdict and "That is a gain" not in weights.verdict


def test_a_weaker_player_is_not_used(monkeypatch, tmp_path):
    monkeypatch.setattr(TimedMatch, "play", lambda *_, **__: [0.25] * 50)
    learn(Race(), games=50).save(path := tmp_path / "w")
    weights = Weights.load(path)
    assert weights.algorithm is None and "plays as it does without these" in weights.verdict
    given, default = (best_move(Race(), nodes=500, seed=1, weights=w) for w in (weights, None))
    assert (given.move, given.value, given.nodes) == (default.move, default.value, default.nodes)
    assert best_move(Race(), depth=1, weights=weights).value != best_move(Race(), depth=1).value


def test_the_search_that_wins_is_used(monkeypatch):
    def match(self, first, second, *_, **__):
        return [1.0 if first.weights.algorithm == "mcts" else 0.5] * 20

    monkeypatch.setattr(TimedMatch, "play", match)
    weights = learn(Noughts(), games=50)
    assert weights.algorithm == best_move(Noughts(), nodes=50, weights=weights).algorithm == "mcts"


def test_the_best_player_is_kept():
    first = learn(Noughts(), games=6000)
    assert learn(Noughts(), games=3000, weights=first, rate=300) == first


def test_estimates_are_in_the_units_of_the_payoffs():
    game = Grab()
    game.play(0)
    result = best_move(game, depth=1, weights=learn(Grab(), games=30_000, depth=1))
    assert result.move == 30 and result.value == pytest.approx(-3000, abs=300)


def test_rules_that_do_not_compile():
    class Inspected(InSets):
        def outcome(self):
            return super().outcome() if id(self) else None

    with pytest.warns(InterpretedWarning) as caught:
        weights = learn(Inspected(), games=200, depth=1)
    assert len(caught) == 1 and weights == learn(InSets(), games=200, depth=1)


def test_sets_are_learned_from_compiled():
    assert against_chance(InSets(), learn(InSets(), games=3000)) > 0.6


def test_a_seed_repeats_a_run_on_any_workers():
    alone = learn(Race(), games=900, seed=4, threads=1)
    assert alone == learn(Race(), games=900, seed=4, threads=3)
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        assert alone == learn(Race(), games=900, seed=4, executor=executor)
    assert alone != learn(Race(), games=900, seed=5)


def stopping_at(games):
    def progress(checkup):
        if checkup.games >= games:
            raise KeyboardInterrupt

    return progress


def test_a_checkpoint_goes_on_as_if_nothing_had_happened(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", 0)
    path, run = tmp_path / "run", {"games": 9000, "seed": 2}
    part = learn(Noughts(), **run, checkpoint=path, progress=stopping_at(4000))
    assert part.training["interrupted"] and 4000 <= part.training["games"] < 9000
    with pytest.raises(WeightsError, match=r"another seed \(2, not 3\)"):
        learn(Noughts(), games=9000, seed=3, checkpoint=path)
    assert learn(Noughts(), **run, checkpoint=path) == learn(Noughts(), **run)
    assert not any(tmp_path.iterdir())


def test_learning_goes_on_from_earlier_weights():
    first = learn(Noughts(), games=6000, depth=1)
    second = learn(Noughts(), games=16, depth=1, weights=first)
    assert second != first and against_chance(Noughts(), second) > 0.6


def test_divergence_is_an_error():
    with pytest.raises(DivergenceError, match="lower rate"):
        learn(Grab(), games=2000, rate=1e7)


def test_a_mistake_deep_in_a_game_names_its_moves():
    class Broken(Noughts):
        def play(self, cell):
            super().play(cell)
            if self.cells[:8] == [1, -1, 1, -1, -1, 1, 1, 1]:
                self.cells[9] = 1

    with pytest.raises(IndexError) as caught:
        learn(Broken(), games=200_000, depth=1, method="fit", rate=1e-9)
    moves = json.loads(caught.value.__notes__[0].removeprefix("after the moves "))
    assert sorted(moves[1::2]) in ([1, 3, 4, 8], [1, 3, 4]) and len(moves) >= 8


def test_a_policy_is_fitted_to_the_recorded_moves():
    records = [Record(line=1, start=Noughts(), moves=(5, 3), tags={"Result": "1-0"})] * 300
    logits = learn(Noughts(), records=records)._network.logits(Noughts(), range(9))
    assert logits.index(max(logits)) == 5


def test_fitting_to_records(tmp_path):
    def game(moves, result):
        return Record(line=1, start=Scored(), moves=moves, tags={"Result": result})

    records = [game((4, corner), "1-0") for corner in (0, 2, 6, 8)] * 30
    records += [game((side, 4), "0-1") for side in (1, 3, 5)] * 41
    with pytest.warns(UserWarning, match="1 left out of the records, first at line 1"):
        weights = learn(Scored(), records=[*records, game((0,), "*")])
    assert weights[0] > 0 and weights.training["games"] == len(records)
    with pytest.raises(ValueError, match="needs 10 games with results, and has 3"):
        learn(Scored(), records=records[:3])


@pytest.mark.parametrize(
    ("make", "arguments", "cause"),
    [
        (Noughts, {"hidden": 0}, "needs hidden units, because it has no features"),
        (Noughts, {"hidden": 50}, "a multiple of 64"),
        (Noughts, {"seconds": 0}, "seconds must be a positive"),
        (Noughts, {"method": "guess"}, "td or fit"),
        (Scored, {"weights": [1, 2]}, "2 weights for 5 features"),
        (lambda: Race(goal=0), {}, "the game is over"),
    ],
)
def test_refusals(make, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        learn(make(), **arguments)


@pytest.fixture(scope="module", params=[Noughts, Scored])
def learned(request):
    return request.param(), learn(request.param(), games=100)


def test_weights_survive_their_file(learned, tmp_path):
    game, weights = learned
    weights.save(path := tmp_path / "w")
    assert Weights.load(path) == weights and Weights.load(path).history == weights.history
    assert (
        best_move(game, depth=2, weights=path).value
        == best_move(game, depth=2, weights=weights).value
    )
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert Weights.load(path) == weights
    with pytest.raises(WeightsError, match=f"learned for {type(game).__name__}, not for Checkers"):
        best_move(Checkers(), depth=1, weights=path)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "is damaged: it is cut short"),
        (lambda text: text.replace('"seed": 0', '"seed": 1'), "checksum"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "has version 3"),
        (lambda text: "", "not a Prunus weights file"),
        (lambda text: "[" * 100_000, "not a Prunus weights file"),
    ],
)
def test_a_damaged_file_is_refused(learned, tmp_path, damage, cause):
    learned[1].save(path := tmp_path / "w")
    path.write_text(damage(path.read_text()))
    with pytest.raises(WeightsError, match=cause):
        Weights.load(path)


@pytest.mark.parametrize(
    "change", [{"hidden": 65}, {"hidden": 192}, {"heads": "3"}, {"kind": "os"}]
)
def test_a_file_with_a_true_checksum_is_not_trusted(learned, tmp_path, change):
    learned[1].save(path := tmp_path / "w")
    with file.reading(path, "weights") as content:
        file.write(path, "weights", content | {"shape": content["shape"] | change})
    with pytest.raises(WeightsError, match="is damaged"):
        Weights.load(path)


def test_a_checkpoint_of_version_1_goes_on(tmp_path):
    (path := tmp_path / "run").write_bytes((SAMPLES / "checkpoint-v1.json").read_bytes())
    stood = json.loads(path.read_text())["standing"]
    with pytest.warns(UserWarning, match="no record of its rules"):
        weights = learn(Scored(), games=9000, seed=2, checkpoint=path)
    assert 0 < stood["games"] < weights.training["games"] == 9000
    assert list(weights.history[0]) == pytest.approx(stood["history"][0], abs=1e-3)


def test_a_checkpoint_of_version_1_outlasts_the_default_weights(tmp_path, monkeypatch):
    (path := tmp_path / "run").write_bytes((SAMPLES / "checkpoint-v1.json").read_bytes())
    run = {"games": 9000, "seed": 2, "checkpoint": path}
    monkeypatch.setattr(Scored, "weights", (0, 0, 1, 0, 0))
    with pytest.raises(WeightsError, match="another start"):
        learn(Scored(), weights=Scored.weights, **run)
    with pytest.warns(UserWarning, match="no record of its rules"):
        assert learn(Scored(), **run).training["games"] == 9000


def test_a_checkpoint_of_version_1_on_attributes_goes_on(tmp_path):
    (path := tmp_path / "run").write_bytes((SAMPLES / "noughts-checkpoint-v1.json").read_bytes())
    with pytest.warns(UserWarning, match="no record of its rules"):
        weights = learn(Noughts(), games=6000, depth=1, checkpoint=path)
    assert weights.hidden == 64 and against_chance(Noughts(), weights) > 0.6


def test_files_of_version_2_open():
    game, weights = Noughts(), Weights.load(SAMPLES / "noughts-2.weights")
    game.setup("0 4 1")
    assert best_move(game, depth=1, weights=weights).move == 2
    assert max(game.moves(), key=lambda move: weights._network.logits(game, [move])) == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"count": 3', '"count": 0'),
        ('"step": 1', '"step": 0'),
        ('"length": 9', '"length": 90000'),
        ('"patterns": []', '"patterns": [[0, -1]]'),
        ('"patterns": []', '"patterns": [[0, 9]]'),
        ('"base": []', '"base": ["x"]'),
        ('"view": "attributes"', '"view": "copy"'),
    ],
)
def test_impossible_slots_are_refused(tmp_path, old, new):
    with file.reading(SAMPLES / "noughts-2.weights", "weights") as content:
        text = json.dumps(content)
    assert old in text
    file.write(path := tmp_path / "w", "weights", json.loads(text.replace(old, new)))
    with pytest.raises(WeightsError, match="is damaged"):
        Weights.load(path)


def test_files_of_version_1_open():
    game = Noughts()
    game.setup("0 4 1")
    assert best_move(game, depth=1, weights=SAMPLES / "noughts-1.weights").move == 2


def test_weights_for_numbers_are_refused_for_text_and_the_reverse():
    with pytest.raises(WeightsError, match=r"a number in self.cells\[0\], and this has '.'"):
        best_move(Lettered(), weights=SAMPLES / "noughts-1.weights")
    weights = learn(game := Lettered(), games=10, depth=1)
    game.cells[0] = 0
    with pytest.raises(WeightsError, match=r"text in self.cells\[0\], and this has 0"):
        best_move(game, weights=weights)


def test_weights_are_a_player_and_mcts_says_that_it_ignores_them():
    weights = Weights.load(SAMPLES / "noughts-1.weights")
    standing = play_match(Noughts(), weights, "random", games=40, depth=1, opening_plies=0)
    assert standing.players == ("learned", "random") and standing.score > 0.7
    with pytest.raises(TypeError, match="a player is Weights, or text"):
        play_match(Noughts(), best_move, "random")
    with pytest.warns(UserWarning, match="mcts makes no use of the weights"):
        best_move(Noughts(), nodes=100, weights=weights, algorithm="mcts")


def test_weights_by_name():
    game = Checkers()
    by_name, listed = "material", Checkers.named_weights["material"]
    answers = [best_move(game, depth=5, weights=weights) for weights in (by_name, listed, "zero")]
    assert answers[0].nodes == answers[1].nodes != answers[2].nodes


def test_every_kind_of_input_of_version_1_keeps_its_meaning():
    game, path = Oddments(), SAMPLES / "oddments-1.weights"
    game.setup("1")
    assert minimax(game, depth=0, weights=path).value == pytest.approx(-0.48258, abs=1e-4)
    stored = path.read_text() + (SAMPLES / "noughts-1.weights").read_text()
    assert all(f'"kind": "{kind.__name__}"' in stored for kind in inputs.Part.__args__)
