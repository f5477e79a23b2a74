"""What a network sees of a game: its slots, its board's patterns, and its symmetries."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from corpus import everyday
from games.learning.learners import Gravity, InSets, Jumble, Lettered, Noughts, Oddments, Race

from prunus.games import CHANCE, learn
from prunus.games.core import abi
from prunus.games.core.game import after
from prunus.games.evaluation.nnue import Nnue
from prunus.games.evaluation.patterns import boards_of
from prunus.games.evaluation.slots import filled
from prunus.games.evaluation.survey import encoding_of, random_games
from prunus.games.evaluation.weights import estimate_of
from prunus.games.learning.self_play import Job, play
from prunus.games.learning.start import InitialWeights
from prunus.games.learning.symmetries import symmetries_of
from prunus.games.rules import Chess, Connect4
from prunus.games.search.runtime.loading import LoadedRules
from prunus.games.search.runtime.worker import Worker

STRANGERS = ["quarto", "typed_hex", "cant_stop", "blokus_three", "briscola", "konane"]


def noisy(game, hidden=128):
    shape = InitialWeights(game, None, hidden).learner.shape
    if not shape.base and (boards := boards_of(shape.inputs.position)):
        shape = replace(shape, patterns=sum(boards[0], ()))
    return Nnue(shape, np.random.default_rng(1).normal(0, 0.05, shape.size))


def encoding_for(game):
    return InitialWeights(game, None, None).learner.shape.inputs


def slots_of(game, encoding):
    return tuple(filled(encoding.of(game), encoding.size))


@pytest.mark.parametrize(
    "make",
    [
        Jumble,
        Oddments,
        InSets,
        Lettered,
        Gravity,
        Connect4,
        Chess,
        *map(everyday.game_class, STRANGERS),
    ],
)
def test_compiled_hooks_agree_with_plain_python(make):
    """One worker's accumulators go from position to position, at any ply and in no order."""
    network, chance = noisy(make()), np.random.default_rng(0)
    positions = [game for line in random_games(make())[:3] for game in line[:-1][:40]]
    for number in chance.permutation(len(positions))[:25]:
        game = positions[number]
        rules = LoadedRules(game, network, compile=True).rules
        worker = Worker.acquire(rules, game, network)
        shared, root = worker.shared, worker.root
        root.ply = int(chance.integers(3))
        assert rules.compiled and worker.call(shared.inspect, 0) and worker.call(shared.estimate, 0)
        found = root.payoff[: network.shape.outputs]
        assert found == pytest.approx(np.ravel(estimate_of(game, network)), rel=1e-4, abs=1e-5)
        if game.player != CHANCE and make is not Chess:
            assert worker.list_moves(0, abi.LEGAL) and worker.call(shared.prioritise, 0)
            records = (abi.Move(root.moves + at * shared.move_size) for at in range(root.count))
            logits = network.logits(game, rules.moves(game, abi.LEGAL))
            assert [record.weight for record in records] == pytest.approx(logits, abs=1e-4)
        worker.release()


def test_sixteen_bits_lose_little():
    network, game = noisy(Gravity()), random_games(Gravity())[0][9]
    layers, table = network.shape.layers(network.numbers), network.shape.tables[0]
    exact = layers.rows[table.rows(slots_of(game, network.shape.inputs))].sum(0) + layers.bias
    assert network._activations(game) == pytest.approx(np.maximum(exact, 0), abs=2e-3)


@pytest.mark.parametrize("name", ["quarto", "dots_and_boxes", "blokus_three", "dobutsu"])
def test_moves_and_the_positions_after_them_are_told_apart(name):
    game = everyday.game_class(name)()
    encoding, moves = encoding_for(game), list(game.moves())
    assert len({slots_of(after(game, move), encoding) for move in moves}) == len(moves)
    codes = {tuple(filled(encoding.move.of(move, 0), encoding.move.size)) for move in moves}
    assert len(codes) == len(moves)


def test_each_kind_of_attribute_counts_but_a_hash():
    encoding, settings = encoding_of(random_games(Jumble()))
    assert settings == {"name": "'jumble'"} and "digest" not in repr(encoding)
    game = after(after(Jumble(), 7), 59)
    seen = {slots_of(game, encoding)}
    changes = {"bits": 1 << 40, "heat": 3.0, "last": None, "pair": (3, False)}
    for name, value in changes.items():
        other = game.copy()
        setattr(other, name, value)
        seen.add(slots_of(other, encoding))
    assert len(seen) == 1 + len(changes)


def test_values_that_the_survey_never_met_have_codes():
    encoding, game = encoding_for(Oddments()), Oddments()
    game.heat, game.last, game.word, game.seen = float("inf"), "soon", "maybe", {-5, 99, (1, 2)}
    assert all(0 <= code <= 64 for code in slots_of(game, encoding))


def test_a_history_is_no_input_and_a_rare_flag_no_setting():
    class Logged(Noughts):
        def __init__(self):
            super().__init__()
            self.log, self.jackpot, self.title = [], False, "noughts"

        def play(self, cell):
            super().play(cell)
            self.log.append(cell)
            self.jackpot = sum(self.cells) > 9

    start = InitialWeights(Logged(), None, None)
    assert "log" not in repr(start.learner.shape) and start.settings == {"title": "'noughts'"}


def test_the_encoding_is_the_same_in_every_process():
    code = (
        "from corpus.everyday.blokus_three import *; from corpus import everyday;"
        "from prunus.games.evaluation.survey import *;"
        "print(encoding_of(random_games(everyday.game_class('blokus_three')())))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", code],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("make", "counts"),
    [
        (Gravity, [[28, 16]]),
        (everyday.game_class("typed_hex"), [[54, 25]]),
        (everyday.game_class("konane"), [[54, 25], [50, 24]]),  # Text: 6 by 6, or 7 by 5.
        (Noughts, []),
        (Race, []),
    ],
)
def test_a_board_has_lines_and_squares(make, counts):
    assert [list(map(len, own)) for own in boards_of(encoding_for(make()).position)] == counts


def test_the_width_of_a_flat_board_is_found():
    class Tall(Gravity):
        def __init__(self):
            super().__init__()
            self.cells = [0] * 35

        def at(self, row, column):
            return self.cells[5 * row + column] if 0 <= row < 7 and 0 <= column < 5 else 0

        def moves(self):
            return [column for column in range(5) if not self.at(6, column)]

    patterns = learn(Tall(), games=20_000)._network.shape.patterns
    assert (0, 5, 10, 15) in patterns or (0, 1, 5, 6) in patterns


def test_patterns_are_kept_only_where_they_help():
    class Scribbled(Race):
        def __init__(self):
            super().__init__()
            self.pad = [0] * 16

        def play(self, move):
            self.pad[(sum(self.places) * 7 + move) % 16] ^= 1
            super().play(move)

        def key(self):
            return (*self.pad, *self.places, self.turn)

    assert boards_of(encoding_for(Scribbled()).position)
    assert not learn(Scribbled(), games=20_000)._network.shape.patterns
    assert learn(Gravity(), games=20_000)._network.shape.patterns


class Cornered(Noughts):
    def moves(self):
        return [cell for cell in super().moves() if cell != 1 or self.cells.count(0) < 4]


@pytest.mark.parametrize(
    ("make", "count"),
    [
        (Noughts, 7),
        (InSets, 7),
        (Gravity, 1),
        (Cornered, 1),
        (Race, 0),
        (everyday.game_class("order_and_chaos"), 7),
    ],
)
def test_symmetries(make, count):
    assert len(symmetries_of(make(), encoding_for(make()))) == count


def test_the_image_of_a_game_has_its_targets_and_the_images_of_its_positions_and_moves():
    network = noisy(Gravity())
    symmetries = symmetries_of(Gravity(), network.shape.inputs)
    batch = play(
        Job(game=Gravity(), learner=network, numbers=range(1), symmetries=symmetries, decay=0.5)
    )
    words, half = batch.inputs.view(np.int16), len(batch.samples) // 2
    assert half > 6 and np.array_equal(batch.targets[:half], batch.targets[half:])
    for pair in zip(batch.samples[:half], batch.samples[half:], strict=True):
        own, image = (words[4 * sample["first"] :] for sample in pair)
        assert np.array_equal(own[:25].reshape(5, 5), image[:25].reshape(5, 5)[:, ::-1])
        if pair[0]["moves"]:
            assert own[64 + pair[0]["chosen"]] == 4 - image[64 + pair[1]["chosen"]]
