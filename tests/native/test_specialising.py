"""Kernels compiled for known fields, and kernels built ahead."""

import pytest

from prunus.native import background, kernel
from prunus.native.kernel import build_ahead, native
from prunus.native.primitives import invoke
from prunus.native.specialising import Specialiser
from prunus.native.structs import Int32, Struct


class Machine(Struct):
    steps: Int32
    factor: float
    total: int
    hook: int


def double(machine: Machine, number: int) -> int:
    return int(number * machine.factor)


def accumulate(machine: Machine) -> int:
    for step in range(machine.steps):
        machine.total += invoke(machine.hook, machine, step)
    return machine.total


def test_fixed_fields_are_not_read_unless_the_kernel_assigns_to_them(monkeypatch):
    monkeypatch.setattr(background, "start", lambda work, yields: work)
    specialiser = Specialiser(native(accumulate), Machine, "", {})
    for name, value in {"steps": 4, "factor": -2.5, "total": 1000}.items():
        specialiser.fix(name, value)
    specialiser.fix_address("hook", native(double).address)
    machine = Machine(total=1)
    assert specialiser.load(may_build=True).call(machine.address) == 1 - 2 - 5 - 7 == machine.total


def triple(number: int) -> int:
    return 3 * number


@pytest.mark.parametrize("is_broken", [False, True])
def test_a_kernel_is_built_ahead_or_else_here(tmp_path, monkeypatch, is_broken):
    monkeypatch.setenv("PRUNUS_CACHE", str(tmp_path))
    monkeypatch.setattr(kernel, "cores", lambda: 2)
    monkeypatch.setattr(kernel, "_loaded", {})
    if is_broken:
        monkeypatch.setattr("sys.executable", str(tmp_path / "missing"))
    else:
        monkeypatch.setattr(kernel, "ir_of", None)
    build_ahead([triple])
    assert native(triple).call(5) == 15
