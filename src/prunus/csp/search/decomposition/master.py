"""The master problem: a mixture of each block's lines that meets the rows between blocks.

It is solved by the augmented Lagrangian method, a block at a time, by moving weight from dear lines
to the cheapest. That is rough, but a sweep costs less than a few pivots of a simplex method would,
and new lines and changed costs need no repair.
"""

from __future__ import annotations

from prunus.csp.search.decomposition.pricing import DEAREST, Pricing, cheapest_path
from prunus.native.prng import Xorshift, random_below
from prunus.native.structs import Int32, Pointer, Struct, inline, routine

POOL = 24
"""The lines that each block keeps."""
_TINY = 1e-7
_INERTIA = 0.5
"""The share of its dual that a row keeps at each sweep."""


class Link(Struct):
    coefficient: float
    row: int


class Row(Struct):
    price: float  # of raising its total
    change: float  # scratch: what some lines add to the total
    stiffness: float  # how fast the price follows the total
    total: float
    dual: float
    low: float
    high: float
    free_low: float
    free_high: float
    price_below: float
    price_above: float


class Option(Struct):
    cost: float  # with what the dive adds to it
    price: float  # and with its rows' prices
    share: float  # of the mixture
    first_link: int


class Line(Struct):
    weight: float
    cost: float
    price: float
    excess: int  # over a quota
    size: int
    links: Pointer[Link]
    options: Pointer[Int32]


class Pool(Struct):
    first_stage: int
    last_stage: int
    lines: Pointer[Line]
    count: int


class Master(Xorshift):
    pricing: Pricing
    size: int
    pools: Pointer[Pool]
    height: int
    rows: Pointer[Row]
    options: Pointer[Option]
    links: Pointer[Link]
    taken: Pointer[int]  # the options of each pool's heaviest line
    fine: float  # for a line that exceeds a quota
    work: int


def generate(m: Master, number: int) -> int:
    """Add a block's cheapest line to its pool. Return how many lines that has."""
    pool, path = m.pools[number], m.pricing.path
    _price_options(m, pool)
    is_new = cheapest_path(m.pricing, number) <= DEAREST
    length = pool.last_stage - pool.first_stage
    for at in range(pool.count):
        line, differs = pool.lines[at], False
        line.cost = line.price = m.fine * line.excess
        for stage in range(length):
            line.cost += m.options[line.options[stage]].cost
            line.price += m.options[line.options[stage]].price
            differs |= line.options[stage] != path[stage]
        is_new &= differs
    if is_new:
        _adopt(m, pool)
    _improve(m, pool)
    m.work += 2 * length * pool.count
    return pool.count


def balance(m: Master, sweeps: int) -> int:
    """Improve the mixture of the lines in the pools, and then say what each option has of it."""
    for _ in range(sweeps):
        start = random_below(m, m.size)
        for number in range(m.size):
            _improve(m, m.pools[(start + number) % m.size])
        for number in range(m.height):
            row = m.rows[number]
            row.dual = row.price + _INERTIA * (row.dual - row.price)
            _reprice(row)
        m.work += 4 * m.height
    for option in range(m.pricing.stages[m.pools[m.size - 1].last_stage].first_option):
        m.options[option].share = 0.0
    for number in range(m.size):
        _share_out(m, m.pools[number], m.taken + (m.pools[number].first_stage - number))
    return 0


@inline
def _share_out(m: Master, pool: Pool, taken: Pointer[int]) -> None:
    heaviest, length = pool.lines[0], pool.last_stage - pool.first_stage
    for at in range(pool.count):
        line = pool.lines[at]
        heaviest = line if line.weight > heaviest.weight else heaviest
        for stage in range(length if line.weight else 0):
            m.options[line.options[stage]].share += line.weight
    for stage in range(length):
        taken[stage] = heaviest.options[stage]


@inline
def _reprice(row: Row) -> None:
    """The slope of the row's penalty, with each corner rounded off as `stiffness` says."""
    rate, pull = row.stiffness, row.dual + row.stiffness * row.total
    above = max(min(pull - rate * row.free_high, row.price_above), pull - rate * row.high, 0.0)
    below = max(min(rate * row.free_low - pull, row.price_below), rate * row.low - pull, 0.0)
    row.price = above - below


@inline
def _price_options(m: Master, pool: Pool) -> None:
    stages, reach = m.pricing.stages, _TINY
    for number in range(pool.first_stage, pool.last_stage):
        largest = 0.0
        for at in range(stages[number].first_option, stages[number + 1].first_option):
            price = m.options[at].cost
            for link in range(m.options[at].first_link, m.options[at + 1].first_link):
                price += m.links[link].coefficient * m.rows[m.links[link].row].price
            m.options[at].price, largest = price, max(largest, abs(price))
        reach += largest
    first, stop = stages[pool.first_stage].first_option, stages[pool.last_stage].first_option
    scale = (DEAREST - 1) / reach
    for at in range(first, stop):
        m.pricing.prices[at] = int(m.options[at].price * scale)
    m.work += 6 * (stop - first)


@inline
def _adopt(m: Master, pool: Pool) -> None:
    """In a full pool the latest path takes the place, and any weight, of the least useful line."""
    line = pool.lines[min(pool.count, POOL - 1)]
    if pool.count < POOL:
        line.weight = 0.0 if pool.count else 1.0
        pool.count += 1
    else:
        for at in range(POOL):
            other = pool.lines[at]
            if (other.weight, -other.price) < (line.weight, -line.price):
                line = other
        _add_to_changes(m, line, 1.0)
        _apply_changes(m, line, -line.weight)
    line.excess, line.size = m.pricing.excess, 0
    line.cost = m.fine * line.excess
    for stage in range(pool.last_stage - pool.first_stage):
        option = line.options[stage] = m.pricing.path[stage]
        line.cost += m.options[option].cost
        for at in range(m.options[option].first_link, m.options[option + 1].first_link):
            m.rows[m.links[at].row].change += m.links[at].coefficient
    for stage in range(pool.last_stage - pool.first_stage):
        option = line.options[stage]
        for at in range(m.options[option].first_link, m.options[option + 1].first_link):
            row, link = m.rows[m.links[at].row], line.links[line.size]
            if row.change:
                link.row, link.coefficient, row.change = m.links[at].row, row.change, 0.0
                line.size += 1
    _add_to_changes(m, line, 1.0)
    _apply_changes(m, line, line.weight)


@routine
def _improve(m: Master, pool: Pool) -> None:
    best = pool.lines[0]
    for at in range(pool.count):
        line = pool.lines[at]
        price = line.cost
        for link in range(line.size):
            price += line.links[link].coefficient * m.rows[line.links[link].row].price
        line.price = price
        best = line if price < best.price else best
        m.work += 3 + line.size
    for at in range(pool.count):
        line = pool.lines[at]
        if line.weight and line.price > best.price + _TINY:
            _shift(m, line, best)


@inline
def _shift(m: Master, source: Line, target: Line) -> None:
    """As much weight as would make their prices equal, if each row's price were at its steepest."""
    _add_to_changes(m, source, -1.0)
    _add_to_changes(m, target, 1.0)
    old_price, old_curvature = _price_and_curvature(m, source)
    new_price, new_curvature = _price_and_curvature(m, target)
    gain, curvature = old_price - new_price, new_curvature - old_curvature + _TINY
    moved = min(max(gain / curvature, 0.0), source.weight)
    source.weight, target.weight = source.weight - moved, target.weight + moved
    _apply_changes(m, source, moved)
    _apply_changes(m, target, moved)
    m.work += 6 * (source.size + target.size)


@inline
def _price_and_curvature(m: Master, line: Line) -> tuple[float, float]:
    price, curvature = line.cost, 0.0
    for at in range(line.size):
        row, coefficient = m.rows[line.links[at].row], line.links[at].coefficient
        price += coefficient * row.price
        curvature += coefficient * row.change * row.stiffness
    return price, curvature


@inline
def _add_to_changes(m: Master, line: Line, factor: float) -> None:
    for at in range(line.size):
        m.rows[line.links[at].row].change += factor * line.links[at].coefficient


@inline
def _apply_changes(m: Master, line: Line, factor: float) -> None:
    for at in range(line.size):
        row = m.rows[line.links[at].row]
        if row.change:
            row.total, row.change = row.total + factor * row.change, 0.0
            _reprice(row)
