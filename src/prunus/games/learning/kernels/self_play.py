"""Self-play: whole games with a shallow search for each move, and samples to learn from.

A network on slots learns from the positions of the game, each with the move that the search chose.
Features, and games with a quiescence search, learn from the positions whose estimates a search's
values rest on (TD-leaf), and from quiet roots. The targets are lambda-returns (Sutton, 1988). Where
information is hidden, moves are drawn from the policy, which sees only the mover's observation.

The position of the game is the root frame. A game depends on its number and the seed alone.
"""

from __future__ import annotations

import math

from prunus.games.core.abi import (
    BUCKET_SIZE,
    EVENTS,
    EXACT,
    FRAME_SIZE,
    HISTORY_SIZE,
    KEYED,
    LEGAL,
    NO_MOVE,
    NOISY,
    QUIET,
    REPLIES_SIZE,
    SHORT,
    WORD,
    Frame,
    Worker,
)
from prunus.games.core.game import CHANCE
from prunus.games.core.limits import MAX_QUIESCENCE
from prunus.games.core.scores import INFINITY, MARGIN, is_decisive, to_value
from prunus.games.evaluation.layout import SINGLE, Nnue
from prunus.games.evaluation.nnue import squash
from prunus.games.learning.layout import LONGEST_GAME, PLY_SIZE, SAMPLE_SIZE, Play, Ply, Sample
from prunus.games.search.alphabeta.kernels.visit import orient, stand_pat, visit_child
from prunus.games.search.kernels.path import (
    check_payoff,
    child_of,
    draw_event,
    estimate,
    list_choices,
    list_events,
    list_moves,
    move_of,
    play,
    repeated_ply,
    run_hook,
    shelve,
    weigh_by_policy,
)
from prunus.native.primitives import floats_at, invoke, shorts_at, singles_at, words_at
from prunus.native.prng import fraction, mixed
from prunus.native.structs import Array, Int32, Pointer, inline, routine

_START, _CURRENT = range(2)
_DEALS = 0.1
"""The share of a hidden game's chance positions that are kept. Few searches estimate those."""
_LIKELY, _HEAT = 0.8, 1.3
"""The share of exploring moves that are drawn from a policy, which is made more even for that."""


def self_play(worker: Worker, root: Frame, p: Play) -> int:
    """Play until the last game, or until the samples take up half their room."""
    shelve(worker, root, p.shelf, _START, False)
    while p.game < p.last_game and 2 * p.sample_count <= p.sample_limit:
        first_sample = p.sample_count
        _play_game(worker, root, p)
        if worker.stop:
            p.sample_count = first_sample
            return 0
        _set_targets(worker, p, first_sample)
        last_sample, p.length = p.sample_count, p.ply
        for image in range(p.images):
            if worker.stop:
                break
            shelve(worker, root, p.shelf, _START, True)
            _mirror(worker, root, p, p.symmetries + image * p.move_codes, first_sample, last_sample)
        if worker.stop:
            p.sample_count = first_sample
            return 0
        shelve(worker, root, p.shelf, _START, True)
        p.game += 1
        if 2 * p.input_count > p.input_limit:
            break
    return 0


@inline
def _ply(p: Play, number: int) -> Ply:
    return Ply(p.plies + number * PLY_SIZE)


@inline
def _play_game(worker: Worker, root: Frame, p: Play) -> None:
    p.random, p.ply = mixed(mixed(p.seed) + p.game), 0
    _forget(worker, root)
    opening = p.least_opening + int(fraction(p) * (p.most_opening - p.least_opening + 1))
    keyed = KEYED if worker.repeats or worker.table else 0
    while run_hook(worker, root, worker.inspect, 0, keyed) and not _ends(worker, root, p):
        ply = _ply(p, p.ply)
        ply.trust, ply.player, off_line = 0.0, root.player, p.script != 0
        if p.script:
            index = _scripted(worker, root, p)
        elif root.player == CHANCE:
            if p.sample_limit and not p.by_leaves and (not p.viewers or fraction(p) < _DEALS):
                keep(worker, p, root, p.ply, NO_MOVE)
            index = draw_event(worker, root, p) if list_events(worker, root) else 0
        elif p.viewers:
            index = _drawn(worker, root, p)
        else:
            explores = fraction(p) < p.exploration
            index = _choice(worker, root, p, opening > 0, explores)
            off_line = p.sample_limit > 0 and (opening == 1 or (explores and opening <= 0))
            opening -= 1
        if p.images and root.player != CHANCE and run_hook(worker, root, worker.observe, 0, True):
            ply.code = shorts_at(worker.inputs)[p.room + index]
        if worker.stop or not play(worker, root, index, False):
            return
        ply.source, ply.index = root.source, index
        shelve(worker, child_of(root), p.shelf, _CURRENT, False)
        if (
            off_line and p.by_leaves
        ):  # No best line leads here, so this is the only chance to learn of it.
            keep_when_quiet(worker, p, child_of(root), INFINITY)
        if worker.stop:
            return
        shelve(worker, root, p.shelf, _CURRENT, True)
        p.ply += 1


@inline
def _ends(worker: Worker, root: Frame, p: Play) -> bool:
    """If the game ends here, note its payoffs. One that is broken off keeps payoffs of 0."""
    ply, outputs = _ply(p, p.ply), max(worker.width, 1)
    ply.key, ply.key2, ply.trust = root.key, root.key2, 1.0
    payoffs = floats_at(p.payoffs + (p.game - p.first_game) * outputs * WORD)
    if p.script:
        payoffs[0], ply.worth[0] = p.result, _worth_of_payoff(worker, p.result)
        return bool(root.finished or p.ply == p.script_length)
    if root.finished:
        check_payoff(worker, root)
    elif not _is_repeated(p):
        ply.trust = 0.0
        return p.ply == LONGEST_GAME
    for number in range(outputs):
        payoffs[number] = root.payoff[number] if root.finished else worker.repetition[number]
        ply.worth[number] = _worth_of_payoff(worker, payoffs[number])
    return True


@inline
def _is_repeated(p: Play) -> bool:
    now, number = _ply(p, p.ply), p.ply - 1 if p.ends_on_repetition else -1
    while number >= 0 and (_ply(p, number).key != now.key or _ply(p, number).key2 != now.key2):
        number -= 1
    return number >= 0


@inline
def _worth_of_payoff(worker: Worker, payoff: float) -> float:
    return payoff if worker.scale == MARGIN else float((payoff > 0) - (payoff < 0))


@inline
def _scripted(worker: Worker, root: Frame, p: Play) -> int:
    list_moves(worker, root, EVENTS if root.player == CHANCE else LEGAL)
    index = min(words_at(p.script)[p.ply], root.count - 1)
    if not p.by_leaves:
        keep(worker, p, root, p.ply, NO_MOVE if root.player == CHANCE else index)
    return index


@routine
def _forget(worker: Worker, root: Frame) -> None:
    """Nothing carries over from game to game, so it does not matter which worker plays which."""
    if worker.table:
        _clear(worker.table, (worker.table_mask + 1) * BUCKET_SIZE)
        _clear(worker.history, HISTORY_SIZE * WORD)
        _clear(worker.replies, REPLIES_SIZE * SHORT)
        for ply in range(worker.deepest + 1):
            frame = Frame(root.address + ply * FRAME_SIZE)
            frame.killer = frame.killer2 = -1
        worker.deepest = 0


@inline
def _clear(start: int, size: int) -> None:
    for word in range(size // WORD):
        words_at(start)[word] = 0


@inline
def _choice(worker: Worker, root: Frame, p: Play, in_opening: bool, explores: bool) -> int:
    """Search, keep a sample, and return the move. The root's moves are then listed."""
    draw, best, is_lost = fraction(p), NO_MOVE, False
    if not in_opening:
        score = _search(worker, root, p)
        _ply(p, p.ply).trust = 1.0 if explores else 1 - p.decay
        best = words_at(worker.lines)[0] if root.length > 0 else NO_MOVE
        is_over = is_decisive(score, worker.scale)
        is_lost = is_over and score < 0
        if p.sample_limit and p.by_leaves and worker.stop == 0:
            is_rolled = p.ply > 0 and _ply(p, p.ply - 1).source == EVENTS
            if is_rolled or (p.nodes and not is_over and _is_quiet(worker, root, best)):
                keep(worker, p, root, p.ply, NO_MOVE)
            if best != NO_MOVE and not (explores or is_over):
                keep_leaf(worker, p, root, score)
    if worker.stop or not list_choices(worker, root):
        return 0
    if p.sample_limit and not (p.by_leaves or in_opening):
        keep(worker, p, root, p.ply, NO_MOVE if is_lost else best)
        if explores and fraction(p) < _LIKELY:
            if not weigh_by_policy(worker, root, _HEAT):
                return 0
            drawn = draw_event(worker, root, p)
            if drawn == best:
                _ply(p, p.ply).trust = 1 - p.decay
            return drawn
    return int(draw * root.count) if best == NO_MOVE or explores else best


@inline
def _is_quiet(worker: Worker, root: Frame, best: int) -> bool:
    """Whether a search would rely on the root's estimate, since its best move is not noisy."""
    return worker.source == QUIET and best >= root.noisy and not root.in_check


@inline
def _seat(worker: Worker, root: Frame, p: Play) -> None:
    worker.network = p.learner if p.seats >> root.player & 1 else p.rival
    p.moves_made += 1


@inline
def _drawn(worker: Worker, root: Frame, p: Play) -> int:
    _seat(worker, root, p)
    if not (list_choices(worker, root) and estimate(worker, root)):
        return 0
    ply, kept = _ply(p, p.ply), p.sample_count
    ply.trust = 1 - p.decay
    for number in range(max(worker.width, 1)):
        ply.worth[number] = root.payoff[number]
    index = draw_event(worker, root, p) if weigh_by_policy(worker, root, 1.0) else 0
    if p.sample_limit:
        keep(worker, p, root, p.ply, index)
    if p.sample_count > kept:
        Sample(p.samples + kept * SAMPLE_SIZE).probability = move_of(worker, root, index).weight
    return index


@inline
def _search(worker: Worker, root: Frame, p: Play) -> int:
    _seat(worker, root, p)
    if p.rival:
        _forget(worker, root)
    worker.seed, root.first, score = mixed(p.random) | 1, NO_MOVE, 0
    enough = worker.nodes + (p.nodes or INFINITY // 2)
    for depth in range(1 if worker.table else p.depth, p.depth + 1):
        root.length = 0
        score = invoke(worker.recurse, worker, root, depth, -INFINITY, INFINITY)
        is_known = root.sure == EXACT or is_decisive(score, worker.scale)
        if worker.stop or is_known or worker.nodes >= enough:
            break
    worth = _ply(p, p.ply).worth
    for number in range(worker.width):
        worth[number] = root.value[number]
    if worker.width == 0:
        worth[0] = _worth_of_score(worker, p, root.side * score)
    return score


@inline
def _worth_of_score(worker: Worker, p: Play, score: int) -> float:
    worth = to_value(score, worker.scale)
    if is_decisive(score, worker.scale):
        return _worth_of_payoff(worker, worth)
    if not p.temperature:
        return worth
    # As training squashes it. Any difference would feed on itself.
    return squash(worth / p.temperature) if p.room else math.tanh(worth / p.temperature)


@inline
def _set_targets(worker: Worker, p: Play, first_sample: int) -> None:
    outputs = max(worker.width, 1)
    for number in range(outputs):
        for viewer in range(max(p.viewers, 1)):
            _set_returns(p, number, viewer)
        for sample in range(first_sample, p.sample_count):
            ply = _ply(p, Sample(p.samples + sample * SAMPLE_SIZE).ply)
            singles_at(p.targets + sample * outputs * SINGLE)[number] = ply.worth[number]


@inline
def _set_returns(p: Play, number: int, viewer: int) -> None:
    """In a hidden game a player goes only by their own later estimates: others lack their cards."""
    later = _last_worth(p, number)
    for place in range(p.ply, -1, -1):
        ply = _ply(p, place)
        if p.viewers == 0 or place == p.ply or max(ply.player, 0) == viewer:
            if ply.trust > 0:
                later += ply.trust * (ply.worth[number] - later)
            ply.worth[number] = later
        later *= p.discount


@routine
def _mirror(
    worker: Worker, root: Frame, p: Play, image: Pointer[Int32], number: int, end: int
) -> None:
    """Play the game again with each move's image under a symmetry, and keep its samples again."""
    outputs, targets = max(worker.width, 1), singles_at(p.targets)
    for at in range(p.length):
        p.ply = at  # The plies say how the game came here, should the rules fail.
        ply, sample = _ply(p, at), Sample(p.samples + number * SAMPLE_SIZE)
        if not run_hook(worker, root, worker.inspect, 0, 0) or root.finished:
            return
        if not list_moves(worker, root, EVENTS if root.player == CHANCE else worker.source):
            return
        index, chosen, is_kept = ply.index, NO_MOVE, number < end and sample.ply == at
        if root.player != CHANCE and run_hook(worker, root, worker.observe, 0, True):
            index = _index_of(worker, root, p, image[ply.code])
            if is_kept and sample.moves:
                code = shorts_at(p.inputs + sample.first * WORD)[p.room + sample.chosen]
                chosen = _index_of(worker, root, p, image[code])
        if not 0 <= index < root.count:  # The survey never met this move.
            return
        if is_kept:
            place = p.sample_count
            keep(worker, p, root, at, chosen)
            for output in range(outputs if p.sample_count > place else 0):
                targets[place * outputs + output] = targets[number * outputs + output]
            number += 1
        ply.index = index
        if not play(worker, root, index, False):
            return
        shelve(worker, child_of(root), p.shelf, _CURRENT, False)
        shelve(worker, root, p.shelf, _CURRENT, True)


@inline
def _index_of(worker: Worker, root: Frame, p: Play, code: int) -> int:
    for index in range(root.count):
        if shorts_at(worker.inputs)[p.room + index] == code:
            return index
    return NO_MOVE


@inline
def _last_worth(p: Play, number: int) -> float:
    """The game's payoff or, if it was broken off, what the last search made of it."""
    for place in range(p.ply, -1, -1):
        if _ply(p, place).trust > 0:
            return _ply(p, place).worth[number]
    return 0.0


@inline
def keep_leaf(worker: Worker, p: Play, root: Frame, score: int) -> None:
    """Follow the best line of the search that has just given this score to the root."""
    frame = root
    for ply in range(root.length):
        if not (list_choices(worker, frame) and play(worker, frame, _line(worker)[ply], False)):
            return
        frame = child_of(frame)
    keep_when_quiet(worker, p, frame, score * root.side)


@inline
def _line(worker: Worker) -> Array[int]:
    return words_at(worker.lines)


@inline
def keep_when_quiet(worker: Worker, p: Play, frame: Frame, score: int) -> None:
    """A best line leaves out quiescence, so that is searched again, down to the hero's score."""
    for _ in range(MAX_QUIESCENCE):
        if frame.finished or repeated_ply(worker, frame) < frame.ply:
            return
        index = _best_noisy_move(worker, frame, score)
        if index == NO_MOVE:
            keep(worker, p, frame, p.ply + 1, NO_MOVE)
            return
        if not play(worker, frame, index, worker.table != 0):
            return
        frame = child_of(frame)


@inline
def _best_noisy_move(worker: Worker, frame: Frame, score: int) -> int:
    if worker.width or frame.player == CHANCE or not (worker.use_quiescence or frame.in_check):
        return NO_MOVE
    orient(worker, frame)
    best, chosen = -INFINITY if frame.in_check else stand_pat(worker, frame), NO_MOVE
    if best == score * frame.side:
        return NO_MOVE
    if not (list_choices(worker, frame) if frame.in_check else list_moves(worker, frame, NOISY)):
        return NO_MOVE
    for index in range(frame.count):
        if best == score * frame.side or not play(worker, frame, index, worker.table != 0):
            break
        found = visit_child(worker, frame, -1, best, INFINITY, False)[0]
        if found > best:
            best, chosen = found, index
    return chosen


@routine
def keep(worker: Worker, p: Play, frame: Frame, ply: int, chosen: int) -> None:
    """With a move that was `chosen`, the frame's moves must be listed."""
    moves = frame.count if chosen != NO_MOVE and frame.count > 1 else 0
    if worker.stop or not run_hook(worker, frame, worker.observe, 0, moves):
        return
    words = -(-(p.room + moves * p.move_slots) * SHORT // WORD) if p.room else worker.input_count
    if p.sample_count == p.sample_limit or p.input_count + words > p.input_limit:
        return
    sample = Sample(p.samples + p.sample_count * SAMPLE_SIZE)
    sample.first, sample.count, sample.ply = p.input_count, words, ply
    sample.head, sample.sign = frame.player + 1 if p.heads > 1 else 0, -1 if worker.viewpoint else 1
    sample.player, sample.moves, sample.chosen, sample.probability = frame.player, moves, chosen, 0
    sample.base = 0.0
    if p.room and Nnue(p.learner).has_base and run_hook(worker, frame, worker.own_estimate, 0, 0):
        sample.base = frame.payoff[0]
    kept = words_at(p.inputs + p.input_count * WORD)
    for place in range(words):
        kept[place] = words_at(worker.inputs)[place]
    if not (p.by_leaves and frame.ply == 0 and ply > 1 and _repeats_the_last(p, sample)):
        p.sample_count, p.input_count = p.sample_count + 1, p.input_count + sample.count


@inline
def _repeats_the_last(p: Play, sample: Sample) -> bool:
    """As it does after a roll, where the dice are no inputs."""
    if p.sample_count == 0:
        return False
    last = Sample(p.samples + (p.sample_count - 1) * SAMPLE_SIZE)
    if last.ply != sample.ply - 1 or last.count != sample.count or last.head != sample.head:
        return False
    inputs, place = words_at(p.inputs), 0
    while place < last.count and inputs[last.first + place] == inputs[sample.first + place]:
        place += 1
    return place == last.count
