"""The searches that Numba compiles. Importing this package, or `scores`, does not import Numba."""

from pathlib import Path

from prunus.native.kernel import Kernel

_HERE = Path(__file__).parent
_SOURCES = [*sorted(_HERE.glob("*.py")), _HERE.parent / "abi.py", _HERE.parent / "limits.py"]

NEGAMAX = Kernel(f"{__name__}.negamax", "negamax", _SOURCES)
MAXN = Kernel(f"{__name__}.maxn", "maxn", _SOURCES)
PERFT = Kernel(f"{__name__}.perft", "perft", _SOURCES)
REHASH = Kernel(f"{__name__}.table", "rehash", _SOURCES)
