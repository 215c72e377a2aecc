"""The function under test, named as module:function or path/to/file.py:function."""

import importlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from cilab.errors import LabError, describe, did_you_mean
from cilab.experiments.cases import digest
from cilab.experiments.guard import guarded
from cilab.experiments.user_code import add_import_folder, load_file

DEFAULT_TARGET = "summarise:summarise"


class Target(msgspec.Struct, kw_only=True):
    name: str
    module: ModuleType
    function: Callable[..., Any]
    prompt: str
    overridden: bool = False

    @property
    def path(self) -> Path:
        return Path(getattr(self.module, "__file__", None) or "")

    @property
    def takes_prompt(self) -> bool:
        try:
            inspect.signature(self.function).bind("", prompt="")
        except (TypeError, ValueError):
            return False
        return True

    def is_named(self, name: str, root: Path) -> bool:
        """Whether `name` is this target, as a module or as a path."""
        function = self.name.rpartition(":")[2]
        return name in (self.name, f"{relative_to(self.path, root)}:{function}")

    def with_prompt(self, prompt: str) -> "Target":
        if not self.takes_prompt:
            raise LabError(f"{self.name} takes no prompt= argument, so its prompt cannot be set.")
        return msgspec.structs.replace(self, prompt=prompt, overridden=True)

    def file_digest(self) -> str:
        return digest(self.path.read_bytes().splitlines()) if self.path.is_file() else ""

    def code_without_prompt(self, root: Path) -> str:
        """A digest of the function and all that it uses, which a new PROMPT leaves the same."""
        from cilab.experiments.fingerprints import file_digests

        name = self.name.rpartition(":")[2]
        if self.path.suffix != ".py":
            return self.file_digest()
        return file_digests(self.path, root, [name], leaving_out=["PROMPT"])[name]

    @contextmanager
    def calling(self) -> Iterator[Callable[[str], object]]:
        """The target as a function of text. Another prompt also stands in for its PROMPT."""
        if not self.overridden:
            yield _waiting_for(self.function)
            return
        variables = vars(self.module)
        original = {"PROMPT": variables["PROMPT"]} if "PROMPT" in variables else {}
        variables.update(dict.fromkeys(original, self.prompt))
        try:
            yield _waiting_for(partial(self.function, prompt=self.prompt))
        finally:
            variables.update(original)


def canonical_name(name: str, root: Path) -> str:
    """The same from any working folder. A file in the root goes by its module's name."""
    place, _, function = name.rpartition(":")
    if not place.endswith(".py"):
        return name
    path = Path(place) if Path(place).exists() else root / place
    is_in_root = path.is_file() and path.resolve().parent == root
    return f"{path.resolve().stem if is_in_root else relative_to(path, root)}:{function}"


def load_target(name: str | None, root: Path, prompt: str | None = None) -> Target:
    """`prompt`, if given, overrides the PROMPT in the target's module."""
    name = name or DEFAULT_TARGET
    place, _, function_name = name.rpartition(":")
    if not place or not function_name.isidentifier():
        raise LabError(f'The target "{name}" should be module:function or file.py:function.')
    name = canonical_name(name, root)
    add_import_folder(root)
    module = _load(name.rpartition(":")[0], root)
    function = getattr(module, function_name, None)
    if not callable(function):
        functions = [key for key, value in vars(module).items() if callable(value)]
        hint = did_you_mean(function_name, functions) if functions else "Define it."
        raise LabError(f'{place} has no function "{function_name}". {hint}')
    own_prompt = getattr(module, "PROMPT", "")
    target = Target(
        name=name,
        module=module,
        function=function,
        prompt=own_prompt if isinstance(own_prompt, str) else "",
    )
    return target if prompt is None else target.with_prompt(prompt)


def relative_to(path: Path, root: Path) -> str:
    """A name that means the same file from any working folder."""
    path = path.resolve()
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _load(place: str, root: Path) -> ModuleType:
    path = root / (place if place.endswith(".py") else f"{place}.py")
    if place.endswith(".py") or path.is_file():
        return load_file(path)
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        with guarded():
            return importlib.import_module(place)
    except (Exception, SystemExit) as error:
        raise LabError(
            f'Cannot import the target "{place}": {describe(error)}. Name yours with --target.'
        ) from None


def _waiting_for(function: Callable[[str], Any]) -> Callable[[str], object]:
    """The function, made to return its answer even if it is async."""

    def call(text: str) -> object:
        output = function(text)
        if type(output) is str or not inspect.isawaitable(output):
            return output
        from cilab.experiments.event_loop import result_of

        return result_of(output, partial(function, text))

    return call
