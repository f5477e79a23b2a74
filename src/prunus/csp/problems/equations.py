"""Reading and writing the equation of a cryptarithm. Its text is never evaluated."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

MAX_LENGTH = 20_000
MAX_PRODUCT_DIGITS = 200

_SIGNS = str.maketrans({"\N{MULTIPLICATION SIGN}": "*", "\N{MINUS SIGN}": "-"})


class Term(NamedTuple):
    """Plus or minus a product of words."""

    sign: int
    words: list[str]

    @property
    def digits(self) -> int:
        """The most that its value can have."""
        return sum(map(len, self.words))


Side = list[Term]


def read(text: str) -> tuple[Side, Side]:
    if not isinstance(text, str):
        raise TypeError(f"a cryptarithm is given as text, not as {type(text).__name__}")
    if len(text) > MAX_LENGTH:
        raise ValueError(f"a cryptarithm may have at most {MAX_LENGTH:,} characters")
    text = text.translate(_SIGNS).upper()
    for character in text:
        if not (character.isalpha() or character.isspace() or character in "0123456789+-*="):
            raise ValueError(
                f"a cryptarithm has only letters, digits and + - * =, not {character!r}"
            )
    sides = re.split("==?", text)
    if len(sides) != 2:
        raise ValueError("a cryptarithm has exactly one =, as in SEND+MORE=MONEY")
    return _side(sides[0], "left"), _side(sides[1], "right")


def _side(text: str, which: str) -> Side:
    signed = text.strip() if text.lstrip().startswith("-") else f"+{text}"
    terms = []
    for sign, product in re.findall(r"([+-])([^+-]*)", signed):
        term = Term(1 if sign == "+" else -1, [word.strip() for word in product.split("*")])
        for word in term.words:
            if not word:
                raise ValueError(f"a word is missing on the {which} of the cryptarithm's =")
            if not word.isalnum():
                raise ValueError(f"the cryptarithm needs +, - or * between the words of {word!r}")
        if len(term.words) > 1 and term.digits > MAX_PRODUCT_DIGITS:
            raise ValueError(
                f"a product in a cryptarithm may have {MAX_PRODUCT_DIGITS} digits at most"
            )
        terms.append(term)
    return terms


def written(left: Side, right: Side, spell: Callable[[str], str]) -> list[str]:
    """The lines of the sum as it is set out by hand. All have one length."""

    def rows(side: Side) -> list[tuple[str, str]]:
        return [
            ("-" if term.sign < 0 else "+" if place else " ", " * ".join(map(spell, term.words)))
            for place, term in enumerate(side)
        ]

    above, below = rows(left), rows(right)
    width = max(len(product) for _, product in above + below)
    lines = [f"{sign} {product:>{width}}" for sign, product in above + below]
    lines.insert(len(above), "=" * (width + 2))
    return lines
