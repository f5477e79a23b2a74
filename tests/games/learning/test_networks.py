"""The kernels of networks against plain NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from games.learning.learners import Grab, Jumble, Noughts, Race, RaceOfThree, Scored

from prunus.games import Options, Searcher, Weights, learn, textbook
from prunus.games.core.game import after, legal_moves
from prunus.games.evaluation.network import Network
from prunus.games.evaluation.survey import random_games
from prunus.games.learning.self_play import Job, play
from prunus.games.learning.start import InitialWeights
from prunus.games.learning.trainer import Trainer
from prunus.games.rules import Backgammon, Checkers, Chess, Connect4, Kalah


class ScoredThree(RaceOfThree):
    def features(self):
        return self.places


def random_network(game, hidden=128, **changes):
    learner = InitialWeights(game, None, hidden).learner
    shape = replace(learner.shape, **changes)
    return type(learner)(shape, np.random.default_rng(1).normal(0, 0.05, shape.size))


def as_weights(game, network):
    settings = InitialWeights(game, None, network.shape.hidden).settings
    return Weights(network, type(game).__name__, settings, {})


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("make", [Noughts, Scored, Race, Jumble, Kalah, Backgammon])
def test_a_search_estimates_as_numpy_does(make, compile):
    weights = as_weights(make(), random_network(make(), squashed=make is Race, unit=0.7))
    searcher = Searcher(
        weights=weights, options=Options(compile=compile, extensions=False, quiescence=False)
    )
    for game in random_games(make())[0][:6]:
        found = searcher.best_move(game, depth=1)
        searcher.clear()
        plain = textbook.expectiminimax(game, depth=1, weights=weights)
        assert found.value == pytest.approx(plain.value, rel=1e-4, abs=1e-5)
        assert found.compiled == (compile and game.outcome() is None)


def test_each_player_gets_an_output():
    game = RaceOfThree()
    network = random_network(game)
    found = Searcher(weights=as_weights(game, network)).best_move(game, depth=1)
    values = [network.estimate(after(game, move)) for move in legal_moves(game)]
    assert found.value == pytest.approx(max(values), abs=1e-5)


def plain_error(network, batch):
    """Half the sum of the squared errors."""
    total, shape = 0.0, network.shape
    first, heads, biases = shape.layers(network.numbers.astype(float))
    for sample, target in zip(batch.samples, batch.targets, strict=True):
        own = batch.inputs[sample["first"] :][: sample["count"]]
        hidden = np.maximum(own["amount"] @ first[own["index"]] + first[-1], 0)
        outputs = heads[sample["head"]] @ hidden + biases[sample["head"]]
        total += np.sum((outputs - sample["sign"] * target) ** 2) / 2
    return total


@pytest.mark.parametrize("make", [Scored, ScoredThree])
def test_backpropagation_gives_the_slope(make):
    network = random_network(make())
    batch = play(Job(game=make(), learner=network, numbers=range(1), exploration=0.2))
    batch = replace(batch, samples=batch.samples[:30], targets=batch.targets[:30])
    ones, mean, square = np.ones((3, network.shape.size), np.float32) * [[1], [0], [0]]
    arrays = (array.astype(np.float32) for array in (ones, mean, square))
    trainer = Trainer(Network(network.shape, network.numbers), *arrays, 0.0, 1.0, False)
    trainer.train([batch], np.arange(len(batch.samples)), 1.0)
    slopes = trainer.mean * 10 * 128  # After one step, Adam's mean is a tenth of a batch's.
    steepest = np.argsort(-np.abs(slopes))
    for place in [*steepest[:10], *steepest[100:2000:200], *steepest[-3:]]:
        nudge = np.float32(1e-4) * (np.arange(len(slopes)) == place)
        above, below = (Network(network.shape, network.numbers + s * nudge) for s in (1, -1))
        measured = (plain_error(above, batch) - plain_error(below, batch)) / 2e-4
        assert slopes[place] == pytest.approx(measured, rel=0.02, abs=2e-3)


@pytest.mark.parametrize(("make", "hidden"), [(Chess, 0), (Checkers, 0), (Scored, 64)])
def test_a_leaf_has_the_value_of_its_search(make, hidden):
    """With lambda 0, a leaf's target is the next search's value, so that is the next estimate."""
    start = InitialWeights(make(), None, hidden)
    network = random_network(make(), hidden) if hidden else start.learner
    batch = play(
        Job(game=make(), learner=network, numbers=range(6), depth=2, opening=(4, 4), decay=0)
    )
    estimates = []
    for sample in batch.samples:
        own = batch.inputs[sample["first"] :][: sample["count"]]
        if hidden:
            first, heads, biases = network.shape.layers(network.numbers)
            active = np.maximum(own["amount"] @ first[own["index"]] + first[-1], 0)
            estimates.append((heads[sample["head"]] @ active + biases[sample["head"]])[0])
        else:
            estimates.append(own["amount"] @ network.numbers[own["index"]])
    follows = np.diff(batch.samples["ply"]) == 1
    agree = np.isclose(batch.targets[:-1, 0], estimates[1:], rtol=1e-4, atol=1e-3)[follows]
    # A selective search can prune a capture that the second look then finds.
    assert len(agree) > 3 and agree.mean() > (0.97 if make is Chess else 0.999)


def test_a_discount_shrinks_the_results_with_their_distance():
    job = Job(game=Grab(), learner=random_network(Grab()), numbers=range(9), opening=(0, 2))
    whole, halved = play(job), play(replace(job, discount=0.5))
    follows = np.diff(whole.samples["ply"]) == 1
    assert np.array_equal(2 * halved.targets[:-1][follows], halved.targets[1:][follows])
    assert 0 < np.abs(halved.targets).sum() < np.abs(whole.targets).sum()


def test_the_bundled_checkers_weights_beat_the_hand_set_ones():
    learned, by_hand = (
        InitialWeights(Checkers(), weights, None).learner
        for weights in (None, Checkers.named_weights["hand-set"])
    )
    job = Job(game=Checkers(), learner=learned, rival=by_hand, depth=3, opening=(4, 4))
    black, white = (play(replace(job, numbers=range(150), seats=seats)) for seats in (1, 2))
    assert 0.5 + (black.payoffs - white.payoffs).mean() / 4 > 0.6


def test_with_lambda_1_the_targets_are_the_results():
    batch = play(Job(game=Grab(), learner=random_network(Grab()), numbers=range(9), opening=(0, 2)))
    game_of_sample = np.cumsum(np.diff(batch.samples["ply"], prepend=-1) <= 0)
    assert np.array_equal(batch.targets, batch.payoffs[game_of_sample])
    assert len(np.unique(batch.payoffs)) > 1


def test_another_size_of_board_is_refused():
    weights = learn(Connect4(), games=16)
    with pytest.raises(ValueError, match="learned for a Connect4 with board="):
        Searcher(weights=weights).best_move(Connect4(width=8, height=6), depth=1)
