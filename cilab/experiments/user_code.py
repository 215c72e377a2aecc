"""Loads a user's Python files: targets, custom checks and metrics."""

import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cilab import files
from cilab.errors import LabError, describe
from cilab.escaping import one_line
from cilab.experiments.guard import guarded


def load_file(path: Path) -> types.ModuleType:
    """From source: cached bytecode misses an edit of the same size made in the same second."""
    source = files.read_bytes(path, 5 * files.MB)
    module = types.ModuleType(path.stem)
    module.__file__ = str(path.resolve())
    add_import_folder(path.resolve().parent)
    sys.modules.setdefault(path.stem, module)
    try:
        with guarded():
            exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    except (Exception, SystemExit) as error:
        raise LabError(f"{path} could not be loaded: {describe(error)}. Mend it first.") from None
    return module


def add_import_folder(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def public_functions(path: Path) -> dict[str, Callable[..., Any]]:
    """Those defined in the file, if there is one, whose names do not start with an underscore."""
    if not path.is_file():
        return {}
    module = load_file(path)
    return {
        name: value
        for name, value in vars(module).items()
        if callable(value)
        and not isinstance(value, type)
        and getattr(value, "__module__", None) == module.__name__
        and not name.startswith("_")
    }


def run_check(
    name: str, check: Callable[[str, Any], object], output: str, value: object
) -> str | None:
    try:
        reason = check(output, value)
    except LabError:
        raise
    except (Exception, SystemExit) as error:
        raise LabError(f"the check {name} raised {describe(error)}") from None
    # True and False are refused: either could be meant as a pass.
    if reason is None or (isinstance(reason, str) and reason.strip()):
        return reason and one_line(reason, 500)
    raise LabError(f"the check {name} returned {reason!r:.40}; return None to pass, or a reason")
