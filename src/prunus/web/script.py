"""The one Python file that the workbench runs."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

from prunus.frontend.errors import BadInput


@dataclass(frozen=True)
class Script:
    path: str
    wanted: str | None = None
    """The name of its game or model, if it has several."""
    settings: list[str] = field(default_factory=list)
    weights: str | None = None

    @classmethod
    def named(cls, text: str, settings: list[str], weights: str | None) -> Script:
        if not (parts := re.fullmatch(r"(.+\.py)(?::(.*))?", text)):
            raise BadInput(
                f"{text!r} is not a file.py[:name]. The bundled games are always there, and a "
                "problem's file is opened on the page, under Solve."
            )
        if not Path(parts[1]).is_file():
            raise BadInput(f"there is no file {parts[1]}")
        return cls(parts[1], parts[2], settings, weights)

    def version(self) -> str:
        """It changes with the file, with the modules beside it, and with the weights."""
        files = sorted(Path(self.path).resolve().parent.glob("*.py"))
        stamps = []
        for file in [*files, *map(Path, filter(None, [self.weights]))]:
            with suppress(OSError):  # An editor may save by removing and renaming.
                stamps.append((file.name, file.stat().st_mtime_ns, file.stat().st_size))
        return str(crc32(ascii(stamps).encode()))
