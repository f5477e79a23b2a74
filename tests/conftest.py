import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public problems with known answers."""
    folder = os.environ.get("PRUNUS_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PRUNUS_DATA does not name the folder of public data")
    return Path(folder)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("PRUNUS_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped, but PRUNUS_NO_SKIPS is set: {report.longrepr}"
    return report
