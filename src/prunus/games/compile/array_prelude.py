"""NumPy's functions, in the Python that the compiler takes. See `prelude`."""

# mypy: allow-untyped-defs, allow-untyped-calls

import numpy as np


def common(value, *peers):
    """`value` in the dtype that it has in common with its peers. The compiler has its own."""
    return np.result_type(value, *peers).type(value)


def total(array):
    if array.dtype.kind == "u":
        return _added(array, np.uint64(0))
    return _added(array, np.float64(0) if array.dtype.kind == "f" else np.int64(0))


def _added(array, result):
    for item in array.flat:
        result = result + item
    return result


def any_(array):
    return np.bool_(any(array.flat))


def all_(array):
    return np.bool_(all(array.flat))


def count_nonzero(array):
    count = 0
    for item in array.flat:
        count += 1 if item else 0
    return COUNT(count)


def _numbers(array):
    for item in array.flat:
        assert item == item  # NumPy has rules of its own for NaN.
        yield item


def greatest(array):
    return max(_numbers(array))


def least(array):
    return min(_numbers(array))


def argmax(array):
    return np.int64(max(enumerate(_numbers(array)), key=lambda pair: pair[1])[0])


def argmin(array):
    return np.int64(min(enumerate(_numbers(array)), key=lambda pair: pair[1])[0])


def mean(array):
    return total(array) / array.size


def choose(condition, a, b):
    return common(a, b) if condition else common(b, a)


def maximum(a, b):
    assert a == a and b == b
    return choose(a >= b, a, b)


def minimum(a, b):
    assert a == a and b == b
    return choose(a <= b, a, b)


def sign(x):
    assert x == x
    return common(1 if x > 0 else -1 if x < 0 else 0, x)


def absolute(x):
    return common(abs(x))


def clip(x, low, high):
    return minimum(maximum(x, low), high)


def dot(a, b):
    a, b = np.asarray(a), np.asarray(b)
    if a.ndim == 1 and b.ndim == 1:
        assert len(a) == len(b)
        products = a * b
        return products.dtype.type(products.sum())
    if b.ndim == 1:
        return np.array([dot(row, b) for row in a])
    return np.array([dot(a, column) for column in b.T]).T


def trace(array, offset=0):
    return np.diagonal(array, offset).sum()


def corner(array, offset):
    """The part of a matrix that starts where a diagonal does."""
    return array[max(-offset, 0) :, max(offset, 0) :]


def rot90(array):
    return np.fliplr(array).T


def flatnonzero(array):
    return np.nonzero(np.asarray(array).flatten())[0]


def array_equal(a, b):
    a, b = np.asarray(a), np.asarray(b)
    return a.shape == b.shape and bool((a == b).all())


def arange(*bounds):
    numbers = range(*bounds)
    result = np.zeros(len(numbers), dtype=np.int64)
    for at, number in enumerate(numbers):
        result[at] = number
    return result


def zeros_like(array):
    return np.zeros(array.shape, dtype=array.dtype)


def masked(array, mask):
    assert array.shape == mask.shape
    return array.flatten()[np.flatnonzero(mask)]


def assign_masked(array, mask, value):
    assert array.shape == mask.shape
    for place in np.argwhere(mask):
        array[_spread(*place)] = value


def _spread(*items):
    return items


COUNT = type(np.count_nonzero(np.zeros(1)))

REDUCTIONS = {
    "all": all_, "any": any_, "argmax": argmax, "argmin": argmin, "mean": mean,
    "count_nonzero": count_nonzero, "max": greatest, "min": least, "sum": total,
}
ELEMENTWISE = {"abs": absolute, "clip": clip, "maximum": maximum, "minimum": minimum, "sign": sign}
OTHERS = {
    function.__name__: function
    for function in (arange, array_equal, dot, flatnonzero, rot90, trace, zeros_like)
}
