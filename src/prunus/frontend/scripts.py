"""Importing a user's `file.py`."""

from __future__ import annotations

import importlib.machinery as machinery
import importlib.util
import re
import sys
from pathlib import Path
from types import CodeType, ModuleType

from prunus.frontend.errors import BadInput


class _SourceOnly(machinery.SourceFileLoader):
    """Ignores `.pyc` files, which miss an edit that keeps the size and comes within a second."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


def file_and_name(text: str) -> tuple[str, str | None] | None:
    """The parts of `file.py[:name]`, if the text has that form."""
    parts = re.fullmatch(r"(.+\.py)(?::(.*))?", text)
    return None if parts is None else (parts[1], parts[2])


def import_script(file: Path) -> ModuleType:
    """Run a file as a module that can import its neighbours."""
    if not file.is_file():
        raise BadInput(f"there is no file {file}")
    path = file.resolve()
    folder, name = str(path.parent), _free_name(path)
    loader = _SourceOnly(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path_importer_cache[folder] = machinery.FileFinder(
        folder,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_SourceOnly, machinery.SOURCE_SUFFIXES),
    )
    sys.path.insert(0, folder)
    try:
        loader.exec_module(module)
    except SystemExit:
        raise BadInput(
            f'{file} exits when it is imported. Put that code under if __name__ == "__main__":'
        ) from None
    finally:
        # From now on a neighbour called, say, queue.py must not hide the module Numba needs.
        if folder in sys.path:
            sys.path.remove(folder)
        sys.path.append(folder)
    return module


def _free_name(path: Path) -> str:
    """The file's own name, so that neighbours can import it, unless another module has it."""
    name = path.stem.replace(".", "_")
    if name not in sys.modules:
        found = importlib.util.find_spec(name)
        if found is None or found.origin == str(path):
            return name
    return f"{name}_script"
