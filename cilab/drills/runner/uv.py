"""The real uv, in a job. It has one Python to choose from, and pointer packages to install."""

import os
import re
import sys

from cilab.drills.names import VENV
from cilab.drills.runner import installing, job, pointers


def install_uv() -> None:
    """Puts uv on the job's PATH."""
    for name, script in pointers.own_scripts({"name": "uv"}).items():
        job.write(job.path("job", "bin", name), script)


def uv(arguments: list[str]) -> int:
    if not os.environ["DRILL_UV"]:
        job.needs_setup("uv")
    os.environ.pop("UV_PYTHON", None)
    if arguments[:2] in (["python", "install"], ["python", "pin"]):
        for version in arguments[2:]:
            if not version.startswith("-"):
                _choose_python(version)
        return 0

    arguments = _without_python_version(arguments)
    _require_versions_on_offer(arguments)
    if arguments[:1] == ["pip"]:
        arguments = _with_environment(arguments)
    if arguments[:1] in (["venv"], ["sync"]):
        job.note(VENV)
    if arguments[:1] != ["tool"]:
        installing.fill_in_toolkit()
    code = job.run(os.environ["DRILL_UV"], *arguments)
    is_install = arguments[:1] == ["sync"] or {"install", "sync"} & set(arguments[1:2])
    if code == 1 and is_install and not {"--locked", "--frozen"} & set(arguments):  # misuse gives 2
        job.cannot_give("all that uv was asked to install", installing.OTHER_PACKAGES)
    if code and {"--locked", "--frozen"} & set(arguments):
        job.cannot_give("the packages in a uv.lock", "Use: uv pip install -r requirements.txt")
    return code


def pipx(arguments: list[str]) -> int:
    """pipx's two usual commands, which uv has too."""
    if arguments[:1] not in (["install"], ["run"]):
        job.cannot_give(f"`pipx {' '.join(arguments[:1])}`", "Use pip")
    return uv(["tool", *("--from" if word == "--spec" else word for word in arguments)])


def _choose_python(version: str) -> None:
    """Fails unless GitHub would have this version."""
    variables = [f"INPUT_PYTHON_VERSION={version.removeprefix('python')}", "INPUT_CACHE="]
    if job.run("env", *variables, "DRILL_FOR_UV=1", "drill-setup-python"):
        sys.exit(1)


def _without_python_version(arguments: list[str]) -> list[str]:
    """Takes out an option such as `--python 3.12`, since there is only one to be had."""
    joined = "\0".join(arguments)
    option = re.search(r"\0(?:--python[=\0]|-p\0)((?:python)?\d[^\0]*)", joined)
    if not option:
        return arguments
    _choose_python(option[1])
    return joined.replace(option[0], "").split("\0")


def _require_versions_on_offer(arguments: list[str]) -> None:
    """`uvx` exits with 1 both when a check fails and when it finds no such version."""
    packages, _ = pointers.load_catalogue()
    for word in arguments:
        if pin := re.fullmatch(r"([\w-]+)(?:==|@)(\d[\w.]*)", word):
            package = packages.get(pointers.key_of(pin[1]))
            if package and pin[2] not in package["versions"]:
                job.cannot_give(f"version {pin[2]} of {pin[1]}", f"Use {package['versions'][0]}")


def _with_environment(arguments: list[str]) -> list[str]:
    """Tells `uv pip` where to install. It would take the job's own Python for a venv."""
    wants_system = os.environ.pop("UV_SYSTEM_PYTHON", "").lower() in ("1", "true")
    if wants_system or "--system" in arguments:
        is_set_up = os.path.exists(job.path("job", "python-is-set-up"))
        if "install" in arguments and not is_set_up:
            sys.exit("error: uv may not change Ubuntu's own Python. Use setup-python, or a venv.")
        others = [word for word in arguments if word != "--system"]
        return [*others, "--python", installing.job_python()]
    names_one = any(word.startswith(("--python", "-p", "--target")) for word in arguments)
    if {"install", "sync"} & set(arguments) and not (names_one or _has_venv()):
        sys.exit("error: No virtual environment found. Run `uv venv` first, or add --system.")
    return arguments


def _has_venv() -> bool:
    from pathlib import Path

    folders = (Path.cwd(), *Path.cwd().parents)
    on_path = (Path(folder).parent for folder in os.environ["PATH"].split(":"))
    return (
        bool(os.environ.get("VIRTUAL_ENV"))
        or any((folder / ".venv").is_dir() for folder in folders)
        or any(
            (one / "pyvenv.cfg").exists() for one in on_path if str(one) != job.path("job/python")
        )
    )
