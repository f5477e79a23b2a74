"""Sums in which each letter stands for a different digit, such as SEND+MORE=MONEY."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from prunus.csp import Model, all_different, linear
from prunus.csp.problems.equations import Side, Term, read, written
from prunus.csp.problems.puzzle import Answer, Puzzle

_LARGEST = 10**18
"""Below the model's limit of 2**60."""

Digits = list[Any]
"""Of a number, from the units up: variables or integers."""


def cryptarithm(puzzle: str = "SEND+MORE=MONEY") -> Puzzle:
    """A variable for each letter, named in upper case. Words are joined by `+`, `-` and `*`.

    A digit stands for itself. A word of several characters does not start with a letter that is 0.
    """
    left, right = read(puzzle)
    terms = left + [Term(-sign, words) for sign, words in right]
    words = [word for term in terms for word in term.words]
    letters = list(dict.fromkeys(c for word in words for c in word if c.isalpha()))
    if not letters:
        raise ValueError("the cryptarithm has no letters to find")

    model = Puzzle(partial(_picture, left, right))
    digit = {letter: model.var(letter, range(10)) for letter in letters}
    model.require(all_different(digit.values()), name=f"the {len(letters)} letters all differ")
    for first in dict.fromkeys(word[0] for word in words if len(word) > 1 and word[0] in digit):
        model.require(digit[first] != 0, name=f"{first} starts a word, so it is not 0")

    digits = {word: [digit[c] if c in digit else int(c) for c in word[::-1]] for word in words}
    if sum(10**term.digits for term in terms) <= _LARGEST:
        model.require(_total(terms, digits) == 0, name="the arithmetic is right")
    else:
        model.require(_by_columns(model, terms, digits), name="the arithmetic is right")
    return model


def _total(terms: list[Term], digits: Mapping[str, Digits]) -> Any:
    def value(word: str) -> Any:
        return linear([10**place for place in range(len(word))], digits[word])

    return sum(sign * math.prod(map(value, words)) for sign, words in terms)


def _by_columns(model: Model, terms: list[Term], digits: Mapping[str, Digits]) -> list[Any]:
    """Long addition and multiplication, whose numbers stay small however long the words are."""
    conditions = []

    def carry(name: str, columns: list[Any], result: Digits, most: int) -> None:
        """The columns, each from `-9 * most` to `9 * most`, add up to the result."""
        carries = [0, *model.vars(name, len(columns) - 1, range(-most - 1, most + 2)), 0]
        for place, column in enumerate(columns):
            conditions.append(column + carries[place] == result[place] + 10 * carries[place + 1])

    def multiply(name: str, a: Digits, b: Digits) -> Digits:
        columns: list[Any] = [0] * (len(a) + len(b))
        for i, x in enumerate(a):
            for j, y in enumerate(b):
                columns[i + j] += x * y
        product = list(model.vars(f"product {name}", len(columns), range(10)))
        carry(f"carry {name}", columns, product, 9 * min(len(a), len(b)))
        return product

    totals: list[Any] = [0] * max(term.digits for term in terms)
    for number, (sign, (first, *factors)) in enumerate(terms, 1):
        value = digits[first]
        for step, factor in enumerate(factors, 1):
            value = multiply(f"{number}.{step}", value, digits[factor])
        for place, digit in enumerate(value):
            totals[place] += sign * digit
    carry("carry", totals, [0] * len(totals), len(terms))
    return conditions


def _picture(left: Side, right: Side, solution: Answer) -> str:
    def solved(word: str) -> str:
        return "".join(str(solution[c]) if c.isalpha() else c for c in word)

    both = zip(written(left, right, str), written(left, right, solved), strict=True)
    return "\n".join(f"{letters}    {digits}" for letters, digits in both)
