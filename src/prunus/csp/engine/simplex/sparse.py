"""Sparse vectors and matrices of floats."""

from __future__ import annotations

from prunus.native.arena import Arena
from prunus.native.primitives import lowest_bit
from prunus.native.structs import Pointer, Struct, inline, routine

NEGLIGIBLE = 1e-12
LOG_BITS, LAST_BIT = 6, 63


class Element(Struct):
    value: float
    index: int


class Matrix(Struct):
    """By lines, which are its rows or its columns."""

    starts: Pointer[int]  # the end of a line is the start of the next
    elements: Pointer[Element]


class Vector(Struct):
    """A bit marks each value that may not be zero, so that a pass skips 64 zeros at a step."""

    values: Pointer[float]
    bits: Pointer[int]
    indices: Pointer[int]  # of the values that are not zero, as `gather` left them
    count: int


def new_matrix(arena: Arena, lines: int, elements: int) -> Matrix:
    arena.reserve(matrix := Matrix(), starts=lines + 2, elements=elements)
    return matrix


def new_vector(arena: Arena, size: int) -> Vector:
    arena.reserve(vector := Vector(), values=size, bits=words_for(size), indices=size)
    return vector


@inline
def words_for(size: int) -> int:
    return (size >> LOG_BITS) + 1


@inline
def set_bit(bits: Pointer[int], index: int) -> None:
    bits[index >> LOG_BITS] |= 1 << (index & LAST_BIT)


@inline
def add(vector: Vector, index: int, value: float) -> None:
    vector.values[index] += value
    set_bit(vector.bits, index)


@inline
def add_line(vector: Vector, matrix: Matrix, line: int, factor: float) -> int:
    """Return the length of the line."""
    first, stop = matrix.starts[line], matrix.starts[line + 1]
    for place in range(first, stop):
        element = matrix.elements[place]
        add(vector, element.index, factor * element.value)
    return stop - first


@routine
def gather(vector: Vector, size: int) -> None:
    count = 0
    for word in range(words_for(size)):
        bits = vector.bits[word]
        while bits:
            index = (word << LOG_BITS) + lowest_bit(bits)
            bits &= bits - 1
            if abs(vector.values[index]) > NEGLIGIBLE:
                vector.indices[count] = index
                count += 1
            else:
                vector.values[index] = 0.0
                vector.bits[word] ^= 1 << (index & LAST_BIT)
    vector.count = count


@routine
def clear(vector: Vector) -> None:
    """For one that has not changed since it was gathered."""
    for place in range(vector.count):
        index = vector.indices[place]
        vector.values[index], vector.bits[index >> LOG_BITS] = 0.0, 0
    vector.count = 0


@routine
def transpose(source: Matrix, lines: int, target: Matrix, across: int) -> None:
    starts = target.starts
    for line in range(across + 2):
        starts[line] = 0
    for place in range(source.starts[lines]):
        starts[source.elements[place].index + 2] += 1
    for line in range(across):
        starts[line + 2] += starts[line + 1]
    for line in range(lines):
        for place in range(source.starts[line], source.starts[line + 1]):
            old = source.elements[place]
            new = target.elements[starts[old.index + 1]]
            new.index, new.value = line, old.value
            starts[old.index + 1] += 1
