"""The function under test, named as module:function or path/to/file.py:function."""

import importlib
import inspect
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from cilab.errors import LabError, describe, did_you_mean
from cilab.experiments.cases import digest
from cilab.experiments.user_code import add_import_folder, load_file

DEFAULT_TARGET = "summarise:summarise"

_worker = threading.local()


class Target(msgspec.Struct):
    name: str
    call: Callable[[str], object]
    prompt: str
    overridden: bool
    code: str  # a digest of its file


def load_target(name: str | None, root: Path, prompt: str | None = None) -> Target:
    """`prompt`, if given, overrides the PROMPT in the target's module."""
    name = name or DEFAULT_TARGET
    place, _, function_name = name.rpartition(":")
    if not place or not function_name.isidentifier():
        raise LabError(f'The target "{name}" should be module:function or file.py:function.')
    add_import_folder(root)
    if place.endswith(".py"):
        path = Path(place) if Path(place).exists() else root / place
        module = load_file(path)
        name = f"{relative_to(path, root)}:{function_name}"
    elif (root / f"{place}.py").is_file():
        module = load_file(root / f"{place}.py")
    else:
        module = _import(place)
    function = getattr(module, function_name, None)
    if not callable(function):
        functions = [key for key, value in vars(module).items() if callable(value)]
        hint = did_you_mean(function_name, functions) if functions else "Define it."
        raise LabError(f'{place} has no function "{function_name}". {hint}')

    call: Callable[[str], Any] = function
    if prompt is not None:
        try:
            inspect.signature(function).bind("", prompt=prompt)
        except (TypeError, ValueError):
            raise LabError(
                f"{name} takes no prompt= argument, so its prompt cannot be set."
            ) from None
        call = partial(function, prompt=prompt)
    used = getattr(module, "PROMPT", "") if prompt is None else prompt
    source = Path(getattr(module, "__file__", None) or "")
    code = digest(source.read_bytes().splitlines()) if source.is_file() else ""
    return Target(
        name,
        partial(_finished, call),
        used if isinstance(used, str) else "",
        prompt is not None,
        code,
    )


def relative_to(path: Path, root: Path) -> str:
    """A name that means the same file from any working folder."""
    path = path.resolve()
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _import(module: str) -> Any:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(module)
    except (Exception, SystemExit) as error:
        raise LabError(
            f'Cannot import the target "{module}": {describe(error)}. Name yours with --target.'
        ) from None


def _finished(call: Callable[[str], Any], text: str) -> object:
    """Each worker keeps an event loop of its own, so an async trial that blocks holds up no other."""
    output = call(text)
    if type(output) is str or not inspect.isawaitable(output):
        return output
    if not hasattr(_worker, "loop"):
        import asyncio

        _worker.loop = asyncio.new_event_loop()
    return _worker.loop.run_until_complete(output)
