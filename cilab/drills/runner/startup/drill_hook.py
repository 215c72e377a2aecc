"""Imported as each Python in a job starts. If that Python runs a check, it notes how it ends.

It imports nothing else of ours, because the job may not have installed cilab.
PYTEST_DONT_REWRITE
"""

import atexit
import gc
import os
import sys

_CHECKS = {
    "pytest": "tests",
    "py.test": "tests",
    "unittest": "tests",
    "flake8": "linter",
    "pyflakes": "linter",
    "pycodestyle": "linter",
    "pylint": "linter",
    "review_diff": "review",
    "run_evals": "evals",
    "my_runner": "evals",
    "cilab gate": "evals",
    "cilab eval": "evals",
    "cilab compare": "evals",
    "cilab secrets": "secret scan",
}


def command_in(arguments: list[str]) -> list[str]:
    """Returns the program and its arguments: `python -m pytest -q` gives `pytest -q`."""
    words = arguments[1:]
    while words and words[0].startswith("-"):
        option = words.pop(0)
        if option == "-c":
            return []
        if option in ("-W", "-X"):
            words = words[1:]
        elif option.startswith("-m") and option != "-m":
            words.insert(0, option.removeprefix("-m"))
    if not words:
        return []
    program = os.path.basename(words[0]).removesuffix(".py").removeprefix("evals.")
    if program == "coverage" and words[1:2] == ["run"]:
        return command_in(words[1:])
    return [program, *words[1:]]


def check_in(command: list[str]) -> str | None:
    """Returns the check that a command runs, if it runs one."""
    if {"--version", "--help", "-h"} & set(command):
        return None
    return _CHECKS.get(" ".join(command[:1])) or _CHECKS.get(" ".join(command[:2]))


def _note(kind: str, detail: str) -> None:
    with open(f"{os.environ['DRILL_FOLDER']}/notes", "a", errors="replace") as notes:
        notes.write(f"{kind}\t{os.environ.get('DRILL_STEP')}\t{' '.join(detail.split())}\n")


def _watch(check: str, command: list[str]) -> None:
    """Lets a copy of this process run the check, since Python shows no exit hook its exit code."""
    _note(check, f"{os.getpid()} {' '.join(command)}")
    if check == os.environ.get("DRILL_PLAIN_CHECK") and check not in os.environ["DRILL_UNDER_TEST"]:
        _note("exit", f"{os.getpid()} 0")  # see plain_check_in, in shortcuts.py
        os._exit(0)
    os.environ["DRILL_INSIDE"] = check
    if copy := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
        _note("exit", f"{os.getpid()} {code}")
        os._exit(code if code >= 0 else 128 - code)


def pytest_sessionfinish(exitstatus: int) -> None:
    """pytest calls this, so it is noted even when a script has started it with pytest.main()."""
    if os.environ.get("DRILL_INSIDE") != "tests":
        _note("tests", f"{os.getpid()} pytest")
        _note("exit", f"{os.getpid()} {int(exitstatus)}")


def _point_at_the_drills_model() -> None:
    os.environ["LLM_BASE_URL"] = f"{os.environ['DRILL_SERVER']}/model"
    os.environ.pop("LLM_RPM", None)
    # A job that asks for Gemini's package without installing it must fail, as it would on GitHub.
    if os.environ.get("LLM_PROVIDER", "").strip().lower() == "gemini":
        if _is_installed("google-generativeai"):
            del os.environ["LLM_PROVIDER"]


def _is_installed(start_of_name: str) -> bool:
    """Says whether this environment has a package whose name starts so."""
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    names = os.listdir(f"{sys.prefix}/lib/{python}/site-packages")
    return any(name.startswith(start_of_name) and name.endswith(".pth") for name in names)


def _hurry_pytest() -> None:
    """A plain pytest step shows only its exit code, which its first failure settles."""
    os.environ["PYTEST_ADDOPTS"] += " --exitfirst -p no:cacheprovider"
    if not _is_installed("pytest-"):
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


def _give_even_luck() -> None:
    """Makes the stand-in show only its likelier faults.

    A student's floor suits their own prompt, which a drill does not have. This way the starter's
    prompt clears any floor, and the worse prompt none.
    """
    import random

    random.Random.random = lambda self: 0.5  # type: ignore[method-assign]


def _give_venvs_our_pip() -> None:
    import venv

    def set_up_pip(builder: object, context: object) -> None:
        drill = f"{os.environ['DRILL_FOLDER']}/bin/drill"
        os.spawnl(os.P_WAIT, drill, drill, "new-venv", vars(context)["env_exe"])

    venv.EnvBuilder._setup_pip = set_up_pip  # type: ignore[method-assign,assignment]


def _start() -> None:
    # These runs are mostly imports, which make little garbage, so collecting it is wasted time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    _point_at_the_drills_model()
    command = command_in(sys.orig_argv)
    if command[:1] == ["venv"]:
        _give_venvs_our_pip()
    if command[:1] == ["flake8"]:  # it then keeps to one process; the sandbox has no shared memory
        sys.modules["multiprocessing.synchronize"] = None  # type: ignore[assignment]
    if os.environ.get("DRILL_PLAIN_CHECK") == "tests":
        _hurry_pytest()
    if command[:1] == ["my_runner"]:
        _give_even_luck()
    if check := check_in(command):
        _watch(check, command)


if "DRILL_FOLDER" in os.environ:
    _start()
