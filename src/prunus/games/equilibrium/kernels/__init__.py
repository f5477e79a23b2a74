"""Equilibria for Numba. Importing this package does not import Numba."""

from pathlib import Path

from prunus.native.kernel import Kernels

_HERE = Path(__file__).parent
_SHARED = ["abi", "limits", "kernels/path", "equilibrium/layout"]

KERNELS = Kernels(
    {"unfold": f"{__name__}.unfolding", **dict.fromkeys(("iterate", "assess"), f"{__name__}.cfr")},
    [*sorted(_HERE.glob("*.py")), *(_HERE.parents[1] / f"{name}.py" for name in _SHARED)],
)
