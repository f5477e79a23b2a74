"""The stated limits of a search."""

MAX_DEPTH = 1000
"""Plies from the root to the deepest position."""

MAX_LISTED = 1 << 21
"""Moves of a position that is only listed or advised on. Endless rules must not fill memory."""

MAX_MOVES = 4096
"""Moves, or chance events, in one position."""

MAX_PLAYERS = 16
MAX_THREADS = 64

MAX_QUIESCENCE = 32
"""Noisy moves followed beyond the nominal depth."""

PROBABILITY_TOLERANCE = 1e-6
"""How far from 1 the probabilities of a position's chance events may sum."""

MAX_ACTIVE_INPUTS = 16_384
"""Of a network, that are not 0 in one position."""

MAX_HIDDEN, MAX_WEIGHTS = 1024, 1 << 24

MAX_SLOTS, MAX_MOVE_SLOTS = 8192, 8
"""The small numbers by which a network sees a position, and a move."""

MAX_GROUPS = 2 * MAX_SLOTS
"""Its slots and its patterns of slots."""
