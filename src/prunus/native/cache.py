"""The disk cache of machine code.

A file is named by the hash of everything that went into it and starts with a checksum, so a stale
or damaged one is never used. The cache only saves time: every failure to use it is ignored.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import secrets
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_MAX_FILES = 2000


def directory() -> Path:
    named = os.environ.get("PRUNUS_CACHE")
    return Path(os.path.expanduser(named)) if named else _default()  # noqa: PTH111 (it never raises)


def made_directory() -> Path:
    (folder := directory()).mkdir(_mode(), parents=True, exist_ok=True)
    return folder


def _mode() -> int:
    """A cache that is named may serve other users, as in a container. They can never write it."""
    return 0o755 if os.environ.get("PRUNUS_CACHE") else 0o700


@functools.cache
def _default() -> Path:
    """The user's cache directory or, for a user with no home, one among the temporary files."""
    places: list[Callable[[], Path]] = [
        lambda: platformdirs.user_cache_path("prunus"),
        lambda: Path(tempfile.gettempdir(), f"prunus-cache-{_user()}"),
    ]
    for place in places:
        with contextlib.suppress(OSError, RuntimeError, KeyError):
            if (folder := place()).is_absolute():
                folder.mkdir(0o700, parents=True, exist_ok=True)
                if _secure(folder):
                    return folder
    return Path(os.devnull)


def _secure(folder: Path) -> bool:
    """Keep others from writing to a folder, and tell whether it can then be used."""
    if sys.platform == "win32":  # Both places are in the user's profile.
        return True
    if not {folder.lstat().st_uid, folder.stat().st_uid} <= {_user(), 0}:
        return False
    if folder.stat().st_mode & 0o022:
        folder.chmod(0o700)
    return os.access(folder, os.R_OK | os.X_OK)


def _user() -> int:
    return os.geteuid() if hasattr(os, "geteuid") else 0


def cached(ingredients: Iterable[str], build: Callable[[], bytes]) -> bytes:
    """Return what `build` makes of these ingredients, from the cache if it is there."""
    path = path_for(ingredients)
    if (content := used(path)) is None:
        write(path, content := build())
    return content


def used(path: Path) -> bytes | None:
    """Read a file, and put off its turn to be dropped."""
    if (content := read(path)) is not None:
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
        _write(probe := path_for([secrets.token_hex()]), b"")
        probe.unlink()
    except OSError as error:
        return f"the cache {directory()} cannot be written: {error.strerror}"
    return None


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def read(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            # In a folder that is open to all, such as /tmp, anyone could have put code there.
            if os.fstat(file.fileno()).st_uid not in (_user(), 0, path.parent.stat().st_uid):
                return None
            stored = file.read()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if checksum == _checksum(path, content) else None


def _write(path: Path, content: bytes) -> None:
    # Renaming is atomic, so two first runs at once each leave a whole file.
    draft = made_directory() / f"{secrets.token_hex(8)}.part"
    try:
        draft.touch(_mode() & 0o666, exist_ok=False)
        draft.write_bytes(_checksum(path, content) + content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _trim(folder: Path) -> None:
    """Drop the least recently used half of a full cache."""
    files = list(folder.glob("*.code"))
    if len(files) > _MAX_FILES:
        for path in sorted(files, key=last_used)[: _MAX_FILES // 2]:
            path.unlink(missing_ok=True)
