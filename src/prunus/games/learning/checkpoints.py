"""Where a run stands, and the file from which it can go on as if it had not stopped."""

from __future__ import annotations

import warnings
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from prunus.files.saving import PathLike
from prunus.games.core.digest import RulesDigest
from prunus.games.core.errors import WeightsError
from prunus.games.evaluation import file
from prunus.games.evaluation.layout import Input
from prunus.games.evaluation.network import Network
from prunus.games.evaluation.nnue import Nnue
from prunus.games.evaluation.weights import Checkup
from prunus.games.learning.layout import Sample
from prunus.games.learning.nnue_trainer import NnueTrainer
from prunus.games.learning.self_play import Batch
from prunus.games.learning.trainer import Trainer

_ARRAYS = {"samples": Sample, "inputs": Input, "targets": "<f4", "payoffs": "<f8"}
_COUNTS = ("moves", "nodes", "compiled")


@dataclass
class Standing:
    depth: int
    opening: int = 0
    """The most random moves that a game begins with."""
    exploration: float = 0.0
    length: float = 0.0
    """The decisions in a game."""
    draws: float = 0.0
    """Their share of the last round's games."""
    seconds: float = 0.0
    games: int = 0
    samples: int = 0
    round_games: int = 256
    error: float = 0.0
    checkups: int = 0
    is_shaped: bool = True
    """Whether the network's patterns have been chosen."""
    history: list[Checkup] = field(default_factory=list)


@dataclass
class Progress:
    standing: Standing
    trainer: Trainer | NnueTrainer
    champion: Network | Nnue | None = None
    """The latest player that was not clearly weaker than the champion before it."""
    replay: list[Batch] = field(default_factory=list)
    """The samples of recent rounds. Those of the last have not been trained on yet."""


def save(path: PathLike, run: dict[str, Any], rules: RulesDigest, progress: Progress) -> None:
    """`run` tells this run from others. Only one that can be repeated needs its samples kept."""
    champion, replay = progress.champion, progress.replay if run["seconds"] is None else []
    content = {
        "run": run,
        "rules": asdict(rules),
        "standing": asdict(progress.standing),
        **progress.trainer.content(),
        "champion": champion and file.network_content(champion),
        "replay": [_content_of(batch) for batch in replay],
    }
    file.write(path, "checkpoint", content)


def _content_of(batch: Batch) -> dict[str, Any]:
    arrays = {name: getattr(batch, name) for name in _ARRAYS}
    content = {name: [array.shape, file.squeezed(array)] for name, array in arrays.items()}
    return content | {name: getattr(batch, name) for name in _COUNTS}


def _batch_from(content: dict[str, Any]) -> Batch:
    arrays = {
        name: file.unsqueezed(content[name][1], kind, int(np.prod(content[name][0])))
        for name, kind in _ARRAYS.items()
    }
    shaped: Any = {name: array.reshape(content[name][0]) for name, array in arrays.items()}
    return Batch(**shaped, **{name: content[name] for name in _COUNTS})


def load(
    path: PathLike, run: dict[str, Any], rules: RulesDigest, *, from_default: bool
) -> Progress | None:
    """`from_default` says that the run starts from the game's own weights."""
    if not Path(path).exists():
        return None
    with file.reading(path, "checkpoint") as content:
        # Version 1 had no champion, and knew a position by its inputs, which are checked later.
        # A bundled game may have got better weights since.
        unsure = {"position", "start"} if from_default else {"position"}
        for key, now in run.items():
            if (then := content["run"][key]) != now and (
                "champion" in content or key not in unsure
            ):
                detail = "" if key in ("position", "start") else f" ({then}, not {now})"
                raise WeightsError(
                    f"{path} is from a run with another {key}{detail}. "
                    "Repeat that run's arguments to go on with it, or delete the file"
                )
        _require_same(path, RulesDigest.read(content.get("rules")), rules)
        standing = Standing(**content["standing"])
        standing.history = [Checkup(*row) for row in standing.history]
        kind = NnueTrainer if "usual" in content else Trainer
        return Progress(
            standing,
            kind.from_content(content),
            content.get("champion") and file.network_from(content["champion"]),
            list(map(_batch_from, content.get("replay", ()))),
        )


def _require_same(path: PathLike, then: RulesDigest | None, now: RulesDigest) -> None:
    if then is None:
        warnings.warn(
            f"{path} has no record of its rules. If you have edited them since, delete the file",
            stacklevel=1,
        )
    elif edits := then.edits_in(now):
        raise WeightsError(
            f"{path} is from a run with other rules: there are changes in {edits}. "
            "Undo them to go on with it, or delete the file"
        )
