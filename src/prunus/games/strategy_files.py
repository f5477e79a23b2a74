"""What the files of pure and of mixed strategies share: JSON, with a format and a version."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from prunus.files.saving import save_text
from prunus.games.errors import StrategyError


def write_document(path: Path, header: Mapping[str, Any], name: str, rows: Iterable[Any]) -> None:
    """Each row gets a line."""
    opening = json.dumps(header, allow_nan=False).removesuffix("}")
    lines = ",\n".join(map(json.dumps, rows))
    save_text(path, f'{opening}, "{name}": [\n{lines}\n]}}\n', "ascii")


def read_document(path: Path, form: str, newest: int) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes())  # bytes, so that the encoding is detected
    except (ValueError, RecursionError) as error:
        raise StrategyError(f"{path} is damaged or not a strategy: bad JSON ({error})") from None
    if not isinstance(data, dict) or data.get("format") != form:
        raise StrategyError(f'{path} is not a strategy of this kind: it lacks "format": "{form}"')
    version = data.get("version")
    if type(version) is int and version > newest:
        raise StrategyError(
            f"{path} has format version {version}, and this Prunus reads up to {newest}. "
            "Upgrade Prunus to open it."
        )
    require_fields(path, version=type(version) is int and version >= 1)
    return data


def require_fields(path: Path, **valid: object) -> None:
    for name, is_valid in valid.items():
        if not is_valid:
            raise StrategyError(f'{path} is damaged: "{name}" is missing or invalid')
