"""One game from the root to its end, played in place in a single frame. It leaves a trail."""

from __future__ import annotations

from prunus.games.core.abi import (
    IN_PLACE,
    KEYED,
    PLAYOUT,
    RANDOM_BITS,
    Frame,
    Playout,
    Stop,
    Worker,
)
from prunus.games.core.game import CHANCE
from prunus.games.core.limits import MAX_DEPTH
from prunus.games.evaluation.nnue import squash
from prunus.games.search.kernels.path import (
    check_payoff,
    draw_event,
    end_if_past,
    estimate,
    fail,
    list_events,
    list_moves,
    may_play,
    move_of,
    run_hook,
    shelve,
    weigh_by_policy,
)
from prunus.games.search.mcts.kernels.nodes import clamped, slot_of
from prunus.games.search.mcts.layout import STEP_SIZE, Node, Step, Tree
from prunus.native.prng import below, fraction, random_bits
from prunus.native.structs import inline

_SPARE_PLIES = 32


@inline
def step_of(tree: Tree, ply: int) -> Step:
    return Step(tree.trail + ply * STEP_SIZE)


@inline
def begin(worker: Worker, frame: Frame, tree: Tree) -> bool:
    """Go back to the root. Like the functions below, return whether the search can go on."""
    tree.world, tree.length, tree.repeated = below(tree, tree.worlds), 0, False
    shelve(worker, frame, tree.shelf, tree.world, True)
    return run_hook(worker, frame, worker.inspect, 0, KEYED if worker.repeats else 0)


@inline
def is_over(frame: Frame, tree: Tree) -> bool:
    return bool(frame.finished or tree.repeated or tree.length == MAX_DEPTH)


@inline
def list_choices(worker: Worker, frame: Frame, source: int) -> bool:
    if frame.player == CHANCE:
        return list_events(worker, frame)
    return list_moves(worker, frame, source)


@inline
def matches(worker: Worker, frame: Frame, node: Node) -> bool:
    """Edges stand for moves by their index, so the rules must list the same ones each time."""
    if frame.count != node.count or frame.player != node.player:
        fail(worker, frame, Stop.MOVES_DIFFER)
    return worker.stop == 0


@inline
def take(worker: Worker, frame: Frame, tree: Tree, index: int, node: int) -> bool:
    """Play one of the listed moves, from a node or from none."""
    if not may_play(worker, frame):
        return False
    step = step_of(tree, tree.length)
    step.node, step.source, step.index, step.random = node, frame.source, index, frame.random
    step.player, step.slot = frame.player, slot_of(move_of(worker, frame, index).code)
    step.key, step.key2 = frame.key, frame.key2
    tree.length, worker.nodes, frame.playing = tree.length + 1, worker.nodes + 1, index
    flags = IN_PLACE | (KEYED if worker.repeats else 0)
    if not run_hook(worker, frame, worker.advance, frame.moves + index * worker.move_size, flags):
        return False
    if worker.past:
        end_if_past(worker, frame)
    for ply in range(tree.length if worker.repeats and not frame.finished else 0):
        earlier = step_of(tree, ply)
        tree.repeated |= earlier.key == frame.key and earlier.key2 == frame.key2
    return True


@inline
def take_at_random(worker: Worker, frame: Frame, tree: Tree) -> bool:
    if tree.playout_source == PLAYOUT:
        frame.random = random_bits(tree, RANDOM_BITS)
    if not list_choices(worker, frame, tree.playout_source):
        return False
    is_weighed = frame.player == CHANCE
    if tree.guided and frame.count > 1 and not is_weighed:
        is_weighed = weigh_by_policy(worker, frame, 1.0)
    index = draw_event(worker, frame, tree) if is_weighed else below(tree, frame.count)
    return take(worker, frame, tree, index, 0)


@inline
def play_out(worker: Worker, frame: Frame, tree: Tree) -> None:
    """Play at random to the end."""
    if worker.play_out and not tree.guided and worker.stop == 0 and not is_over(frame, tree):
        offer_playout(worker, tree)
        if run_hook(worker, frame, worker.play_out, 0, 0):
            take_playout(worker, frame, tree)
    while worker.stop == 0 and not is_over(frame, tree):
        take_at_random(worker, frame, tree)


@inline
def offer_playout(worker: Worker, tree: Tree) -> None:
    """Draw ahead for rules that play on by themselves."""
    playout, start = Playout(worker.playout), tree.random
    playout.source, playout.length = tree.playout_source, 0
    playout.is_script, playout.repeated = False, False
    likely = 2 * tree.longest + _SPARE_PLIES if tree.longest else MAX_DEPTH
    playout.room = min(likely, MAX_DEPTH - tree.length, worker.node_limit - worker.nodes)
    for ply in range(playout.room):
        if tree.playout_source == PLAYOUT:
            playout.random[ply] = random_bits(tree, RANDOM_BITS)
        playout.fractions[ply] = fraction(tree)
    tree.random = start


@inline
def take_playout(worker: Worker, frame: Frame, tree: Tree) -> None:
    """Add the rules' plies to the trail. If anything was amiss, play them again to find it."""
    playout = Playout(worker.playout)
    tree.longest = max(tree.longest, playout.length)
    for ply in range(playout.length):
        if tree.playout_source == PLAYOUT:
            frame.random = random_bits(tree, RANDOM_BITS)
        fraction(tree)
        if not playout.is_script:
            step = step_of(tree, tree.length)
            step.node, step.player, step.slot = 0, playout.players[ply], slot_of(playout.codes[ply])
            tree.length, worker.nodes = tree.length + 1, worker.nodes + 1
        elif not is_over(frame, tree) and list_choices(worker, frame, tree.playout_source):
            take(worker, frame, tree, min(playout.indices[ply], frame.count - 1), 0)
        if worker.stop and playout.is_script:
            return
    tree.repeated |= playout.repeated
    if not (playout.is_script or worker.stop or is_over(frame, tree)):
        worker.stop = Stop.OUT_OF_NODES


@inline
def collect_reward(worker: Worker, frame: Frame, tree: Tree) -> bool:
    """A game that is broken off, at a leaf or at the limit on its length, gets the estimate."""
    if frame.finished:
        check_payoff(worker, frame)
    elif not tree.repeated:
        estimate(worker, frame)
    for player in range(max(tree.width, 1)):
        payoff = worker.repetition[player] if tree.repeated else frame.payoff[player]
        tree.reward[player] = reward_of(tree, payoff)
        if tree.estimates and not (frame.finished or tree.repeated):
            tree.reward[player] = squash(payoff / tree.temperature) if tree.temperature else payoff
    return worker.stop == 0


@inline
def reward_of(tree: Tree, payoff: float) -> float:
    return float((payoff > 0) - (payoff < 0)) if tree.ranked else clamped(payoff)


@inline
def gain_of(tree: Tree, player: int) -> float:
    """Chance sides with player 0. A plain number pits player 0 against all the others."""
    if player <= 0:
        return tree.reward[0]
    return tree.reward[player] if tree.width else -tree.reward[0]
