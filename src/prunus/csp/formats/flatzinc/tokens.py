"""FlatZinc's items and their tokens, and the expressions that those spell."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from prunus.csp.formats.flatzinc.program import INFINITY, Annotation, domain_of
from prunus.csp.formats.source import FormatError, Source

MAX_NESTING = 50
"""Brackets within brackets. Only annotations have more than two."""

_MAX_DIGITS = 40
_UNCLOSED = re.compile(r'"(?:[^"\\\n]|\\.)*+')
_STRING = rf'{_UNCLOSED.pattern}"?'
"""One that is not closed ends with its line, so that no text is scanned twice."""

_COMMENT = r"%[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_ITEM = re.compile(rf'(?:\s++|{_COMMENT})*+((?:[^;"%/]++|{_STRING}|{_COMMENT}|/)*+;?)')
_TOKEN = re.compile(
    rf"[][,()]|[A-Za-z_]\w*|[-+]?(?:0[xo]\w+|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|infinity)"
    rf"|::|\.\.|{_STRING}|{_COMMENT}|\S",
    re.ASCII,
)
_NUMBER = re.compile(r"[-+]?\d", re.ASCII)
_LITERALS = {
    "true": True,
    "false": False,
    "infinity": INFINITY,
    "+infinity": INFINITY,
    "-infinity": -INFINITY,
}
_END = "the end of the file"


INTEGER = r"-?[0-9]{1,18}+"
SET = rf"\{{{INTEGER}(?:,{INTEGER})*+\}}"
_SPELT = re.compile(rf"({INTEGER})(?:\.\.({INTEGER}))?|{SET}")
_LISTING = re.compile(r'(array [^=%/"]*+)= *+\[([\w, -]*+)\] *+;', re.ASCII)
_LIST = "[...]"
"""A token that stands for a whole list."""


class Names(dict[str, Any]):
    """What each declared name stands for. Plain integers, and sets of them, need no declaring."""

    def __missing__(self, text: str) -> Any:
        if (match := _SPELT.fullmatch(text)) is None:
            raise KeyError(text)
        first, last = match.groups()
        if first is None:
            self[text] = domain_of(map(int, text[1:-1].split(",")))
        else:
            self[text] = int(first) if last is None else range(int(first), int(last) + 1)
        return self[text]

    def listed(self, text: str) -> list[Any]:
        """The values between commas. It raises a `KeyError` if there is anything else."""
        return list(map(self.__getitem__, text.replace(", ", ",").split(","))) if text else []


def _text_of(source: Source) -> str:
    """What a compiler writes needs no guess at its encoding."""
    data = source.data
    is_plain = data.isascii() and not any(byte in data for byte in b"\0\r\x1a")
    return data.decode() if is_plain else source.text


class Tokens:
    """Reads one item at a time, which keeps a large file's tokens out of memory."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._tokens: list[str] = []
        self._at = 0
        self.text = _text_of(source)
        self.position = 0
        """In the text, of the end of the last item that was read."""
        self.line, self.counted = 1, 0
        """The line on which that item starts, and a position on it."""
        self.known = Names(_LITERALS)

    def load_item(self) -> bool:
        """Go on to the next item, if there is one."""
        match = _ITEM.match(self.text, self.position)
        assert match is not None
        if not (item := match[1]):
            return False
        self.line += self.text.count("\n", self.counted, match.start(1))
        self.counted, self.position = match.span(1)
        self._tokens, self._at = [*self._tokens_in(item), _END], 0
        return True

    def _tokens_in(self, item: str) -> list[str]:
        if listing := _LISTING.fullmatch(item):  # It may have a million elements.
            with suppress(KeyError):
                self.known[_LIST] = self.known.listed(listing[2])
                return [*_TOKEN.findall(listing[1]), "=", _LIST, ";"]
        tokens = _TOKEN.findall(item)
        if "%" in item or "/*" in item:
            return [token for token in tokens if not token.startswith(("%", "/*"))]
        return tokens

    def error(self, message: str) -> FormatError:
        return self._source.error(message, self.line)

    def unexpected(self, wanted: str) -> FormatError:
        found = _END if self.next == _END else repr(self.next[:40])
        return self.error(f"expected {wanted}, but found {found}")

    @property
    def next(self) -> str:
        return self._tokens[self._at]

    def accept(self, token: str) -> bool:
        found = self._tokens[self._at] == token
        self._at += found
        return found

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.accept(token):
                raise self.unexpected(repr(token))

    def skip_brackets(self) -> None:
        """Pass over `(...)`, which holds no round brackets of its own."""
        self.expect("(")
        while self.next not in (")", "(", ";", _END):
            self._at += 1
        self.expect(")")

    def name(self) -> str:
        token = self._tokens[self._at]
        if not token.isidentifier():
            raise self.unexpected("a name")
        self._at += 1
        return token

    def annotations(self) -> list[Annotation]:
        found = []
        while self._tokens[self._at] == "::":
            self._at += 1
            found.append(self._annotation(0))
        return found

    def values(self, closing: str, depth: int = 0, annotating: bool = False) -> list[Any]:
        """The expressions up to the closing bracket."""
        if depth > MAX_NESTING:
            raise self.error(f"brackets nest more than {MAX_NESTING} deep, the limit")
        tokens, known, found = self._tokens, self.known, []
        while (token := tokens[at := self._at]) != closing:
            if token in known and (after := tokens[at + 1]) in (",", closing):
                found.append(known[token])  # Most of any file is read here.
                self._at = at + 1 + (after == ",")
                continue
            found.append(self.value(depth + 1, annotating))
            if not self.accept(",") and self.next != closing:
                raise self.unexpected(f"',' or {closing!r}")
        self._at += 1
        return found

    def value(self, depth: int = 0, annotating: bool = False) -> Any:
        token = self._tokens[self._at]
        if token not in self.known:
            if not _NUMBER.match(token):
                return self._compound(token, depth, annotating)
            self.known[token] = self._number(token)
        self._at += 1
        value, following = self.known[token], self._tokens[self._at]
        if following == "..":
            return self._range(value, depth)
        if following == "[":
            return self._entry(token, value, depth)
        if following == "(" and annotating:  # A variable may have an annotation's name.
            self._at -= 1
            return self._annotation(depth)
        return value

    def _compound(self, token: str, depth: int, annotating: bool) -> Any:
        if self.accept("["):
            return self.values("]", depth, annotating)
        if self.accept("{"):
            members = self.values("}", depth)
            if all(type(member) is int for member in members):
                return domain_of(members)
            if all(type(member) is float for member in members):
                return tuple(members)
            raise self.error("a set must hold numbers of one kind")
        if token.startswith('"'):
            if _UNCLOSED.fullmatch(token):
                raise self.error("a string is not closed")
            self._at += 1
            return token
        if not token.isidentifier():
            raise self.unexpected("a value")
        if not annotating:
            raise self.error(f"{token} is not declared")
        return self._annotation(depth)

    def _annotation(self, depth: int) -> Annotation:
        name = self.name()
        return Annotation(name, self.values(")", depth, True) if self.accept("(") else [])

    def _number(self, token: str) -> int | float:
        if len(token) > _MAX_DIGITS and "." not in token:
            raise self.error(f"a number has more than {_MAX_DIGITS} digits, the limit")
        try:
            if "x" in token or "o" in token:
                return int(token, 0)
            return int(token) if token.lstrip("+-").isdigit() else float(token)
        except ValueError:
            raise self.unexpected("a number") from None

    def _range(self, low: Any, depth: int) -> range | tuple[float, float]:
        """A tuple stands for a set of floats, of which nothing is ever asked."""
        self.expect("..")
        high = self._operand(depth)
        if type(low) is type(high) is int:
            return range(low, high + 1)
        if type(low) in (int, float) and type(high) in (int, float):
            return low, high
        raise self.error("the ends of a range must be numbers")

    def _entry(self, name: str, array: Any, depth: int) -> Any:
        self.expect("[")
        index = self._operand(depth)
        self.expect("]")
        if not isinstance(array, list) or type(index) is not int or not 1 <= index <= len(array):
            raise self.error(f"{name} has no element {getattr(index, 'name', index)}")
        return array[index - 1]

    def _operand(self, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise self.error(f"an expression nests more than {MAX_NESTING} deep, the limit")
        return self.value(depth + 1)
