"""The memory of one search. Kernels and Python both read it."""

from __future__ import annotations

from prunus.native.structs import Int32, Pair, Pointer, Struct

RUNNING, PAUSED, SOLVED, EXHAUSTED, REFUTED, ABORTED, FULL = range(7)
"""Why a search returned. It is `REFUTED` if the assumptions cannot all hold."""

DECISION, FACT, CLAUSE, EDGE, HOLES, MEETING, ASSIGNMENT, STAND_IN, STATED = range(-9, 0)
"""The causes of a trail entry, besides the number of a propagator. See `explanations`."""

IMMEDIATE, QUICK, SLOW, OPTIONAL = range(4)
"""A propagator runs at each event, or from one of three queues. An optional one is redundant, and
runs less often the less it achieves."""

PRIORITIES = 4


class Domain(Struct):
    """The values between a variable's bounds. Only if it has `holes` can some be missing."""

    bit_origin: int  # plus a value: its bit in `present`
    slot_origin: int  # plus a value: its place in `slots`
    holes: Int32
    fixed_at: Int32  # the trail entry that fixed it, if it has holes
    watched: Int32  # whether a clause has watched `variable == value`
    stamp: Int32


class Entry(Struct):
    """A literal that became true."""

    value: int
    old: int  # for a bound, the one before it
    hint: int  # what the cause needs to explain it
    head: Int32
    previous: Int32  # for a bound, the entry of the one before it
    cause: Int32
    level: Int32


class Saved(Struct):
    """A word of a propagator's state, to put back on backtracking."""

    words: Pointer[int]
    old: int


class Level(Struct):
    """A decision, and how full the stacks were before it."""

    decision: Pair
    share: float  # of the level above, what this branch is estimated to hold
    trail: Int32
    premises: Int32
    saved: Int32
    cursor: Int32  # the variables before this one were fixed
    member: Int32  # likewise, in the strategy
    flipped: Int32  # whether the opposite decision has been searched
    stamp: Int32


class Clause(Struct):
    """Its first two literals are watched."""

    start: Int32
    size: Int32
    lbd: Int32  # literal block distance: its decision levels when it was learned
    moved: Int32
    used: int  # the number of the last conflict that it took part in


class Watch(Struct):
    value: int  # on the list of a side, the bound that falsifies the watched literal
    blocker_value: int  # another literal of the clause; if that is true, there is nothing to do
    blocker_head: Int32
    clause: Int32  # complemented if the clause has only these two literals


class Watches(Struct):
    start: Int32
    size: Int32
    capacity: Int32


class Edge(Struct):
    """`guard` implies `target >= source + weight`, between sides. The guard is a bound."""

    source: int
    target: int
    weight: int
    guard: Pair


class Propagator(Struct):
    propagate: int
    explain: int  # 0 if it states its reasons at once
    record: int
    priority: int
    guard: Pair  # a bound; it runs only while that is true
    next: int
    sleep: int  # for an optional one, how many more turns to miss
    merit: int


class Queue(Struct):
    first: int
    last: int


class Mark(Struct):
    """What conflict analysis knows of the trail entry with the same index."""

    premise: Pair  # the weakest literal that would do in its place
    need: int  # the same, as a value for the entry's own head
    state: int


class Choice(Struct):
    """What branching knows of a variable. For one of its values, `phase` is the value and `pivot`
    the variable."""

    activity: float  # VSIDS
    phase: int  # the value to steer for: the saved phase, or that of the incumbent
    pivot: int  # conflicts lately turned on whether the variable reaches this
    place: Int32  # in the heap, or 0
    deferred: Int32  # whether to leave it until all the others are fixed
    better_high: Int32  # whether the objective gains as it rises
    aside: Int32  # a list of the variable's values that have left the heap, until it next changes


class Engine(Struct):
    status: int
    ticks: int  # work done, in units of about 10 ns; the search never reads a clock
    tick_limit: int
    nodes: int
    conflicts: int
    total_lbd: int  # of the clauses that it has learned
    total_depth: int  # and of the conflicts that they came from

    variables: int
    lows: Pointer[int]  # by side
    floors: Pointer[int]  # the lows at the root
    latest: Pointer[Int32]  # by side, its last entry; entry 0 stands for the root
    domains: Pointer[Domain]
    present: Pointer[int]
    removed_at: Pointer[Int32]  # by slot

    trail: Pointer[Entry]
    size: int
    head: int  # the entries before this one have been propagated
    trail_limit: int
    cause: int  # of the changes being made
    premises: Pointer[Pair]
    premise_count: int
    premise_limit: int
    reason_start: int
    then: int  # the entry being explained
    saved: Pointer[Saved]
    saved_count: int
    saved_limit: int
    levels: Pointer[Level]
    level: int
    floor: int  # the deepest flipped level; only flipping may undo it
    scope_trail: int  # the size of the trail when a scope was opened, or 0
    scope_saved: int

    clauses: Pointer[Clause]
    clause_count: int
    given_clauses: int
    clause_limit: int
    literals: Pointer[Pair]
    literal_count: int
    literal_limit: int
    lists: Pointer[Watches]  # two for each slot, and then one for each side
    slots: int
    watches: Pointer[Watch]
    watch_count: int
    watch_limit: int
    learned_limit: int

    outbox: Pointer[Pair]  # clauses for other solvers: each a size and an LBD, and its literals
    outbox_size: int
    outbox_limit: int
    inbox: Pointer[Pair]  # likewise, from them
    inbox_size: int

    edges: Pointer[Edge]
    first_edge: Pointer[Int32]  # by side, and so the end is the next side's
    wakes: Pointer[Pair]  # a propagator and a tag
    first_wake: Pointer[Int32]  # likewise by head, which may be negative
    propagators: Pointer[Propagator]
    propagator_count: int
    queues: Pointer[Queue]
    needs_no_call: Pointer[int]  # by propagator: it is queued already, or retired

    marks: Pointer[Mark]
    marked: Pointer[Int32]
    marked_count: int
    strongest: Pointer[Int32]  # by side, during analysis
    stamp: int

    choices: Pointer[Choice]  # by variable, and before them by the complement of a slot
    heap: Pointer[Int32]  # from place 1
    heap_size: int
    increment: float
    growth: float  # of the increment, at each conflict
    by_value: int  # whether `variable == value` has an activity of its own
    guided: int  # whether phases follow a solution, and not the last value each variable had
    restart_unit: int
    restarts: int
    next_restart: int

    learning: int
    candidates: int  # without learning, how many variables to compare when branching
    starts: Pointer[int]  # without learning, variables to fix first, the earliest first
    start_count: int
    user_branch: int  # the kernel that branches as the user says, or 0
    strategy: int
    goal: Pair  # what any further solution must satisfy
    assumptions: Pointer[Pair]
    assumption_count: int
    lenient: int  # whether to pass over a false assumption, and not stop

    enumerating: int
    projecting: int  # whether solutions differ only by the strategy's first members
    projected: int  # how many those are
    solutions: int
    primary: int  # variables 1 to this are the model's
    rows: Pointer[int]
    row_count: int
    row_limit: int  # 0 if solutions are only counted
