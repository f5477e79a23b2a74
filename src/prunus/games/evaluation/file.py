"""The JSON files of weights and checkpoints. `docs/reference/index.md` gives the format."""

from __future__ import annotations

import base64
import dataclasses
import hashlib
import json
import math
import typing
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.files.saving import PathLike, save_text
from prunus.files.versioned import Format
from prunus.games.core.errors import WeightsError
from prunus.games.core.limits import MAX_HIDDEN, MAX_MOVE_SLOTS, MAX_PLAYERS, MAX_SLOTS, MAX_WEIGHTS
from prunus.games.evaluation import codes, inputs, slots
from prunus.games.evaluation.network import Network, Shape, Singles
from prunus.games.evaluation.nnue import SEARCHES, Nnue, NnueShape
from prunus.native.lanes import LANES

VERSION = 2

_MOST_BYTES = 512 << 20
_KINDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(Shape, inputs.Features, *inputs.Part.__args__),
        *(NnueShape, slots.Encoding, *slots.Part.__args__, *codes.Code.__args__),
    )
}
_WIDEST_DIGIT = 8


def _format(kind: str) -> Format:
    return Format(f"prunus-{kind}", VERSION, f"a Prunus {kind} file", WeightsError)


def write(path: PathLike, kind: str, content: dict[str, Any]) -> None:
    whole = {**_format(kind).header, **content, "sha256": _digest(content)}
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in whole.items())
    save_text(path, "{\n" + ",\n".join(lines) + "\n}\n", "ascii")


def _digest(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@contextmanager
def reading(path: PathLike, kind: str) -> Iterator[dict[str, Any]]:
    """Yield the file's content. Whatever is then found wrong with it is a `WeightsError`."""
    with Path(path).open("rb") as stream:
        content = _format(kind).parse(stream.read(_MOST_BYTES), path)
    if content.pop("sha256", None) != _digest(content):
        raise WeightsError(f"{path} is damaged: its checksum does not match")
    try:
        yield content
    except WeightsError:
        raise
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        RecursionError,
        zlib.error,
    ) as error:
        raise WeightsError(f"{path} is damaged: {type(error).__name__}: {error}") from None


def packed(numbers: Singles, readable: bool = False) -> list[float] | str:
    if readable:
        return [float(str(number)) for number in numbers]  # The shortest text that is exact.
    return base64.b64encode(numbers.astype("<f4").tobytes()).decode()


def unpacked(stored: list[float] | str, size: int) -> Singles:
    if isinstance(stored, str):
        numbers = np.frombuffer(base64.b64decode(stored, validate=True), "<f4").astype(np.float32)
    else:
        numbers = np.array(stored, np.float32)
    if numbers.shape != (size,) or not np.isfinite(numbers).all():
        raise ValueError(f"it must have {size} finite numbers")
    return numbers


def squeezed(array: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(array.tobytes(), 1)).decode()


def unsqueezed(stored: str, kind: Any, count: int) -> NDArray[Any]:
    size = count * np.dtype(kind).itemsize
    data = zlib.decompressobj().decompress(base64.b64decode(stored, validate=True), size + 1)
    if len(data) != size:
        raise ValueError(f"it must have {count} numbers")
    return np.frombuffer(data, kind).copy()


def to_plain(value: Any) -> Any:
    if not dataclasses.is_dataclass(value):
        return list(value) if isinstance(value, tuple) else value
    fields = {f.name: to_plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    return {"kind": type(value).__name__, **fields}


def from_plain(value: Any) -> Any:
    if not isinstance(value, dict):
        return tuple(map(from_plain, value)) if isinstance(value, list) else value
    fields = {name: from_plain(item) for name, item in value.items() if name != "kind"}
    part = _KINDS[value["kind"]](**fields)
    for name, kind in _types_of(value["kind"]).items():
        if not isinstance(getattr(part, name), kind):
            raise TypeError(f"{name} of {value['kind']} must be {getattr(kind, '__name__', kind)}")
    if not _is_possible(part):
        raise ValueError(f"its {value['kind']} is impossible")
    return part


@cache
def _types_of(kind: str) -> dict[str, Any]:
    plain = {float: float | int, tuple[Any, ...]: tuple}
    return {
        name: plain.get(hint, hint) for name, hint in typing.get_type_hints(_KINDS[kind]).items()
    }


def _is_possible(part: Any) -> bool:
    """Kernels and compiled rules trust these sizes."""
    match part:
        case Shape(hidden=0):
            is_plain = part == Shape(part.inputs, 0) and isinstance(part.inputs, inputs.Features)
            return is_plain and 0 < part.size <= MAX_WEIGHTS
        case Shape():
            return _has_layers(part) and part.inputs.size > 0
        case NnueShape():
            counts = part.inputs.position.counts()
            are_small = all(
                min(own) >= 0
                and len(set(own)) == len(own)
                and math.prod(counts[at] for at in own) < codes.PRIME
                for own in part.patterns
            )
            are_few = len(part.patterns) <= MAX_SLOTS and 1 <= part.players <= MAX_PLAYERS
            is_based = all(isinstance(x, float) and math.isfinite(x) for x in part.base)
            return is_based and are_small and are_few and _has_layers(part)
        case slots.Encoding():
            return part.view in slots.VIEWS and part.move.size <= MAX_MOVE_SLOTS
        case codes.Level() if not (part.step > 0 and math.isfinite(part.low)):
            return False
        case slots.Digits() if not 0 < part.bits <= _WIDEST_DIGIT:
            return False
        case slots.Counts() if not 0 < part.most < codes.PRIME:
            return False
        case slots.Cell() | slots.Length() if part.code.count > codes.PRIME:
            return False
    if isinstance(part, codes.Code):
        return part.count > 0
    return not isinstance(part, slots.Part) or 0 < part.size <= MAX_SLOTS


def _has_layers(shape: Shape | NnueShape) -> bool:
    return (
        shape.hidden in range(LANES, MAX_HIDDEN + 1, LANES)
        and 1 <= shape.heads <= MAX_PLAYERS + 1
        and 1 <= shape.outputs <= MAX_PLAYERS
        and shape.size <= MAX_WEIGHTS
    )


def network_content(network: Network | Nnue) -> dict[str, Any]:
    content = {"shape": to_plain(network.shape)}
    if isinstance(network, Nnue):
        halves = network.numbers.astype("<f2")
        return content | {"search": network.search, "numbers": squeezed(halves)}
    return content | {"numbers": packed(network.numbers, readable=not network.shape.hidden)}


def network_from(content: dict[str, Any]) -> Network | Nnue:
    shape = from_plain(content["shape"])
    if isinstance(shape, Shape):
        return Network(shape, unpacked(content["numbers"], shape.size))
    if not isinstance(shape, NnueShape) or content["search"] not in SEARCHES:
        raise ValueError("it holds no network")
    numbers = unsqueezed(content["numbers"], "<f2", shape.size)
    if not np.isfinite(numbers).all():
        raise ValueError("its numbers must be finite")
    return Nnue(shape, numbers, content["search"])
