"""The work of `prunus game learn`."""

from __future__ import annotations

import re
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from prunus import games
from prunus.files.figures import require_plottable
from prunus.games import Checkup, Game
from prunus.ui.cli.console import Output
from prunus.ui.cli.overwriting import inputs_are_read

_HEADING = " seconds       games   error   points against the starting player, at equal time"


@dataclass(frozen=True)
class Target:
    """Where the weights go."""

    path: Path
    is_default: bool
    use: str
    """The command that plays with them."""

    @classmethod
    def named(cls, given: Path | None, game: str, settings: list[str]) -> Target:
        script = re.fullmatch(r"(.+\.py)(?::(.*))?", game)
        name = game.lower() if script is None else script[2] or Path(script[1]).stem
        path = given or Path(f"{name}.weights")
        flags = [word for setting in settings for word in ("--set", setting)]
        use = shlex.join(["prunus", "game", "play", game, *flags, "--weights", str(path)])
        return cls(path, given is None, use)

    @property
    def checkpoint(self) -> Path:
        return Path(f"{self.path}.checkpoint")

    def save(self, weights: games.Weights) -> None:
        """A file that the user did not name may hold a long run, so a copy of it stays."""
        if self.is_default and self.path.exists():
            spares = (self.path.with_suffix(f".{number}.weights") for number in count(1))
            shutil.copy2(self.path, spare := next(each for each in spares if not each.exists()))
            print(f"the earlier {self.path} is now {spare}", file=sys.stderr)
        weights.save(self.path)


def learn(
    output: Output,
    game: Game | Callable[[], Game],
    target: Target,
    plot: Path | None,
    checkpoint: Path | None,
    **options: Any,
) -> None:
    if plot is not None:
        require_plottable(plot)
    if checkpoint is not None and checkpoint.exists():
        print(f"going on from {checkpoint}", file=sys.stderr)
    heading = [_HEADING]

    def show(checkup: Checkup) -> None:
        print(*heading, _row(checkup), sep="\n", file=sys.stderr, flush=True)
        heading.clear()

    weights = games.learn(game, checkpoint=checkpoint, progress=show, **options)
    inputs_are_read()
    target.save(weights)
    if plot is not None:
        weights.plot(plot)
    facts = {
        key: weights.training[key]
        for key in ("games", "seconds", "depth", "move_seconds", "interrupted")
    }
    history = [checkup._asdict() for checkup in weights.history]
    kind = {"hidden": weights.hidden, "algorithm": weights.algorithm}
    fields = {"weights": str(target.path), **kind, **facts, "history": history}
    output.answer(fields, _summary(weights, target))


def _row(c: Checkup) -> str:
    bar = "#" * round(20 * c.score)
    return f"{c.seconds:8.1f} {c.games:11,} {c.error:7.3f}   {_share(c)}  {bar}"


def _share(checkup: Checkup) -> str:
    return f"{checkup.score:4.0%} ({checkup.low:.0%} to {checkup.high:.0%})".ljust(19)


def _summary(weights: games.Weights, target: Target) -> str:
    training = weights.training
    kind = f"a network of {weights.hidden} hidden units" if weights.hidden else "linear weights"
    use = f", for {weights.algorithm}" if weights.algorithm else ""
    effort = f"from {training['games']:,} games in {training['seconds']:.0f} s"
    lines = [f"Learned {kind} {effort}{use}."]
    lines.append(weights.verdict)
    if training["interrupted"]:
        lines.append("It was interrupted. The same command goes on with it.")
    return "\n".join([*lines, f"Saved to {target.path}. To use it: {target.use}"])
