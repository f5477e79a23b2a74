"""A real scheduler and two workers on loopback, in a folder that has none of the user's files."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from prunus.cluster import Remote, connect, scheduler
from prunus.csp.problems import queens
from prunus.games import Game, learn
from prunus.games.match import play_match
from prunus.games.rules import Connect4

distributed = pytest.importorskip("distributed")

# Without explicit hosts Dask listens on every interface, and probes for its own address.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
QUEENS_13 = 73_712


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder, self.workers = folder, []

    def start(self):
        file = self._folder / "scheduler.json"
        self.scheduler = self._run("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]
        self.client = self.enter_context(distributed.Client(self.address, set_as_default=False))
        return self

    def _run(self, role, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments, *LOOPBACK]
        environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(self._folder)}
        process = subprocess.Popen(
            command, cwd=self._folder, env=environment, stderr=subprocess.DEVNULL
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def staff(self, count):
        while len(self.workers) < count:
            self.workers.append(self._run("worker", self.address, "--nthreads", "1", "--no-nanny"))
        self.client.wait_for_workers(count, timeout=120)
        return self

    def kill_a_busy_worker(self):
        """Return whether there was one. It is stopped first, so that its task cannot finish."""
        victim = self.workers[0]
        processes = self.client.run(os.getpid)
        address = next(address for address, pid in processes.items() if pid == victim.pid)
        victim.send_signal(signal.SIGSTOP)
        if not self.client.processing()[address]:
            victim.send_signal(signal.SIGCONT)
            return False
        victim.kill()
        self.workers.pop(0).wait()
        while address in self.client.nthreads():
            time.sleep(0.02)
        return True


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("workers")) as cluster:
        yield cluster.start()


@pytest.fixture
def cluster(shared):
    return shared.staff(2)


def killing_one(cluster):
    return lambda _: len(cluster.workers) == 2 and cluster.kill_a_busy_worker()


def test_a_count_survives_a_killed_worker(cluster):
    with connect(cluster.address) as executor:
        assert Remote(executor).width == 2
        assert queens(13).count(executor=executor, progress=killing_one(cluster)) == QUEENS_13
    assert len(cluster.workers) == 1


def test_a_match_survives_a_killed_worker(cluster, tmp_path):
    def play(**more):
        standing = play_match(Connect4(), "search:depth=5", "search:depth=3", games=30, **more)
        return [(game.number, game.moves, game.score) for game in standing.games]

    journal = tmp_path / "games.jsonl"
    assert play(executor=cluster.client, progress=killing_one(cluster), journal=journal) == play()
    assert len(cluster.workers) == 1
    assert len(journal.read_text().splitlines()) == 1 + 30


GAME = """
from prunus.games import Game
from limits import MOST

class Pile(Game):
    def __init__(self):
        self.left, self.player = 30, 0

    def moves(self):
        return range(1, min(MOST, self.left) + 1)

    def play(self, move):
        self.left -= move
        self.player = 1 - self.player

    def outcome(self):
        if self.left == 0:
            return 1 if self.player == 1 else -1
"""

MODEL = """
from prunus.csp import Model, all_different

model = Model()
q = model.vars("q", 11, range(11))
model.require(all_different(q))
for i in range(11):
    for j in range(i):
        model.require(lambda a, b, gap=i - j: abs(a - b) != gap, q[i], q[j])
model.minimize(sum(abs(q[i] - q[i + 1]) for i in range(10)))
"""

SCRIPT = """
import sys
from prunus.cluster import Remote, connect
from prunus.games import solve

print("once")
with connect(sys.argv[1]) as executor:
    result = Remote(executor).submit(lambda game: solve(game), Pile()).result()
print(result.compiled, result.move)
"""


@pytest.fixture
def python(tmp_path):
    files = {"limits": "MOST = 3", "pile": GAME, "board": MODEL, "script": GAME + SCRIPT}
    for name, text in files.items():
        (tmp_path / f"{name}.py").write_text(text)

    def run(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_a_script_runs_once_and_its_game_compiles(cluster, python):
    assert python("script.py", cluster.address).split() == ["once", "True", "2"]


@pytest.mark.parametrize(
    ("command", "fields"),
    [
        ("game match pile.py search:depth=4 random --games 20", ("wins", "losses", "pairs")),
        ("csp count board.py", ("count", "complete")),
        ("csp solve board.py", ("status", "objective", "bound")),
    ],
)
def test_the_commands(command, fields, cluster, python):
    local, sent = (
        json.loads(python("-m", "prunus", *command.split(), "--json", *more))
        for more in ([], ["--cluster", cluster.address])
    )
    assert [sent[name] for name in fields] == [local[name] for name in fields]


def test_another_version_on_a_worker(cluster, monkeypatch):
    monkeypatch.setattr(scheduler, "RELEASE", scheduler.release("0.0.1", "3.11"))
    message = r"the worker at tcp://127\.0\.0\.1:\d+ has Prunus .* needs Prunus 0\.0\.1"
    with pytest.raises(ValueError, match=message), connect(cluster.address):
        pass


def test_no_workers_and_then_no_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "_WORKER_PATIENCE", 0.1)
    with Cluster(tmp_path) as empty:
        with pytest.raises(ConnectionError, match="no workers"), connect(empty.start().address):
            pass
        empty.staff(1).client.close()
        with connect(empty.address) as executor:
            remote = Remote(executor)
            future = remote.submit(time.sleep, 60)
            empty.scheduler.kill()
            assert isinstance(future.exception(), ConnectionError)
            with pytest.raises(ConnectionError):
                remote.submit(int).result()


@pytest.mark.parametrize("is_listening", [False, True])
def test_a_scheduler_that_does_not_answer(is_listening, monkeypatch):
    monkeypatch.setattr(scheduler, "_SCHEDULER_PATIENCE", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if is_listening:
            silent.listen()
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ConnectionError, match="no Dask scheduler answers"), connect(address):
            pass


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:x", "foo://127.0.0.1:0", ":0"])
def test_what_is_no_address(address):
    with pytest.raises(ValueError, match="tcp://HOST:PORT"), connect(address):
        pass


def test_learning_survives_a_killed_worker(cluster):
    class Pile(Game):  # Its source and its lambda must travel.
        takes = staticmethod(lambda left: range(1, min(3, left) + 1))

        def __init__(self):
            self.left, self.player = 200, 0

        def moves(self):
            return self.takes(self.left)

        def play(self, move):
            self.left, self.player = self.left - move, 1 - self.player

        def outcome(self):
            return None if self.left else 2 * self.player - 1

    def kill_one(checkup):
        if len(cluster.workers) == 2:
            cluster.workers.pop(0).kill()

    run = {"games": 400, "depth": 2, "seed": 3}
    weights = learn(Pile(), **run, executor=cluster.client, progress=kill_one)
    assert len(cluster.workers) == 1 and weights == learn(Pile(), **run)
