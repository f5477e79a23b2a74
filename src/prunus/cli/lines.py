"""Reading a text file of one item a line, however an editor saved it."""

from __future__ import annotations

import codecs
import re
import sys
from pathlib import Path

from prunus.cli.errors import BadInput

_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Byte-order marks recur where files were joined; DOS tools end a file with Ctrl-Z.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """Return the lines that are neither blank nor `#` comments. The path `-` is standard input."""
    data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    try:
        text = _decode(data)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise BadInput(f"{path} is not a text file")
    lines = (line.strip() for line in re.split(r"\r*\n|\r", text.translate(_INVISIBLE)))
    return [(number, line) for number, line in enumerate(lines, 1) if line and line[0] != "#"]


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    if data[:2].count(0) == 1:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252")
