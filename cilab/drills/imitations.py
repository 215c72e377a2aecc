"""What a drill has in place of the internet: pip, gh, downloads and the published actions.

Each does what its original would do to the job, and no more. They run once for each call, so
they import little.
"""

import os
import sys

_LAB_PACKAGES = ("cilab", "flask", "pytest", "ruff", "requests")
_HARMLESS = ("pip", "setuptools", "wheel", "google-generativeai")
_PIP_OPTIONS_WITH_VALUES = (
    "-c",
    "--constraint",
    "-i",
    "--index-url",
    "--timeout",
    "--retries",
    "--progress-bar",
)


def main() -> None:
    name, *arguments = sys.argv[1:]
    if name == "sudo":
        arguments = arguments[arguments[0] == "-E" :]
        os.execvp(arguments[0], arguments)
    if name == "drill-action":
        {
            "checkout": checkout,
            "gitleaks": gitleaks_action,
            "ruff": ruff_action,
        }[arguments[0]]()
    elif name in ("curl", "wget"):
        download(name, arguments)
    else:
        (gh if name == "gh" else pip)(arguments)


def _note(kind: str, detail: str = "") -> None:
    with open(os.environ["DRILL_TRACE"], "a", encoding="utf-8") as trace:
        trace.write(f"{kind}\t{os.environ.get('DRILL_STEP')}\t{' '.join(detail.split())}\n")


def _cannot_give(what: str) -> None:
    _note("unavailable", what)
    sys.exit(f"A drill cannot give {what}.")


def _run(*command: str) -> None:
    if os.spawnvp(os.P_WAIT, command[0], list(command)):
        sys.exit(1)


def _input(name: str, default: str = "") -> str:
    return os.environ.get(f"INPUT_{name}", "").strip() or default


def _in_job(*parts: str) -> str:
    return os.path.join(os.environ["RUNNER_TEMP"], *parts)


def _on_shelf(program: str) -> str:
    return os.path.join(os.environ["CILAB_PROGRAM_STORE"], program)


def _value_of(arguments: list[str], *options: str) -> str | None:
    for index, argument in enumerate(arguments):
        option, equals, value = argument.partition("=")
        if option in options:
            return value if equals else "".join(arguments[index + 1 : index + 2])
    return None


def _install(package: str) -> None:
    open(_in_job("installed", package), "w").close()
    if os.path.exists(_on_shelf(package)) and not os.path.lexists(_in_job("bin", package)):
        os.symlink(_on_shelf(package), _in_job("bin", package))


def pip(arguments: list[str]) -> None:
    if "install" not in arguments:
        return
    words = iter(arguments[arguments.index("install") + 1 :])
    for word in words:
        if word in ("-r", "--requirement") or word.startswith("--requirement="):
            path = word.partition("=")[2] or next(words, "")
            if not os.path.isfile(path):
                sys.exit(f"ERROR: Could not open requirements file: {path}")
            with open(path, encoding="utf-8") as listing:
                pip(
                    [
                        "install",
                        *(piece for line in listing for piece in line.partition("#")[0].split()),
                    ]
                )
        elif word in (*_PIP_OPTIONS_WITH_VALUES, "--find-links"):
            next(words, "")
        elif not word.startswith("-"):
            _install_requirement(word)


def _install_requirement(requirement: str) -> None:
    name = requirement
    for mark in "[=<>~!;":
        name = name.partition(mark)[0]
    if name == "cilab" and "+course" in requirement:
        name = "."
    if name.startswith(".") or "/" in name:
        if not os.path.isfile(os.path.join(name, "pyproject.toml")):
            sys.exit(f"ERROR: {name} does not appear to be a Python project.")
        if os.path.exists(_in_job("old-python")):
            sys.exit("ERROR: Package 'cilab' requires Python 3.11 or later.")
        for package in _LAB_PACKAGES:
            _install(package)
    elif name.lower() == "cilab":
        sys.exit("ERROR: cilab is not published. Install it with: pip install -r requirements.txt")
    elif name.lower() in _LAB_PACKAGES:
        _install(name.lower())
    elif name.lower() not in _HARMLESS:
        _note("unavailable", f"the package {name}")


def gh(arguments: list[str]) -> None:
    if arguments[:2] not in (["pr", "comment"], ["pr", "diff"], ["issue", "comment"]):
        _cannot_give(f"gh {' '.join(arguments[:2])}")
    if not (os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")):
        sys.exit("gh: to use it in a workflow, set the GH_TOKEN environment variable.")
    if arguments[1] == "diff":
        origin = os.environ["DRILL_ORIGIN"].removeprefix("file://")
        _run("git", "-C", origin, "diff", os.environ["DRILL_PUSHED"])
        return
    if "" in arguments[2:3]:
        sys.exit("gh: the number of the pull request is empty.")
    body = _value_of(arguments, "--body", "-b")
    if path := _value_of(arguments, "--body-file", "-F"):
        if path != "-" and not os.path.isfile(path):
            sys.exit(f"open {path}: no such file or directory")
        with open(0 if path == "-" else path, encoding="utf-8", errors="replace") as source:
            body = source.read()
    if not (body or "").strip():
        sys.exit("GraphQL: Body cannot be blank (addComment)")
    if not os.environ.get("DRILL_CAN_COMMENT"):
        sys.exit("GraphQL: Resource not accessible by integration (addComment)")
    _note("comment", body or "")


def download(program: str, arguments: list[str]) -> None:
    """Serves gitleaks' release, as an archive of the gitleaks that is here. Nothing else."""
    import tarfile

    url = next((argument for argument in arguments if "://" in argument), "")
    if not ("github.com/gitleaks/gitleaks/releases/" in url and url.endswith(".tar.gz")):
        _cannot_give(f"the internet ({url})")
    named = url.rpartition("/")[2]
    path = _value_of(arguments, "--output", "--output-document") or (
        "-" if program == "curl" else named
    )
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if argument[:1] == "-" and argument[:2] != "--":
            if program == "wget" and "O" in argument:
                path = argument.partition("O")[2] or following
            elif program == "curl" and argument.endswith("o"):
                path = following
            elif program == "curl" and "O" in argument:
                path = named
    with (
        open(1 if path == "-" else path, "wb") as out,
        tarfile.open(fileobj=out, mode="w|gz") as archive,
    ):
        archive.add(_on_shelf("gitleaks"), "gitleaks")
    _note("substituted", "the exact bytes of gitleaks' release, which a checksum needs")


def checkout() -> None:
    if _input("REPOSITORY", os.environ["GITHUB_REPOSITORY"]) != os.environ["GITHUB_REPOSITORY"]:
        _cannot_give("another repository")
    os.makedirs(_input("PATH", "."), exist_ok=True)
    os.chdir(_input("PATH", "."))
    depth = _input("FETCH_DEPTH", "1")
    ref = _input("REF", os.environ["GITHUB_REF"]).removeprefix("refs/heads/")
    is_branch = not ref.startswith("refs/") and len(ref) != 40
    landing = f"refs/remotes/origin/{ref}" if is_branch else "refs/remotes/pull/checked-out"
    if not os.path.isdir(".git"):
        _run("git", "init", "-q", "--template=")
        _run("git", "remote", "add", "origin", os.environ["DRILL_ORIGIN"])
    if depth.isdecimal() and int(depth):
        _note("shallow", depth)
        _run("git", "fetch", "-q", f"--depth={depth}", "origin", f"+{ref}:{landing}")
    else:
        also = [] if is_branch else [f"+{ref}:{landing}"]
        _run("git", "fetch", "-q", "origin", "+refs/heads/*:refs/remotes/origin/*", *also)
    _run("git", "checkout", "-qf", *(["-B", ref] if is_branch else ["--detach"]), landing)


def gitleaks_action() -> None:
    """Like the real one, it scans only the commits that were pushed, and needs their parent."""
    pushed = os.environ["DRILL_PUSHED"]
    _run("git", "cat-file", "-e", pushed.partition("..")[0])
    _run(
        _on_shelf("gitleaks"),
        "git",
        "--redact",
        "--verbose",
        f"--log-opts=--no-merges --first-parent {pushed}",
    )


def ruff_action() -> None:
    _install("ruff")
    _run(_on_shelf("ruff"), *_input("ARGS", "check").split(), *_input("SRC", ".").split())
