"""What a release offered stays. To the pinned lists, lines and optional arguments may be added."""

import re
from pathlib import Path

import pytest
import surface

SAMPLES = Path(__file__).parents[1] / "samples"
ANSWERS = dict(line.split(": ") for line in (SAMPLES / "json-fields.txt").read_text().splitlines())


def test_names_arguments_and_flags():
    assert surface.lines() == (SAMPLES / "surface.txt").read_text().splitlines()


@pytest.mark.parametrize("command", ANSWERS)
def test_json_fields(prunus, command):
    run = prunus(*command.replace("SAMPLES", str(SAMPLES)).split(), "--json")
    assert run.status == 0, run.err
    assert sorted(run.objects[-1]) == ANSWERS[command].split()


def test_the_manual_lists_every_name():
    page = (SAMPLES.parents[1] / "docs/api.md").read_text()
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]*)`", page))))
    for path in set(surface.MODULES.split()) - {"compat.constraint"}:
        assert set(surface.import_module(f"prunus.{path}").__all__) <= listed
