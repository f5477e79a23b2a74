"""Short seeded runs of what `make fuzz` does for long."""

import random
from collections import Counter

import pytest
from fuzzing import models, parsers


def test_random_models_agree_with_cp_sat():
    tally = Counter(models.compare(seed) for seed in range(40))
    assert tally["optimal"] >= 10 and tally["unsatisfiable"] >= 5


@pytest.mark.parametrize("name", parsers.TARGETS)
def test_a_parser_accepts_or_refuses_cleanly(name, tmp_path):
    path, dice = tmp_path / "input", random.Random(name)
    assert all(parsers.is_accepted(name, sample, path) for sample in parsers.TARGETS[name][1])
    for _ in range(40):
        data = parsers.mutated(name, dice)
        try:
            parsers.is_accepted(name, data, path)
        except Exception as error:
            error.add_note(repr(data))
            raise
