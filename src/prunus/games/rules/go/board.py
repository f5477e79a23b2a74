"""Stones and their chains. A point is an index into a board with a rim of `EDGE` around it.

Liberties are not counted, for that is slow when chains join. A chain keeps its *contacts*, the
pairs of a stone and a vacant neighbour: their number, and the sums of the vacant points and of
their squares. It is in atari when all those points are the same, so when their variance is 0.
"""

import random
from collections.abc import Iterator

BLACK, WHITE, VACANT, EDGE = range(4)
NOWHERE = 0
"""A point of the rim."""
LARGEST = 19

_dice = random.Random(0)
ZOBRIST = tuple(tuple(_dice.getrandbits(62) for _ in range((LARGEST + 2) ** 2)) for _ in "BW")
_EMPTY_BOARD = _dice.getrandbits(62)

COLOUR_BITS = 2


class Board:
    def __init__(self, size: int) -> None:
        self.size, self.stride = size, size + 2
        row, cells = self.stride, self.stride**2
        self.points = tuple(y * row + x for y in range(1, size + 1) for x in range(1, size + 1))
        self.sides = (-row, -1, 1, row)
        self.corners = (-row - 1, -row + 1, row - 1, row + 1)
        self.ring = tuple(sorted(self.sides + self.corners))

        self.colour = [EDGE] * cells
        self.vacant, self.vacancies = list(self.points), len(self.points)
        self.place = [0] * cells  # in `vacant`
        for place, point in enumerate(self.points):
            self.colour[point], self.place[point] = VACANT, place
        self.shape = [0] * cells  # the colours of the ring around each point
        for point in self.points:
            colours = (self.colour[point + step] for step in self.ring)
            self.shape[point] = sum(c << COLOUR_BITS * at for at, c in enumerate(colours))
        self.hash = _EMPTY_BOARD

        self.head = [0] * cells  # the stone under which a chain's facts are kept
        self.link = [0] * cells  # the chain's next stone, in a circle
        self.weight = [0] * cells  # its number of stones
        self.contacts, self.total, self.squares = [0] * cells, [0] * cells, [0] * cells

    def is_stone(self, point: int) -> bool:
        return self.colour[point] <= WHITE

    def stones(self, first: int) -> Iterator[int]:
        """The chain that a stone is in."""
        stone = first
        while True:
            yield stone
            stone = self.link[stone]
            if stone == first:
                return

    def in_atari(self, stone: int) -> bool:
        head = self.head[stone]
        return self.contacts[head] * self.squares[head] == self.total[head] * self.total[head]

    def last_liberty(self, stone: int) -> int:
        head = self.head[stone]
        return self.total[head] // self.contacts[head]

    def is_suicide(self, point: int, colour: int) -> bool:
        for step in self.sides:
            near = self.colour[point + step]
            if near == VACANT or (near != EDGE and self.in_atari(point + step) != (near == colour)):
                return False
        return True

    def hash_after(self, point: int, colour: int) -> int:
        result = self.hash ^ ZOBRIST[colour][point]
        for head in self.captives(point, colour):
            for stone in self.stones(head):
                result ^= ZOBRIST[1 - colour][stone]
        return result

    def captives(self, point: int, colour: int) -> Iterator[int]:
        """The heads of the chains that a stone here would capture, each once."""
        first = second = third = NOWHERE
        for step in self.sides:
            if self.colour[point + step] == 1 - colour and self.in_atari(point + step):
                head = self.head[point + step]
                if head != first and head != second and head != third:
                    first, second, third = head, first, second
                    yield head

    def put(self, point: int, colour: int) -> None:
        """Play a stone that is no suicide, and take what it captures."""
        self._paint(point, colour, colour)
        self.vacancies -= 1
        place, moved = self.place[point], self.vacant[self.vacancies]
        self.vacant[place], self.place[moved] = moved, place
        self.head[point] = self.link[point] = point
        self.weight[point] = 1
        self.contacts[point] = self.total[point] = self.squares[point] = 0
        for step in self.sides:
            if self.colour[point + step] == VACANT:
                self._touch(point, point + step, 1)
            elif self.is_stone(point + step):
                self._touch(self.head[point + step], point, -1)
        for step in self.sides:
            near = point + step
            if self.colour[near] == colour and self.head[near] != self.head[point]:
                self._join(self.head[near], self.head[point])
            elif self.colour[near] == 1 - colour and self.contacts[self.head[near]] == 0:
                self._capture(self.head[near], 1 - colour)

    def _paint(self, point: int, colour: int, stone: int) -> None:
        change, self.colour[point] = self.colour[point] ^ colour, colour
        self.hash ^= ZOBRIST[stone][point]
        for at, step in enumerate(self.ring):
            self.shape[point - step] ^= change << COLOUR_BITS * at

    def _touch(self, head: int, liberty: int, sign: int) -> None:
        self.contacts[head] += sign
        self.total[head] += sign * liberty
        self.squares[head] += sign * liberty * liberty

    def _join(self, one: int, other: int) -> None:
        large, small = (one, other) if self.weight[one] >= self.weight[other] else (other, one)
        for stone in self.stones(small):
            self.head[stone] = large
        self.link[large], self.link[small] = self.link[small], self.link[large]
        self.weight[large] += self.weight[small]
        self.contacts[large] += self.contacts[small]
        self.total[large] += self.total[small]
        self.squares[large] += self.squares[small]

    def _capture(self, head: int, colour: int) -> None:
        for stone in self.stones(head):
            self._paint(stone, VACANT, colour)
            self.vacant[self.vacancies], self.place[stone] = stone, self.vacancies
            self.vacancies += 1
            for step in self.sides:
                if self.colour[stone + step] == 1 - colour:
                    self._touch(self.head[stone + step], stone, 1)

    def owners(self) -> list[int]:
        """Whose area each point is. One that reaches both colours, or none, is no one's."""
        owner = list(self.colour)
        counted = [False] * len(owner)
        for start in self.vacant[: self.vacancies]:
            if counted[start]:
                continue
            region, reached, counted[start] = [start], 0, True
            for point in region:
                for step in self.sides:
                    reached |= 1 << self.colour[point + step]
                    if self.colour[point + step] == VACANT and not counted[point + step]:
                        counted[point + step] = True
                        region.append(point + step)
            if reached >> BLACK & 1 != reached >> WHITE & 1:
                for point in region:
                    owner[point] = BLACK if reached >> BLACK & 1 else WHITE
        return owner
