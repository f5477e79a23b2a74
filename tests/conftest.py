import os
import signal
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public problems with known answers."""
    folder = os.environ.get("PRUNUS_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PRUNUS_DATA does not name the folder of public data")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def hear_ctrl_c():
    """A run in a shell's background inherits an ignored SIGINT, and would pass it on."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def first_ctrl_c(monkeypatch):
    """Another test's Ctrl-C must not make this one's count as a second press."""
    monkeypatch.setattr("prunus.native.supervisor.Supervisor._last_interrupt", -1.0)


@pytest.fixture(autouse=True)
def tiny_models_are_searched(request):
    """Whatever brute force can check is tiny, and would otherwise never reach the engine."""
    with pytest.MonkeyPatch.context() as own:  # Some tests undo the shared one.
        if request.path.name != "test_exhaustive.py":
            own.setattr("prunus.csp.search.exhaustive._MOST_VARIABLES", 0)
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("PRUNUS_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped, but PRUNUS_NO_SKIPS is set: {report.longrepr}"
    return report
