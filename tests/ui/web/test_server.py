"""The workbench's guards and limits, over HTTP."""

import base64
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from prunus.games.core.hidden import is_hidden
from prunus.games.rules import BUNDLED
from prunus.ui.web import requests

PATHS = [("GET", "/"), ("GET", "/main.js"), ("GET", "/api/state"), ("GET", "/nowhere")]
PATHS += [("POST", "/api/catalogue"), ("POST", "/api/stop/1"), ("OPTIONS", "/api/table")]
LONG = {"position": {"game": "connect4"}, "seconds": 60}

STUCK = """
import os, pathlib
from prunus.games import Game

class Stuck(Game):
    player = 0
    def moves(self):
        pathlib.Path(__file__).with_name("pid").write_text(str(os.getpid()))
        while True:
            pass
    def play(self, move): ...
    def outcome(self): ...
"""

DEALT = """
import random
from prunus.games.rules import Nim

class Dealt(Nim):
    def __init__(self):
        super().__init__([random.randrange(10**6)])

class Wild(Nim):
    def __init__(self):
        super().__init__([random.Random().randrange(10**9)])
"""


def upload(name, data):
    return {"source": {"name": name, "data": base64.b64encode(data).decode()}}


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize(("method", "path"), PATHS)
def test_foreign_hosts_and_origins_are_refused(server, method, path):
    own = f"127.0.0.1:{server.port}"
    hosts = ["evil.example", f"evil.example:{server.port}", "localhost.evil.example", ""]
    origins = ["http://evil.example", "null", "http://localhost:1", f"http://{own}.evil.example"]
    for headers in [{"Host": host} for host in hosts] + [{"Origin": each} for each in origins]:
        with server.request(method, path, **headers) as response:
            assert response.status == 403, headers
    for headers in ({"Origin": f"http://{own}"}, {"Host": f"localhost:{server.port}"}):
        with server.request(method, path, **headers) as response:
            assert response.status != 403
            assert "default-src 'self'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("method", "path"),
    [*(each for each in PATHS if each[1] != "/main.js"), ("GET", "/index.html"), ("POST", "/a.js")],
)
def test_nothing_is_answered_without_the_token(server, method, path):
    for query in ("", "?token=", f"?token={server.token[:-1]}", "?token=%C3%A9", "?token=%ff"):
        with server.request(method, path, query=query) as response:
            assert response.status == 403, query
            assert server.token.encode() not in response.read()
    with server.request(method, path) as response:
        assert response.status != 403
        assert "Set-Cookie" not in response.headers


def test_it_serves_nothing_beside_its_page(server):
    for path in ("/../app.py", "/%2e%2e/app.py", "/docs", "/openapi.json"):
        with server.request("GET", path) as response:
            assert response.status == 404


def test_no_code_from_the_page_is_run(server, tmp_path):
    mark = tmp_path / "mark"
    code = f"open({str(mark)!r}, 'w')"
    (script := tmp_path / "other.py").write_text(code)
    space = {
        "ConfigurationSpace": {"TuningParameters": [{"Name": "x", "Type": "int", "Values": code}]}
    }
    answers = [
        server.ask("table", position={"game": str(script)}),
        server.ask("table", position={"game": "own"}),
        server.ask("table", position={"game": "nim", "settings": {"heaps": code}}),
        server.ask("tree", source=f"[{code}]"),
        server.ask("solve", problem={"source": str(script)}),
        server.ask("solve", problem={"source": "../app.py"}),
        server.ask("solve", problem=upload("model.py", code.encode())),
        server.ask("solve", problem=upload("model.txt", code.encode())),
        server.ask("steps", problem=upload("space.json", json.dumps(space).encode())),
    ]
    assert all("error" in answer for answer in answers)
    assert not mark.exists()


@pytest.mark.parametrize("setting", ["previous", "requests"])
def test_a_setting_names_no_local_file(server, setting):
    problem = {"source": "roster.csv", "settings": {setting: __file__}}
    assert "only for the command" in server.ask("solve", problem=problem)["error"]


FILES = {
    "fjsp": "2 2 1.5\n2 2 1 3 2 5 1 2 2\n2 1 1 2 2 1 4 2 1\n",
    "vrplib": "TYPE: CVRP\nDIMENSION: 4\nCAPACITY: 2\nEDGE_WEIGHT_TYPE: EUC_2D\n"
    "NODE_COORD_SECTION\n1 0 0\n2 0 9\n3 9 9\n4 9 0\n"
    "DEMAND_SECTION\n1 0\n2 1\n3 1\n4 1\nDEPOT_SECTION\n1\n-1\nEOF\n",
    "shifts": (Path(__file__).parents[3] / "examples/files/ward.txt").read_text(),
    "wishes and pay": "Rule,Who,What,Days,Amount,Wish\ndays,,,Mon to Fri,,\nshift,,Day,,,\n"
    "person,A,,,,\nperson,B,,,,\nneed,,,,at least 1,2\npay,,,,99.95 per shift,\n",
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_is_told_by_its_content_solved_and_drawn(server, kind):
    answer = server.ask("solve", problem=upload("a.txt", FILES[kind].encode()), seconds=3)["answer"]
    assert answer["status"] in ("optimal", "satisfied")
    assert b"<svg" in base64.b64decode(answer["files"]["solution.svg"])


def test_an_upload_is_blamed_by_its_own_name(server):
    error = server.ask("solve", problem=upload("../my shop.txt", b"2 2\n0 3 1 2\n0 x"))["error"]
    assert error.startswith("../my shop.txt, line 3:")


@pytest.mark.parametrize(
    ("job", "fields", "status", "words"),
    [
        ("think", LONG | {"seconds": 61}, 400, "seconds"),
        ("solve", {"problem": {"source": "queens"}, "seconds": 301}, 400, "300"),
        ("tree", {"source": "1" * 20_001}, 400, "source"),
        ("table", {}, 400, "position"),
        ("nothing", {}, 404, "no such job"),
        (
            "solve",
            {"problem": upload("a", bytes(requests.MOST_REQUEST_BYTES * 3 // 4))},
            413,
            "8 MiB",
        ),
    ],
    ids=range(6),
)
def test_bad_requests_are_refused(server, job, fields, status, words):
    with server.start(job, **fields) as response:
        assert response.status == status
        assert words in json.load(response)["detail"]


def test_work_beyond_the_limits_is_refused(server):
    large = upload("a", bytes(requests.MOST_UPLOAD_BYTES + 1))
    assert "8 MiB" in server.ask("solve", problem=large)["error"]
    assert "1,500 nodes" in server.ask("tree", source={"game": "tictactoe"}, depth=9)["error"]
    queens = {"source": "queens", "settings": {"n": "101"}}
    assert "room for 100" in server.ask("steps", problem=queens)["error"]


def test_searches_are_limited_and_do_not_hold_up_the_rest(server):
    with ExitStack() as stack:
        for _ in range(requests.MOST_SEARCHES):
            assert stack.enter_context(server.start("think", **LONG)).status == 200
        with server.start("think", **LONG) as response:
            assert response.status == 429
        assert "<svg" in server.ask("table", position={"game": "nim"})["answer"]["svg"]
        assert server.searches == requests.MOST_SEARCHES
    server.wait_until(lambda: server.searches == 0)


def test_a_stopped_search_answers_with_what_it_has(server):
    with server.start("think", **LONG) as response:
        job = json.loads(response.readline())["job"]
        assert any("progress" in json.loads(line) for line in response)
        with server.request("POST", f"/api/stop/{job}") as stopped:
            assert stopped.status == 204
        answer = json.loads(response.read().splitlines()[-1])["answer"]
    assert answer["move"] in "1234567" and "not proven" in answer["verdict"]
    assert answer["facts"]["time"] != "60.0 s"


@pytest.mark.parametrize("leaver", ["page", signal.SIGINT, signal.SIGTERM])
def test_rules_that_hang_end_with_their_request(serve, tmp_path, leaver):
    (script := tmp_path / "stuck.py").write_text(STUCK)
    note = tmp_path / "pid"
    with serve(script) as server, server.start("table", position={"game": "own"}) as response:
        server.wait_until(lambda: note.exists() and note.read_text())
        if leaver != "page":
            server.process.send_signal(leaver)
            assert server.process.wait(20) == 0
        else:
            response.fp.raw._sock.shutdown(socket.SHUT_RDWR)
        server.wait_until(lambda: not is_running(int(note.read_text())))


def test_a_worker_that_dies_is_reported_and_replaced(serve, tmp_path):
    (script := tmp_path / "fatal.py").write_text("import os\nos._exit(7)")
    with serve(script) as server:
        assert "status 7" in server.ask("catalogue")["error"]
        assert "answer" in server.ask("table", position={"game": "nim"})


def test_a_random_start_stays_the_same(serve, tmp_path):
    (script := tmp_path / "dealt.py").write_text(DEALT)
    with serve(script) as server:
        offered = server.ask("catalogue")["answer"]["own"]["games"]
        assert offered == [["own:Dealt", "Dealt"], ["own:Wild", "Wild"]]
        first, again, other = (
            server.ask("table", position={"game": "own:Dealt", "seed": seed}) for seed in (1, 1, 2)
        )
        assert first == again != other
        assert "starts differently" in server.ask("table", position={"game": "own:Wild"})["error"]


def test_the_catalogue_knows_which_games_hide_something(server):
    catalogue = server.ask("catalogue")["answer"]
    assert list(catalogue["games"]) == list(BUNDLED)
    assert catalogue["hidden"] == [name for name, cls in BUNDLED.items() if is_hidden(cls())]


def test_secrets_are_not_drawn_or_listed(server):
    tables = [
        server.ask("table", position={"game": "leduc", "start": f"J {theirs}"})["answer"]
        for theirs in "QK"
    ]
    assert tables[0] == tables[1]
    dealt = server.ask("table", position={"game": "leduc"}, people=[1])["answer"]["plies"]
    assert [ply["shown"] for ply in dealt] == [None, dealt[1]["name"]]


def test_the_command_names_what_is_wrong(server, tmp_path):
    cases = {
        ("missing.py",): "there is no file missing.py",
        ("ward.csv",): "under Solve",
        ("--set", "a=1"): "your own file",
        ("--port", str(server.port)): "Address already in use",
    }
    for arguments, words in cases.items():
        command = [sys.executable, "-m", "prunus", "serve", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=60)
        assert done.returncode == 2 and words in done.stderr
