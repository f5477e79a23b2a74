"""Training a network with a policy, and the searches that it guides."""

from dataclasses import replace

import numpy as np
import pytest
from games.learning.learners import Gravity, Guess, Noughts, RaceOfThree
from games.learning.test_slots import noisy

from prunus.games import Options, Searcher, Weights, best_move, learn, solve
from prunus.games.core.game import after
from prunus.games.evaluation.nnue import Nnue
from prunus.games.evaluation.survey import random_games
from prunus.games.learning.judging import share_of
from prunus.games.learning.nnue_trainer import NnueTrainer
from prunus.games.learning.self_play import Job, play


def as_weights(game, network, search="alpha-beta"):
    return Weights(Nnue(network.shape, network.numbers, search), type(game).__name__, {}, {})


def plain_loss(network, batch, policy_weight):
    """Half the squared errors, and the cross-entropy of the chosen moves."""
    shape, total, words = network.shape, 0.0, batch.inputs.view(np.uint16)
    layers = shape.layers(network.numbers.astype(float))
    for sample, target in zip(batch.samples, batch.targets, strict=True):
        slots = words[4 * sample["first"] :]
        rows = layers.rows[shape.tables[0].rows(slots[: shape.inputs.size])]
        hidden = np.maximum(rows.sum(0) + layers.bias, 0)
        first, bias, last = np.split(layers.heads[sample["head"]], [shape.hidden, shape.hidden + 1])
        outputs = last[:-1] @ np.maximum(hidden @ first + bias[0], 0) + last[-1, : shape.outputs]
        total += np.sum((outputs - target) ** 2) / 2
        if sample["moves"]:
            codes = slots[shape.inputs.room :][: sample["moves"]]
            logits = layers.policy[sample["player"]][codes] @ hidden
            total += policy_weight * (np.log(np.exp(logits).sum()) - logits[sample["chosen"]])
    return total


@pytest.mark.parametrize("make", [Gravity, RaceOfThree])
def test_backpropagation_gives_the_slope(make):
    network = noisy(make())
    batch = play(Job(game=make(), learner=network, numbers=range(1), exploration=0.2))
    batch = replace(batch, samples=batch.samples[:12], targets=batch.targets[:12])
    trainer = NnueTrainer.calibrated(make(), network, batch, None, 0)
    assert trainer.snapshot().estimate(make()) == pytest.approx(network.estimate(make()), abs=1e-3)
    trainer.train([batch], np.arange(len(batch.samples)), 1e-12)
    slopes = trainer.mean * 10 * 256  # After one step, Adam's mean is a tenth of a batch's.
    steepest = np.argsort(-np.abs(slopes))[: np.count_nonzero(np.abs(slopes) > 1e-3)]
    for place in steepest[:: len(steepest) // 25]:
        losses, number = [], trainer.numbers[place]
        for trainer.numbers[place] in (number + 2e-5, number - 2e-5):
            losses.append(plain_loss(trainer.snapshot(), batch, 0.2))
        trainer.numbers[place] = number
        assert slopes[place] == pytest.approx((losses[0] - losses[1]) / 4e-5, rel=0.05, abs=1e-3)


@pytest.mark.parametrize("search", ["alpha-beta", "mcts", "playouts"])
def test_a_foolish_network_forges_no_proof(search):
    network = noisy(Gravity())
    weights, proofs = as_weights(Gravity(), network.holding(5 * network.numbers), search), 0
    for line in random_games(Gravity())[:40]:
        game = line[max(len(line) - 7, 8)] if len(line) > 9 else line[-2]
        for nodes in (60, 600, 20_000):
            result = best_move(game, nodes=nodes, weights=weights)
            if result.proven or result.ends_in:
                assert result.value == solve(game).value == solve(after(game, result.move)).value
                proofs += 1
    assert proofs > 30


@pytest.mark.parametrize("search", ["alpha-beta", "mcts", "playouts"])
@pytest.mark.parametrize("compile", [True, False])
def test_each_search_solves_a_small_ending_in_the_end(search, compile):
    game = Noughts()
    game.setup("0 4 8 1")
    weights = as_weights(game, noisy(Noughts()), search)
    result = Searcher(weights=weights, options=Options(compile=compile)).best_move(
        game, nodes=10**5
    )
    assert (result.move, result.value, result.proven) == (7, 0, True)


@pytest.fixture(scope="module")
def learned():
    return learn(Gravity(), games=4000)._network


def test_a_policy_lets_a_search_look_deeper_but_not_past_a_given_depth(learned):
    weights = as_weights(Gravity(), learned)
    guided, whole = (
        Searcher(weights=weights, options=Options(selective=on)) for on in (True, False)
    )
    assert (
        guided.best_move(Gravity(), nodes=3000).depth > whole.best_move(Gravity(), nodes=3000).depth
    )
    guided.clear(), whole.clear()
    assert guided.best_move(Gravity(), depth=5).nodes == whole.best_move(Gravity(), depth=5).nodes


@pytest.mark.parametrize("search", ["mcts", "playouts"])
def test_simulations_follow_the_policy(search):
    network, game = noisy(Gravity()), Gravity()
    layers = network.shape.layers(network.numbers)
    layers.policy[:, 0] += 1
    result = best_move(
        game, nodes=40 if search == "mcts" else 150, weights=as_weights(game, network, search)
    )
    assert max(result.candidates, key=lambda each: each.visits).move == 0


@pytest.mark.parametrize("search", ["mcts", "playouts"])
def test_a_search_with_a_network_does_not_see_hidden_cards(search):
    weights = as_weights(Guess(), noisy(Guess()), search)
    deals = [after(after(Guess(), 1), other) for other in (0, 2)]
    first, second = (best_move(deal, nodes=300, seed=3, weights=weights) for deal in deals)
    assert (first.move, first.value) == (second.move, second.value)


def test_a_network_that_was_judged_weaker_is_ignored(monkeypatch):
    weights = as_weights(Gravity(), noisy(Gravity()), "unaided")
    plain, given = (best_move(Gravity(), nodes=2000, weights=own) for own in (None, weights))
    monkeypatch.setattr(Gravity, "weights", weights)
    default = best_move(Gravity(), nodes=2000)
    assert plain.value == given.value == default.value
    assert best_move(Gravity(), depth=1).value != 0


def test_shares_of_a_round():
    assert share_of([[3], [-1]], is_duel=True) == 1 and share_of([[1], [1]], is_duel=True) == 0.5
    without, *seated = [(0, 0, 1), (1, 0, 0), (0, 0, 1), (0, 1, 0)]
    assert share_of([without, *seated], is_duel=False) == 0.5
