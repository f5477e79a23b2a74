"""Playing games for their samples, on threads or on a cluster's workers."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.cluster import Remote
from prunus.games.core.abi import BUCKET_SIZE, WORD, Stop
from prunus.games.core.contract import ends_at_repetition
from prunus.games.core.errors import whole_number
from prunus.games.core.game import Game, after
from prunus.games.core.hidden import is_hidden
from prunus.games.core.limits import MAX_THREADS
from prunus.games.core.options import Options
from prunus.games.core.scores import INFINITY
from prunus.games.evaluation.layout import Input
from prunus.games.evaluation.network import Network, Singles
from prunus.games.evaluation.nnue import Nnue
from prunus.games.evaluation.slots import Encoding
from prunus.games.learning import layout
from prunus.games.learning.deals import FIRST_DEALS, Deals
from prunus.games.learning.kernels.self_play import self_play
from prunus.games.learning.layout import LONGEST_GAME
from prunus.games.search.alphabeta.threads import kernel_for
from prunus.games.search.runtime import faults
from prunus.games.search.runtime.loading import LoadedRules, MisdealError
from prunus.games.search.runtime.networks import has_policy, hooks_of
from prunus.games.search.runtime.plan import Plan
from prunus.games.search.runtime.worker import Worker
from prunus.native.kernel import native
from prunus.native.memory import Block
from prunus.native.supervisor import cores

EVERYONE = -1

_SAMPLES, _INPUTS = 1 << 16, 1 << 23
_PLAIN = Options(table=False, killers=False, history=False, counter_moves=False, extensions=False)
_DEEPENING = Options(lookahead=False, extensions=False)
_BUCKETS_A_NODE = 4
_GAMES_A_DEAL = 8
"""Python takes as long to deal as the kernel does to play several games. A match needs a
deal for each, or its interval would be too narrow."""
_JOBS_A_WORKER = 3
"""So that one that has trained the network meanwhile, or had short games, can take on more."""


@dataclass(frozen=True)
class Batch:
    """What some games yield: their payoffs, and the samples to learn from."""

    payoffs: NDArray[np.float64]
    """A row for each game, and a column for each output."""
    samples: NDArray[Any]
    inputs: NDArray[Any]
    targets: Singles
    moves: int
    """Those that were searched for."""
    nodes: int
    compiled: bool

    @property
    def games(self) -> int:
        return len(self.payoffs)

    @classmethod
    def joined(cls, parts: Sequence[Batch]) -> Batch:
        samples = np.concatenate([part.samples for part in parts])
        samples["first"] = np.cumsum(samples["count"], dtype=np.int64) - samples["count"]
        return cls(
            np.concatenate([part.payoffs for part in parts]),
            samples,
            # As words, since NumPy copies records field by field.
            np.concatenate([part.inputs.view(np.int64) for part in parts]).view(
                parts[0].inputs.dtype
            ),
            np.concatenate([part.targets for part in parts]),
            sum(part.moves for part in parts),
            sum(part.nodes for part in parts),
            all(part.compiled for part in parts),
        )


class Halt:
    """Stops the games under way in this process, and any that start later."""

    def __init__(self) -> None:
        self._lock, self._workers, self._called = threading.Lock(), set[Worker](), False

    def __reduce__(self) -> tuple[Any, ...]:
        return Halt, ()

    def __call__(self) -> None:
        with self._lock:
            self._called = True
            for worker in self._workers:
                worker.shared.stop = Stop.HALTED

    @contextmanager
    def watching(self, worker: Worker) -> Iterator[None]:
        with self._lock:
            self._workers.add(worker)
            worker.shared.stop = Stop.HALTED if self._called else worker.shared.stop
        try:
            yield
        finally:
            with self._lock:
                self._workers.remove(worker)


@dataclass(frozen=True, kw_only=True)
class Job:
    """The task that a thread or a cluster's worker gets."""

    game: Game
    learner: Network | Nnue
    numbers: range = range(0)
    """Of the games to play."""
    seed: int = 0
    deals: Deals | None = None
    depth: int = 1
    nodes: int = 0
    """If not 0, a search deepens only until it has taken about so many."""
    opening: tuple[int, int] = (0, 0)
    exploration: float = 0.0
    decay: float = 1.0
    discount: float = 1.0
    temperature: float = 0.0
    seats: int = EVERYONE
    """A bit for each player that the learner plays. Samples are kept only if that is everyone."""
    rival: Network | Nnue | None = None
    """The other players' network, which has the learner's shape."""
    symmetries: tuple[tuple[int, ...], ...] = ()
    """For each, the image of each code of a move."""
    script: tuple[int, ...] = ()
    result: float = 0.0
    seconds: float | None = None
    halt: Halt = field(default_factory=Halt)


def prepare(job: Job, quiet: bool = True) -> tuple[LoadedRules, Plan]:
    """Compile what the job needs."""
    loaded = LoadedRules(job.game, job.learner, compile=True, quiet=quiet)
    plan = Plan(
        game=job.game,
        original=job.game,
        options=_DEEPENING if job.nodes else _PLAIN,
        has_depth=not job.nodes,
        threads=1,
        memory=0,
        weights=job.learner,
        paranoid=False,
    ).adapted(loaded.build, loaded.rules)
    kernel_for(plan)
    hooks_of(job.game, job.learner)
    native(self_play)
    return loaded, plan


def play(job: Job) -> Batch:
    """The job's games, or those of them that end before it is stopped."""
    (loaded, plan), overdue = prepare(job), Halt()
    timer = threading.Timer(job.seconds or 0, overdue)
    if job.seconds is not None:
        timer.daemon = True
        timer.start()
    try:
        while True:
            worker = Worker.acquire(loaded.rules, job.game, job.learner)
            plan.configure(worker.shared)
            worker.shared.recurse = kernel_for(plan).address
            worker.shared.node_limit = INFINITY
            memory = _KernelMemory(job, worker, loaded.rules.compiled)
            try:
                with job.halt.watching(worker), overdue.watching(worker):
                    batch = memory.play()
            except MisdealError as misfit:
                loaded.admit(misfit.world)
            else:
                if not worker.shared.fault:
                    worker.release()
                    return batch
                loaded.recover(worker, plan.but(game=memory.start), memory.position())
            plan = plan.adapted(loaded.build, loaded.rules)
    finally:
        timer.cancel()


class _KernelMemory:
    """The arrays that the self-play kernel fills for one job."""

    def __init__(self, job: Job, worker: Worker, compiled: bool) -> None:
        self._job, self._worker, self._compiled = job, worker, compiled
        self._blocks: list[Block] = []
        self.start = job.game
        shape, outputs = job.learner.shape, job.learner.shape.outputs
        p = self._play = layout.Play(
            game=job.numbers.start,
            first_game=job.numbers.start,
            last_game=job.numbers.stop,
            seed=job.seed,
            depth=job.depth,
            exploration=job.exploration,
            decay=job.decay,
            discount=job.discount,
            temperature=job.temperature,
            learner=job.learner.address,
            nodes=job.nodes,
            viewers=job.game.players * is_hidden(job.game),
            by_leaves=not has_policy(job.game, job.learner),
            heads=shape.heads,
            seats=job.seats,
            rival=job.rival.address if job.rival else 0,
            script_length=len(job.script),
            result=job.result,
            sample_limit=_SAMPLES if job.seats == EVERYONE else 0,
            input_limit=_INPUTS,
        )
        if isinstance(shape.inputs, Encoding):
            p.room, p.move_slots = shape.inputs.room, shape.inputs.move.size
        if job.symmetries and job.seats == EVERYONE:
            p.images, p.move_codes = len(job.symmetries), len(job.symmetries[0])
            self._array("symmetries", (np.int32, p.move_codes), p.images)[:] = job.symmetries
        if job.nodes:
            buckets = 1 << (_BUCKETS_A_NODE * job.nodes).bit_length()
            self._blocks.append(table := Block(buckets * BUCKET_SIZE))
            worker.shared.table, worker.shared.table_mask = table.address, buckets - 1
        p.least_opening, p.most_opening = job.opening
        p.ends_on_repetition = ends_at_repetition(job.game)
        self._array("shelf", np.uint8, 2 * max(worker.shared.state_size, WORD))
        self._plies = self._array("plies", layout.Ply, max(LONGEST_GAME, len(job.script)) + 1)
        self._payoffs = self._array("payoffs", (np.float64, outputs), len(job.numbers))
        self._samples = self._array("samples", layout.Sample, _SAMPLES)
        self._targets = self._array("targets", (np.float32, outputs), _SAMPLES)
        self._inputs = self._array("inputs", np.int64, _INPUTS)
        if job.script:
            self._array("script", np.int64, len(job.script))[:] = job.script

    def _array(self, name: str, kind: Any, count: int) -> NDArray[Any]:
        """Zeros that cost nothing until they are used."""
        dtype = np.dtype(kind)
        self._blocks.append(block := Block(max(count, 1) * dtype.itemsize))
        setattr(self._play, name, block.address)
        memory = memoryview((ctypes.c_char * block.size).from_address(block.address))
        return np.asarray(np.frombuffer(memory, dtype, count))

    def play(self) -> Batch:
        p, shared, parts = self._play, self._worker.shared, list[Batch]()
        while not parts or (p.game < self._job.numbers.stop and not shared.stop):
            if self._job.deals:
                self._deal(self._job.deals)
            first, nodes = p.game, shared.nodes
            p.sample_count = p.input_count = p.moves_made = 0
            self._worker.run(native(self_play), ctypes.addressof(p))
            samples = self._samples[: p.sample_count].copy()
            batch = Batch(
                self._payoffs[first - p.first_game : p.game - p.first_game].copy(),
                samples,
                self._inputs[: samples["count"].sum()].copy().view(Input),
                self._targets[: p.sample_count].copy(),
                p.moves_made,
                shared.nodes - nodes,
                self._compiled,
            )
            parts.append(batch)
        return Batch.joined(parts) if len(parts) > 1 else parts[0]

    def _deal(self, deals: Deals) -> None:
        """Set up the next few games."""
        job, games = self._job, 1 if self._job.rival else _GAMES_A_DEAL
        deal = self._play.game // games
        self._play.last_game = min((deal + 1) * games, job.numbers.stop)
        self.start = deals(f"{job.seed} {deal}")
        if not self._worker.rules.start_at(self._worker, self.start):
            raise MisdealError(self.start)

    def position(self) -> tuple[Game, list[Any]]:
        """Where the game stood at the last search, and the moves that led there."""
        game = self.start
        moves = faults.replay(
            self._worker.rules, game, self._plies[: self._play.ply][["source", "index"]].tolist()
        )
        for move in moves:
            game = after(game, move)
        return game, moves


class ActorPool:
    """Shares games out among threads, or among a cluster's workers."""

    def __init__(self, remote: Remote, own: ThreadPoolExecutor, halt: Halt) -> None:
        self._remote, self.own, self._halt = remote, own, halt

    def each(self, jobs: Iterable[Job]) -> list[Batch]:
        futures = [self._remote.submit(play, replace(job, halt=self._halt)) for job in jobs]
        try:
            return [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()

    def share(self, job: Job) -> Batch:
        """Play one job's games, some parts on each worker."""
        width, numbers = self._remote.width, job.numbers
        parts = min(width * _JOBS_A_WORKER if width > 1 else 1, len(numbers))
        cuts = [len(numbers) * part // parts for part in range(parts + 1)]
        return Batch.joined(
            self.each(replace(job, numbers=numbers[a:b]) for a, b in pairwise(cuts))
        )

    def warm_up(self, job: Job) -> None:
        """Have the workers compile, before the clock starts. Other starts may need other code."""
        games = FIRST_DEALS * _GAMES_A_DEAL if job.deals else 0
        self.each([replace(job, numbers=range(games))] * self._remote.width)


@contextmanager
def actor_pool(threads: int | None, executor: Any, compiled: bool) -> Iterator[ActorPool]:
    """Interpreted rules hold Python's lock, so more threads would only be in each other's way."""
    if threads is None:
        threads = min(cores(), MAX_THREADS) if compiled else 1
    own = ThreadPoolExecutor(whole_number("threads", threads, 1, MAX_THREADS), "prunus-learn")
    halt = Halt()
    try:
        yield ActorPool(Remote(own if executor is None else executor), own, halt)
    finally:
        halt()
        own.shutdown(wait=False, cancel_futures=True)
