"""The disk cache of machine code.

A file is named by the hash of everything that went into it and starts with a checksum, so a stale
or damaged one is never used. The cache only saves time: every failure to use it is ignored.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_MAX_FILES = 2000


def directory() -> Path:
    return Path(os.environ.get("PRUNUS_CACHE") or platformdirs.user_cache_dir("prunus"))


def cached(ingredients: Iterable[str], build: Callable[[], bytes]) -> bytes:
    """Return what `build` makes of these ingredients, from the cache if it is there."""
    path = path_for(ingredients)
    content = read(path)
    if content is None:
        write(path, content := build())
    else:
        with contextlib.suppress(OSError):
            path.touch()
    return content


def path_for(ingredients: Iterable[str]) -> Path:
    name = hashlib.sha256("\0".join(ingredients).encode()).hexdigest()[:40]
    return directory() / f"{name}.code"


def write(path: Path, content: bytes) -> None:
    with contextlib.suppress(OSError):
        _write(path, content)
        _trim(path.parent)


def last_used(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def why_unwritable() -> str | None:
    try:
        directory().mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory()).close()
    except OSError as error:
        return f"the cache {directory()} cannot be written: {error.strerror}"
    return None


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if checksum == _checksum(path, content) else None


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Renaming is atomic, so two first runs at once each leave a whole file.
    handle, temporary = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(_checksum(path, content) + content)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def _trim(folder: Path) -> None:
    """Drop the least recently used half of a full cache."""
    files = list(folder.glob("*.code"))
    if len(files) > _MAX_FILES:
        for path in sorted(files, key=last_used)[: _MAX_FILES // 2]:
            path.unlink(missing_ok=True)
