"""Makes a folder look like a new GitHub runner, on which nothing is installed yet.

on_path/  what every runner has: python, pip, gh, curl and so on
shelf/    what a job can install; installing links it into that job's own bin
python/   a Python whose packages cannot be imported until pip has been asked for them
"""

import os
import shlex
import sys
from pathlib import Path

from cilab.drills.protocol import LINT, SECRETS, Request
from cilab.release import PACKAGE

_IMITATED = "pip pip3 gh curl wget sudo drill-action".split()
_OUT_OF_REACH = "apt apt-get brew conda docker go node npm npx pipx poetry snap uv uvx".split()

# A drill's repos are thrown away, so git need not flush, compress or tidy them.
_GIT_SETTINGS = """
[core]
fsync = none
compression = 0
[transfer]
unpackLimit = 1
[fastimport]
unpackLimit = 1
[maintenance]
auto = false
"""


def build(stage: Path, request: Request) -> dict[str, str]:
    """Returns the variables that a job needs."""
    on_path, shelf, prefix = stage / "on_path", stage / "shelf", stage / "python"
    packages = prefix / f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
    for folder in (on_path, shelf, prefix / "bin", packages):
        folder.mkdir(parents=True)

    real_python = Path(sys.executable).resolve()
    (prefix / "bin/python").symlink_to(real_python)
    (prefix / "pyvenv.cfg").write_text(
        f"home = {real_python.parent}\ninclude-system-site-packages = false\n"
    )
    (packages / "cilab").symlink_to(PACKAGE)
    (packages / "pip.py").write_text("import os, sys\nos.execvp('pip', ['pip', *sys.argv[1:]])\n")
    (packages / "drill.pth").write_text(
        "\n".join([*request.libraries, "import cilab.drills.python_hook\n"])
    )
    python = shlex.quote(str(prefix / "bin/python"))

    for name in ("python", "python3", "python3.11", "python3.12", "python3.13"):
        _script(on_path / name, f'exec {python} "$@"')
    imitation = "import sys; sys.path.append(sys.argv.pop(1)); from cilab.drills.imitations import main; main()"
    for name in _IMITATED:
        _script(
            on_path / name,
            f'exec {python} -S -P -c "{imitation}" {shlex.quote(str(packages))} {name} "$@"',
        )
    for name in _OUT_OF_REACH:
        _script(on_path / name, f"{_noting('unavailable', name)}\nexit 127")
    (on_path / "git").symlink_to(request.programs["git"])

    for name in ("pytest", "flask"):
        _script(shelf / name, f'exec {python} -P -m {name} "$@"')
    # Nearly every drill installs gitleaks, which needs no Python to be started.
    install = 'ln -sf "$CILAB_PROGRAM_STORE/gitleaks" "$CILAB_BIN"'
    _script(
        shelf / "cilab",
        f'[ "$*" != "setup gitleaks" ] || exec {install}\nexec {python} -P -m cilab "$@"',
    )
    for name, check, checking in (
        ("ruff", LINT, "check"),
        ("gitleaks", SECRETS, "git|dir|detect|protect"),
    ):
        if name in request.programs:
            pattern = "|".join(f'*" {word} "*' for word in checking.split("|"))
            _script(
                shelf / name,
                f'case " $* " in {pattern}) {_noting(check, "")};; esac\nexec {shlex.quote(request.programs[name])} "$@"',
            )
        else:
            _script(shelf / name, f"{_noting('unavailable', name)}\nexit 127")
    (shelf / "act").symlink_to(request.programs["act"])
    (prefix / "bin/ruff").symlink_to(shelf / "ruff")  # where `python -m ruff` looks
    (stage / ".gitconfig").write_text(_GIT_SETTINGS)

    return {
        "PATH": f"{on_path}:{os.environ['PATH']}",
        "CILAB_PROGRAM_STORE": str(shelf),
        "CILAB_SEED": "0",
        "ACT_DISABLE_VERSION_CHECK": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        "PIP_RETRIES": "0",
    }


def _noting(kind: str, detail: str) -> str:
    return f"""printf '{kind}\\t%s\\t{detail}\\n' "$DRILL_STEP" >>"$DRILL_TRACE\""""


def _script(path: Path, body: str) -> None:
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
