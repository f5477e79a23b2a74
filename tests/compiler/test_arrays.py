"""Compiled NumPy against the real one: values, dtypes, shapes, and what is shared."""

import copy

import numpy as np
import pytest

from compiler.harness import agrees, plays_alike, refusal, run_function
from prunus.games import Game

WEIGHTS = np.arange(12).reshape(3, 4) - 4
BY_COLUMN = np.asfortranarray(WEIGHTS * 2)
LINES = np.array([[0, 1, 2], [3, 4, 5], [0, 2, 4]])
CUBE = np.arange(24).reshape(2, 3, 4)
NOISE = np.random.default_rng(0).normal(size=(19, 19))
BITS = np.array([1, 2**63 + 5, 2**64 - 1], dtype=np.uint64)


def inputs():
    """An int8 board `b`, an int64 vector `v`, and two ints that are often out of range."""
    rng = np.random.default_rng(1)
    return [
        (rng.integers(-1, 2, (3, 4), dtype=np.int8), rng.integers(0, 6, 6), i, j)
        for i in (-7, -2, 0, 1, 2, 9)
        for j in (-1, 0, 1, 4)
    ]


def spell(result):
    """An array of any shape as something that can be a move."""
    if isinstance(result, np.ndarray):
        return result.shape, result.dtype.num, list(result.flat)
    return result


def spelled(function):
    return lambda b, v, i, j: spell(function(b.copy(), v.copy(), i, j))


def cases(**functions):
    return pytest.mark.parametrize("function", functions.values(), ids=functions.keys())


@cases(
    item=lambda b, v, i, j: b[i, j],
    row=lambda b, v, i, j: b[i],
    window=lambda b, v, i, j: b[i:, :j],
    steps=lambda b, v, i, j: b[::-1, j::2],
    new_axes=lambda b, v, i, j: b[None, ..., j, None],
    tuple_of_array=lambda b, v, i, j: b[tuple(np.array([i, j]))],
    mask=lambda b, v, i, j: b[b > i],
    mask_of_rows=lambda b, v, i, j: b[b[:, 0] >= 0],
    mask_of_columns=lambda b, v, i, j: b[i, b[0] == 0],
    mask_of_wrong_length=lambda b, v, i, j: b[:, v[: j + 4] > 2],
    pairs=lambda b, v, i, j: b[[0, i], [j, 1]],
    table=lambda b, v, i, j: v[LINES + j],
    list_that_may_be_empty=lambda b, v, i, j: v[list(range(j))],
    indices_side_by_side=lambda b, v, i, j: CUBE[:, i, [0, j]],
    indices_apart=lambda b, v, i, j: CUBE[1, :, [i, j]],
    found=lambda b, v, i, j: WEIGHTS[np.where(b == i)],
    flat=lambda b, v, i, j: b.T.flat[i * 2],
    by_column=lambda b, v, i, j: BY_COLUMN.ravel()[i],
)
def test_indexing(function):
    agrees(spelled(function), inputs())


@cases(
    python_int_gives_way=lambda b, v, i, j: b + i,
    numpy_int_does_not=lambda b, v, i, j: b * np.int64(i),
    nor_does_a_list=lambda b, v, i, j: b + [i, j, 0, 1],  # noqa: RUF005
    division=lambda b, v, i, j: b / 2 + b // 2,
    broadcast=lambda b, v, i, j: b[0] + b[:, :1],
    broadcast_at_run_time=lambda b, v, i, j: v[:i] + v[:j],
    always_empty=lambda b, v, i, j: v[3:3] + 1.5,
    bools_add_as_or=lambda b, v, i, j: (b > 0) + (b < i),
    bools_count=lambda b, v, i, j: (~(b > 0) & (b != i)) * j,
    bitboards=lambda b, v, i, j: (~BITS << 3) ^ (BITS >> np.uint64(j + 1)),
    bitboards_against_signed=lambda b, v, i, j: v[:3] - 3 < BITS,
    bitwise_count=lambda b, v, i, j: np.bitwise_count(BITS),
    abs=lambda b, v, i, j: (spell(np.abs(b)), spell(abs(b > 0)), np.abs(i), np.abs(i > 0)),
    sign=lambda b, v, i, j: (spell(np.sign(b * 0.5)), np.sign(i)),
    maximum=lambda b, v, i, j: np.maximum(b, i * 20),
    clip=lambda b, v, i, j: (spell(np.clip(b, 0, i)), spell(v.clip(None, i)), np.clip(i, 0, 2)),
    where=lambda b, v, i, j: (spell(np.where(b > 0, i, b)), spell(np.where(b, 1, -1.5))),
    logical=lambda b, v, i, j: np.logical_or(np.logical_and(b, b > i), np.logical_not(b)),
    logical_xor=lambda b, v, i, j: np.logical_xor(i, j),
    roots=lambda b, v, i, j: np.sqrt(np.multiply(np.square(v), 2)),
    isin=lambda b, v, i, j: np.isin(b, [i, j]),
    astype=lambda b, v, i, j: (spell(b.astype(bool)), spell((b * 1.7).astype(int))),
    tests=lambda b, v, i, j: (i in b, bool(v[:1]), np.array_equal(b[0], b[j])),
)
def test_elementwise(function):
    agrees(spelled(function), inputs())


@cases(
    sums_widen=lambda b, v, i, j: ((b * 100).sum(), (b == i).sum(), (BITS & 255).sum()),
    sum_of_nothing=lambda b, v, i, j: (b[b > 1].sum(), NOISE[0, :0].sum(), v[:0].prod()),
    sum_of_list=lambda b, v, i, j: np.sum(list(range(j))),
    any_of_list=lambda b, v, i, j: np.any([k > i for k in range(j)]),
    axes=lambda b, v, i, j: (spell(b.sum(0)), spell(np.count_nonzero(b, axis=-1))),
    two_axes=lambda b, v, i, j: (spell(CUBE.sum(axis=(1, 2))), (i < CUBE).all(axis=(0, 1, 2))),
    sum_with_dtype=lambda b, v, i, j: (b.sum(dtype=np.int16), spell(np.sum(b, 0, dtype=bool))),
    all=lambda b, v, i, j: np.all(b == i, axis=0).any(),
    extremes=lambda b, v, i, j: (v[i:j].max(), spell(np.amin(b, axis=1))),
    first_of_ties=lambda b, v, i, j: (np.argmin(b[:, j] != 0), b.argmax()),
    mean=lambda b, v, i, j: (b.mean(), spell(b.mean(axis=0))),
    cumsum=lambda b, v, i, j: (spell(np.cumsum(b)), spell(b.cumsum(axis=1))),
    diff=lambda b, v, i, j: (spell(np.diff(b)), spell(np.diff(v > i))),
    dot=lambda b, v, i, j: (np.dot(v[:j], v[:4]), np.dot([1.5, 2], [i, j])),
    matmul=lambda b, v, i, j: (spell(b @ WEIGHTS.T), spell(b.dot(b[0])), spell(v[:3] @ b)),
    matmul_of_bools=lambda b, v, i, j: (b > 0) @ (b < 0).T,
    convolve=lambda b, v, i, j: np.convolve(v, [1, i, 2], "valid"),
    convolve_shorter=lambda b, v, i, j: np.convolve(v[:j], [1, i, 2], mode="same"),
    bincount=lambda b, v, i, j: np.bincount(v + j, minlength=7),
    trace=lambda b, v, i, j: np.trace(b, i),
)
def test_reductions(function):
    agrees(spelled(function), inputs())


@cases(
    short=lambda b, v, i, j: NOISE[i, j:].sum(),
    long=lambda b, v, i, j: (NOISE[j:] * i).sum(),
    transposed=lambda b, v, i, j: NOISE[:9].T.sum(),
    axes=lambda b, v, i, j: (spell(NOISE.sum(0)), spell(NOISE.sum(1)), spell(NOISE.T.mean(0))),
)
def test_floats_add_in_numpys_order(function):
    agrees(spelled(function), inputs())


@cases(
    flips=lambda b, v, i, j: (spell(np.flip(b)), spell(np.flipud(b))),
    diagonals=lambda b, v, i, j: np.fliplr(b).diagonal(i),
    rot90=lambda b, v, i, j: np.rot90(b, k=i + j),
    transpose=lambda b, v, i, j: CUBE.transpose(1, 0, 2)[i],
    reshape=lambda b, v, i, j: b.reshape(abs(j), -1),
    reshape_column=lambda b, v, i, j: b[:, j].reshape((-1, 1)),
    reshape_transposed=lambda b, v, i, j: b.T.reshape(-1),
    roll=lambda b, v, i, j: (spell(np.roll(v, i)), spell(np.roll(b, j))),
    roll_axes=lambda b, v, i, j: np.roll(b, (i, j), axis=(0, 1)),
    concatenate=lambda b, v, i, j: np.concatenate([v[i:], v[:j]]),
    concatenate_promotes=lambda b, v, i, j: np.concatenate((b, WEIGHTS * 0.5), axis=1),
    concatenate_rows=lambda b, v, i, j: np.concatenate([b[k] for k in range(j + 1)]),
    stacks=lambda b, v, i, j: (spell(np.hstack((v, i))), spell(np.vstack([b, b[0]]))),
    stack=lambda b, v, i, j: np.stack([b == p for p in (1, -1)]),
    append=lambda b, v, i, j: np.append(b, i),
    sort=lambda b, v, i, j: (spell(np.sort(v)), spell(np.argsort(v, kind="stable"))),
    unique=lambda b, v, i, j: np.unique(b[:j]),
)
def test_rearranging(function):
    agrees(spelled(function), inputs())


@cases(
    nested=lambda b, v, i, j: np.array([[i, j], [1, 2]]),
    rows=lambda b, v, i, j: np.array([b[0], b[i]]),
    ragged=lambda b, v, i, j: np.array([v[:1], v[:j]]),
    ints_among_floats=lambda b, v, i, j: np.array([i, 0.5, b[0, 0]]),
    mixed_tuple=lambda b, v, i, j: np.array((i > 0, b[0, 0])),
    mixed_with_dtype=lambda b, v, i, j: np.array([i, b.sum(), i > 0], dtype=float),
    empty_with_dtype=lambda b, v, i, j: np.array(list(range(j)), dtype="int16"),
    filled=lambda b, v, i, j: (spell(np.zeros((j, 2))), spell(np.full(3, i))),
    like=lambda b, v, i, j: (spell(np.ones_like(b)), spell(np.full_like(v, i / 2))),
    pad=lambda b, v, i, j: np.pad(b, min(j, 2), constant_values=i),
    eye=lambda b, v, i, j: np.eye(j, dtype=bool),
    arange=lambda b, v, i, j: np.arange(i, j),
    argwhere=lambda b, v, i, j: np.argwhere(b == i),
    flatnonzero=lambda b, v, i, j: np.flatnonzero(i == b.T),
    zipped=lambda b, v, i, j: list(zip(*np.where(b == i), strict=True)),
    unravel_index=lambda b, v, i, j: np.unravel_index(i, b.shape),
    ndenumerate=lambda b, v, i, j: [at for at, item in np.ndenumerate(b) if item == i],
    python_numbers=lambda b, v, i, j: (b.tolist(), b.item(i), v[0].item()),
)
def test_making_and_finding(function):
    agrees(spelled(function), inputs())


def slices_are_views(b, v, i, j):
    row, column = b[i], b.T[j]
    row[1:] = 7
    column += 1
    b.reshape(2, 6)[1, 5] = 9
    b[:, 1:].flat[j] += 2
    return b


def copies_are_copies(b, v, i, j):
    for twin in (b.copy(), np.array(b), copy.deepcopy(b), +b, b[[0, 1]], b.astype(np.int8)):
        twin[0, 0] = 7
    b.flatten()[0] = b[b < 9][0] = np.roll(b, 0)[0, 0] = 7
    return b


def ravel_is_a_view_unless_there_are_gaps(b, v, i, j):
    b.ravel()[i] = 7
    b[:, j].ravel()[0] = b.T.ravel()[1] = 8
    b[1:, :j].ravel()[0] = 9
    return b


def overlapping(b, v, i, j):
    v[1:] = v[:-1]
    v[:] = v[::-1]
    v[v] = np.arange(6)
    v[1:] += v[:-1]
    b[:, :3] = b[:, :3].T
    return spell(b), spell(v)


def assigning_to_selections(b, v, i, j):
    b[b > 0] = i
    b[b < 0] += 3
    v[[i, j, j]] += 1
    b[:, [0, j]] = [4, 5]
    return spell(b), spell(v)


def assigning_casts_and_broadcasts(b, v, i, j):
    b[:] = b[1]
    b[:, 0] = NOISE[0, :3] * 3
    v[:j] = v[:i]
    b[1].fill(i)
    b[0, 0] = i * 60
    return spell(b), spell(v)


def in_place_keeps_the_dtype(b, v, i, j):
    b *= -1
    b += v[:4]
    v.sort()
    if i > 0:
        v += 0.5
    if j > 0:
        v += v[None]
    return spell(b), spell(v)


def diagonals_are_read_only(b, v, i, j):
    if i > 0:
        b.diagonal()[1:][0] = 1
    return b


def arrays_outlive_their_turn(b, v, i, j):
    older, newer, kept = v, v, []
    for turn in range(4):
        older, newer = newer, older + newer
        kept.append(v + turn)
    return newer - older + kept[j]


def dtype_changes_in_a_loop(b, v, i, j):
    scale, board = 1, b
    for _ in range(j):
        board = board * scale
        scale = scale / 2
    return np.sum(board), np.abs(scale)


def sign_of_a_sum_that_starts_as_an_int(b, v, i, j):
    score = 0
    for item in b[0, :j]:
        score += item
    return np.sign(score)


@pytest.mark.parametrize(
    "function",
    [
        slices_are_views,
        copies_are_copies,
        ravel_is_a_view_unless_there_are_gaps,
        overlapping,
        assigning_to_selections,
        assigning_casts_and_broadcasts,
        in_place_keeps_the_dtype,
        diagonals_are_read_only,
        arrays_outlive_their_turn,
        dtype_changes_in_a_loop,
        sign_of_a_sum_that_starts_as_an_int,
    ],
)
def test_statements(function):
    agrees(spelled(function), inputs())


@cases(
    product=lambda b, v, i, j: b * i * 20,
    cast=lambda b, v, i, j: (v + j).astype(np.uint8),
    bitboard=lambda b, v, i, j: BITS + (j > 0),
    dot=lambda b, v, i, j: (b[0] * 100) @ b[0],
    division_by_zero=lambda b, v, i, j: v // j,
    not_a_number=lambda b, v, i, j: np.array([1.0, np.nan if j else 0.0]).max(),
    empty_list=lambda b, v, i, j: np.array(list(range(j))),
    no_float_after_all=lambda b, v, i, j: np.array([i, 0.5 if j else 1]),
)
def test_gives_up_where_it_cannot_be_exact(function):
    report = run_function(spelled(function), inputs())
    assert report.agreed and report.gave_up


def writes_to_a_result_laid_by_column(b, v, i, j):
    result = b.T + 1
    result.ravel()[1] = 9
    return result


def writes_to_a_copy_of_a_table_laid_by_column(b, v, i, j):
    result = np.array(BY_COLUMN)
    result.reshape(-1)[1] = 9
    return result


@pytest.mark.parametrize(
    ("function", "cure"),
    [
        (writes_to_a_result_laid_by_column, "flatten()"),
        (writes_to_a_copy_of_a_table_laid_by_column, "flatten()"),
        (lambda b, v, i, j: b.astype(np.float32), "float64"),
        (lambda b, v, i, j: np.sqrt(b), "astype(float)"),
        (lambda b, v, i, j: np.argsort(v), "stable"),
        (lambda b, v, i, j: b.sum(axis=j), "each case"),
        (lambda b, v, i, j: np.trace(b, axis1=1, axis2=0), "plainest form"),
        (lambda b, v, i, j: np.abs(v, v), "plainest form"),
        (lambda b, v, i, j: v[i > 0], "int()"),
        (lambda b, v, i, j: np.array([k if k else b[0, 0] for k in range(j)]), "dtype"),
    ],
)
def test_refusals_name_the_line_and_a_cure(function, cure):
    obstacle = run_function(spelled(function), inputs()).refused
    assert cure in obstacle.cure
    assert obstacle.file == __file__
    assert obstacle.line in {line for _, _, line in function.__code__.co_lines()}


class TicTacToe(Game):
    """A board of floats, since that is what `np.zeros` makes."""

    def __init__(self):
        self.board = np.zeros((3, 3))
        self.player = 0

    def moves(self):
        return list(zip(*np.where(self.board == 0), strict=True))

    def play(self, move):
        self.board[move] = 1 - 2 * self.player
        self.player = 1 - self.player

    def outcome(self):
        b = self.board
        sums = np.concatenate([b.sum(axis=0), b.sum(axis=1), [np.trace(b), np.trace(b[::-1])]])
        if np.abs(sums).max() == 3:
            return np.sign(sums[np.argmax(np.abs(sums))])
        return None if (b == 0).any() else 0


class RowsAsMoves(TicTacToe):
    def moves(self):
        return np.argwhere(self.board == 0)

    def play(self, move):
        super().play(tuple(move))


class FlatMoves(TicTacToe):
    def moves(self):
        return np.flatnonzero(self.board == 0)

    def play(self, move):
        self.board.ravel()[move] = 1 - 2 * self.player
        self.player = 1 - self.player


class TurningBoard(TicTacToe):
    """The attribute becomes a strided view."""

    def play(self, move):
        super().play(move)
        self.board = np.rot90(self.board)


class ConnectFour(Game):
    """Walks along each line with a vector for the place and one for the direction."""

    RAYS = np.array(
        [[(r, 0), (0, 1)] for r in range(4)]
        + [[(0, c), (1, 0)] for c in range(5)]
        + [[(0, c), (1, 1)] for c in range(2)]
        + [[(0, c), (1, -1)] for c in range(3, 5)]
    )

    def __init__(self):
        self.board = np.array([[0] * 5 for _ in range(4)])
        self.player = 0

    def moves(self):
        return [c for c in range(5) if self.board[:, c].min() == 0]

    def play(self, move):
        self.board[np.argmin(self.board[:, move] != 0), move] = self.player + 1
        self.player = 1 - self.player

    def outcome(self):
        for place, direction in self.RAYS:
            run = 0
            while 0 <= place[0] < 4 and 0 <= place[1] < 5:
                run = run + 1 if self.board[place[0], place[1]] == 2 - self.player else 0
                if run == 4:
                    return 1 if self.player else -1
                place = place + direction
        return None if self.moves() else 0


class Reversi(Game):
    """The mover's discs are always 1."""

    STEPS = tuple(np.array([r, c]) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c)
    SQUARES = np.array([[9, 1, 1, 9], [1, -2, -2, 1], [1, -2, -2, 1], [9, 1, 1, 9]])
    weights = (1.0, 0.5, 2.0)

    def __init__(self):
        self.board = np.zeros((4, 4), dtype=np.int8)
        self.board[[1, 2], [1, 2]], self.board[[1, 2], [2, 1]] = 1, -1
        self.player = 0

    def flips(self, start):
        found = []
        for step in self.STEPS:
            place, run = np.array(start) + step, []
            while np.all((place >= 0) & (place < 4)) and self.board[tuple(place)] == -1:
                run.append(place)
                place = place + step
            if np.all((place >= 0) & (place < 4)) and self.board[tuple(place)] == 1:
                found += run
        return found

    def moves(self):
        return [(r, c) for r, c in np.argwhere(self.board == 0) if self.flips((r, c))]

    def play(self, move):
        for r, c in self.flips(move):
            self.board[r, c] = 1
        self.board[move] = 1
        self.board = -self.board
        self.player = 1 - self.player

    def outcome(self):
        return None if self.moves() else self.board.sum() * (1 - 2 * self.player)

    def features(self):
        board = self.board * (1 - 2 * self.player)
        return np.array([np.sum(self.SQUARES * board), board.mean(), np.count_nonzero(board)])


class Mancala(Game):
    margin = True

    def __init__(self):
        self.pits = np.array([3, 3, 3, 0] * 2, dtype=np.uint8)
        self.player = 0

    def moves(self):
        return np.nonzero(self.pits[:3])[0]

    def play(self, move):
        seeds, self.pits[move] = self.pits[move], 0
        laps, rest = divmod(seeds, 7)
        self.pits[:7] += laps
        self.pits[(move + 1 + np.arange(rest)) % 7] += 1
        self.pits = np.roll(self.pits, 4)
        self.player = 1 - self.player

    def outcome(self):
        return None if self.pits[:3].any() else self.evaluate()

    def evaluate(self):
        return self.pits.reshape(2, 4).sum(axis=1).astype(int) @ [1, -1] * (1 - 2 * self.player)


class Race(Game):
    """The board is turned round after each move. It starts in Fortran's order."""

    def __init__(self):
        self.board = np.asfortranarray([[1, 1, 1], [0, 0, 0], [0, 0, 0], [-1, -1, -1]])
        self.player = 0

    def moves(self):
        yield from zip(*np.nonzero((self.board[:-1] == 1) & (self.board[1:] != 1)), strict=True)

    def play(self, move):
        row, column = move
        self.board[row : row + 2, column] = 0, 1
        self.board = self.board[::-1].copy()
        self.board *= -1
        self.player = 1 - self.player

    def outcome(self):
        if -1 in self.board[0] or 1 not in self.board:
            return 1 if self.player else -1
        return None


@pytest.mark.parametrize(
    "rules",
    [TicTacToe, RowsAsMoves, FlatMoves, TurningBoard, ConnectFour, Reversi, Mancala, Race],
)
def test_games(rules):
    plays_alike(rules(), games=6)


class FlatMovesByColumn(FlatMoves):
    def __init__(self):
        super().__init__()
        self.board = np.asfortranarray(self.board)

    def play(self, move):
        super().play(move)  # It writes to a copy.
        self.board[divmod(move, 3)] = 5


class FlatMovesTransposed(FlatMovesByColumn):
    __init__ = TicTacToe.__init__

    def play(self, move):
        super().play(move)
        self.board = self.board.T


@pytest.mark.parametrize("rules", [FlatMovesByColumn, FlatMovesTransposed])
def test_an_attribute_laid_by_column_is_not_written_through_ravel(rules):
    assert "view or a copy" in refusal(rules()).problem
