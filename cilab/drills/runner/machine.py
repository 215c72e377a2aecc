"""Makes a folder look like a new GitHub runner, on which nothing is installed yet.

bin/          what every runner has: gh, curl, sudo and so on
installable/  gitleaks, and whatever else `cilab setup` would download
packages/     a folder of links for each Python package that has been asked for
job/          what one job may change: its Python, its home, its /tmp and its /usr/local/bin
"""

import os
import sys

from cilab.drills.runner import installing, job

SCRIPTS = os.path.join(os.path.dirname(__file__), "scripts")
_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(SCRIPTS)))

_READY_MADE = "common.sh drill-new-job drill-checkout drill-setup-python sudo apt-get node".split()
_IN_PYTHON = ("gh", "curl", "wget", "pipx")
_NEVER_HERE = "brew cargo conda docker dotnet go java npm npx podman pwsh snap yarn".split()
_IF_HERE = "bc column jq make tree unzip yamllint yq zip sha256sum timeout xz".split()
_PYTHON_NAMES = ("python3", "python3.11", "python3.12", "python3.13", "python3.14", "python3.15")

# A drill's repos are thrown away, so git need not flush, compress or tidy them.
_GIT_SETTINGS = """
[core]
fsync = none
compression = 0
preloadIndex = false
[transfer]
unpackLimit = 1
[fastimport]
unpackLimit = 1
[maintenance]
auto = false
[gc]
auto = 0
"""


def build(programs: dict[str, str]) -> dict[str, str]:
    """Builds the machine, and returns the variables that a job needs."""
    os.mkdir(job.path("library"))
    os.symlink(_PACKAGE, job.path("library", "cilab"))
    start = (
        f"import sys; sys.path.append({job.path('library')!r}); "
        "from cilab.drills.runner.programs import main; main()"
    )
    python = os.path.realpath(sys.executable)
    job.write(job.path("bin", "drill"), f'#!/bin/sh\nexec "{python}" -I -S -c "{start}" "$@"\n')
    for name in _IN_PYTHON:
        job.write(job.path("bin", name), f'#!/bin/sh\nexec drill {name} "$@"\n')
    for name in _READY_MADE:
        _copy_script(name, job.path("bin", name))
    os.symlink("apt-get", job.path("bin", "apt"))
    _copy_script("missing", job.path("bin", "missing"))
    for name in _NEVER_HERE:
        os.symlink("missing", job.path("bin", name))
    for name in ("git", *_IF_HERE):
        if name in programs:
            os.symlink(programs[name], job.path("bin", name))
        elif not (os.path.exists(f"/usr/bin/{name}") or os.path.exists(f"/bin/{name}")):
            os.symlink("missing", job.path("bin", name))

    for name in ("gitleaks", "ruff"):
        _copy_script(name, job.path("installable", name))
    for name in ("act", "actionlint"):  # `cilab setup` asks for them, but no job has a use for them
        _copy_script("missing", job.path("installable", name))
    _copy_script("pre-receive", job.path("origin.git", "hooks", "pre-receive"))
    job.write(job.path("gitconfig"), _GIT_SETTINGS)
    build_job()
    return _variables(programs)


def build_job() -> None:
    """Makes the folders that each job gets anew."""
    for folder in ("bin", "home/.local/bin", "tmp", "python/bin"):
        os.makedirs(job.path("job", folder))
    real_python = os.path.realpath(sys.executable)
    job.write(
        job.path("job", "python", "pyvenv.cfg"),
        f"home = {os.path.dirname(real_python)}\ninclude-system-site-packages = false\n",
    )
    python = installing.job_python()
    os.symlink(real_python, python)
    for name in _PYTHON_NAMES:
        os.symlink("python", os.path.join(os.path.dirname(python), name))
    installing.give_pip(python)


def _copy_script(name: str, target: str) -> None:
    with open(os.path.join(SCRIPTS, name), encoding="utf-8") as script:
        job.write(target, script.read())


def _variables(programs: dict[str, str]) -> dict[str, str]:
    folders = ("job/python/bin", "job/home/.local/bin", "job/bin", "bin")
    return {
        "PATH": ":".join([*map(job.path, folders), os.environ["PATH"]]),
        "HOME": job.path("job", "home"),
        "DRILL_GITLEAKS": programs.get("gitleaks", ""),
        "DRILL_RUFF": programs.get("ruff", ""),
        "DRILL_UV": programs.get("uv", ""),
        "DRILL_NODE": programs.get("node", ""),
        "DRILL_CURL": programs.get("curl", ""),
        "DRILL_WGET": programs.get("wget", ""),
        "CILAB_PROGRAM_STORE": job.path("installable"),
        "CILAB_BIN": job.path("job", "bin"),
        "CILAB_TOOLS": job.path("installable"),  # so `cilab setup` has none to fetch
        "CILAB_SEED": "0",
        "GIT_CONFIG_SYSTEM": job.path("gitconfig"),
        "PYTEST_ADDOPTS": f"{os.environ['PYTEST_ADDOPTS']} -p no:anyio -p drill_hook",
        "PYTHONDONTWRITEBYTECODE": "1",
        "GOGC": "off",  # act and gitleaks end before collecting garbage would pay
        "GOMEMLIMIT": "200MiB",
        "GOMAXPROCS": "1",  # drills run side by side, so more threads only get in the way
        "RAYON_NUM_THREADS": "1",  # likewise for ruff
    }
