"""cilab setup"""

import argparse
import os
import shutil
from importlib.util import find_spec

from cilab import programs
from cilab.cli import COULD_NOT_RUN, GOOD
from cilab.cli import options as shared
from cilab.cli.output import complain, say
from cilab.drills import tools
from cilab.errors import LabError

_TOOLS = "tools"
_INSTALLABLE = [*programs.RELEASES, _TOOLS]
_OPTIONAL = {
    "node": "lets a drill run actions/github-script",
    "gh": "opens pull requests from the terminal",
    "bwrap": "is for grading other people's work",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "program",
        nargs="?",
        choices=_INSTALLABLE,
        help="default: all. The tools, such as flake8 and uv, are for drills",
    )
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    wanted = [options.program] if options.program else _INSTALLABLE
    ready = {name: _provide(name) for name in wanted}
    if not options.program:
        ready["git"] = _report("git", bool(programs.find("git")), "missing: install it")
        for package in ("flask", "pytest", "ruff"):
            ready[package] = _report(
                package, bool(find_spec(package)), "missing: pip install -r requirements.txt"
            )
        for name, purpose in _OPTIONAL.items():
            _report(name, bool(programs.find(name)), f"missing, and optional: it {purpose}")
        _report(
            "LLM_API_KEY",
            bool(os.environ.get("LLM_API_KEY", "").strip()),
            "not set: only live runs need it",
        )
    shared.save_json(options, lambda: {"ready": ready})
    return GOOD if all(ready.values()) else COULD_NOT_RUN


def _provide(name: str) -> bool:
    """Installs a program, or the tools, if need be. Says whether it is now ready."""
    try:
        if name == _TOOLS:
            return _provide_tools()
        return _provide_program(name)
    except LabError as error:
        complain(f"error: {error}")
        return _report(name, False, "missing")


def _provide_tools() -> bool:
    if tools.are_installed():
        return _report(_TOOLS, True)
    say(f"  {_TOOLS:<12} installed in {tools.install()}")
    return True


def _provide_program(name: str) -> bool:
    if programs.find(name):
        return _report(name, True)
    path = programs.install(name)
    say(f"  {name:<12} installed in {path.parent}")
    if not shutil.which(name):
        if later_steps := os.environ.get("GITHUB_PATH"):
            with open(later_steps, "a", encoding="utf-8") as listing:
                listing.write(f"{path.parent}\n")
        else:
            say(f"  To run {name} by name, add that folder to PATH.")
    return True


def _report(name: str, found: bool, otherwise: str = "") -> bool:
    say(f"  {name:<12} {'ready' if found else otherwise}")
    return found
