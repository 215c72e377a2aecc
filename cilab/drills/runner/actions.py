"""Stands in for published actions. Each does to the job what its original would, and no more."""

import glob
import hashlib
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from cilab.drills.names import BLANK_COMMENT, REPOSITORY, TOKEN
from cilab.drills.runner import github, job, uv


def _input(name: str, default: str = "") -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip() or default


def _is_on(name: str) -> bool:
    return _input(name).lower() == "true"


def _tell_later_steps(file: str, line: str) -> None:
    """Adds a line to GITHUB_OUTPUT, GITHUB_ENV or GITHUB_PATH."""
    with open(os.environ[file], "a", encoding="utf-8") as lines:
        lines.write(f"{line}\n")


def _files(patterns: str) -> list[Path]:
    """Returns the files that match a list of patterns, one to a line, or are in such a folder."""
    found = []
    for pattern in patterns.splitlines():
        for match in map(Path, glob.glob(os.path.expanduser(pattern.strip()), recursive=True)):
            found += [path.absolute() for path in (match, *match.rglob("*")) if path.is_file()]
    return sorted(set(found))


def require_cache_key() -> None:
    patterns = _input("cache-dependency-path", "**/requirements.txt\n**/pyproject.toml")
    if not _files(patterns):
        sys.exit(f"`cache: pip` found no {patterns.split()[0]}. Is the repo checked out before it?")


def hash_files() -> None:
    """Works out hashFiles() for act, which would otherwise need Node.js."""
    files = _files(os.environ["patterns"])
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    print(f"__OUTPUT__{digest if files else ''}__OUTPUT__", file=sys.stderr)


def cache() -> None:
    """A drill is always a first run, and saves nothing for its later jobs."""
    if not (_input("path") and _input("key")):
        sys.exit("The cache action needs both `path:` and `key:`.")
    lack = ("a cache that another job or run has filled", "Install the packages in each job")
    if _is_on("fail-on-cache-miss"):
        job.cannot_give(*lack)
    # GitHub would restore this, which matters only if the job goes wrong without it.
    if _input("key") in job.read("cache-keys").splitlines() and ".cache/" not in _input("path"):
        job.note_unavailable(*lack)
    job.write(job.path("cache-keys"), f"{job.read('cache-keys')}\n{_input('key')}")


def upload_artifact() -> None:
    if not _input("path"):
        sys.exit("upload-artifact needs a `path:`.")
    files = _files(_input("path"))
    if not _is_on("include-hidden-files"):
        files = [file for file in files if not file.name.startswith(".")]
    if not files:
        if _input("if-no-files-found") == "error":
            sys.exit(f"upload-artifact found no file at {_input('path')}.")
        return
    name = _input("name", "artifact")
    folder = Path(job.path("artifacts", name))
    if folder.exists() and not _is_on("overwrite"):
        sys.exit(f'This run already has an artifact called "{name}". Give each its own name.')
    top = os.path.commonpath([file.parent for file in files])
    for file in files:
        (folder / file.relative_to(top)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / file.relative_to(top))


def download_artifact() -> None:
    found = sorted(Path(job.path("artifacts")).glob(_input("name") or _input("pattern", "*")))
    if _input("name") and not found:
        sys.exit(f'This run has no artifact called "{_input("name")}".')
    for folder in found:
        target = Path(_input("path", "."))
        if len(found) > 1 and not _is_on("merge-multiple"):
            target /= folder.name
        shutil.copytree(folder, target, dirs_exist_ok=True)


def codecov() -> None:
    if _is_on("fail_ci_if_error"):
        job.cannot_give("Codecov", "Leave out `fail_ci_if_error`")


def setup_uv() -> int:
    uv.install_uv()
    if version := _input("python-version"):
        uv.uv(["python", "install", version])
    # Version 5 of the action made a venv whenever it was given a Python.
    if not (_is_on("activate-environment") or (version and os.environ["DRILL_MAJOR"] == "5")):
        return 0
    _tell_later_steps("GITHUB_PATH", os.path.abspath(".venv/bin"))
    _tell_later_steps("GITHUB_ENV", f"VIRTUAL_ENV={os.path.abspath('.venv')}")
    return uv.uv(["venv"])


def ruff() -> int:
    program = job.path("installable", "ruff")
    shutil.copy(program, job.path("job", "bin"))
    return job.run(program, *shlex.split(_input("args", "check")), *_input("src", ".").split())


def gitleaks() -> int:
    """Like the real one, it scans only the commits that were pushed, and needs their parent."""
    if "GITLEAKS_LICENSE" not in os.environ:
        job.cannot_give(
            "a GITLEAKS_LICENSE, if its repo is an organisation's",
            "Run gitleaks itself: cilab setup gitleaks",
        )
    if github.pull_request() and not os.environ.get("GITHUB_TOKEN"):
        sys.exit("On a pull request, the gitleaks action needs GITHUB_TOKEN under `env:`.")
    pushed = os.environ["DRILL_PUSHED"]
    if job.run("git", "cat-file", "-e", pushed.partition("..")[0]):
        sys.exit("The gitleaks action cannot see the earlier commits. Use `fetch-depth: 0`.")
    commits = f"--log-opts=--no-merges --first-parent {pushed}"
    return job.run(job.path("installable", "gitleaks"), "git", "--redact", "--verbose", commits)


def github_script() -> int:
    return job.run("node", os.path.join(os.path.dirname(__file__), "github_script.js"))


def _call(method: str, path: str, token_input: str, text: str | None = None) -> object:
    token = os.environ.get(f"INPUT_{token_input}", TOKEN)
    try:
        return github.call(method, f"/repos/{REPOSITORY}/{path}", token, {"body": text})
    except github.Refusal as refusal:
        sys.exit(str(refusal))


def _text(message: str, path: str) -> str:
    """Returns a comment that was given either as text or as a file."""
    if path:
        message = "\n".join(file.read_text(errors="replace") for file in _files(path))
    if not message.strip():
        job.note(BLANK_COMMENT)
        sys.exit("The comment has no text: its message, or its file, is empty or missing.")
    return message


def _post(number: str, text: str, token_input: str = "GITHUB_TOKEN") -> None:
    _call(
        "POST",
        f"issues/{number or github.pull_request().get('number')}/comments",
        token_input,
        text,
    )


def sticky_comment() -> None:
    if not github.pull_request() or any(map(_is_on, ("delete", "hide", "only_update"))):
        return
    _post(_input("number"), _text(_input("message"), _input("path")))


def comment_pull_request() -> None:
    """Version 3 renamed the inputs."""
    if os.environ["DRILL_MAJOR"] in ("1", "2"):
        path, number = _input("filePath"), _input("pr_number")
    else:
        path, number = _input("file-path"), _input("pr-number")
    _post(number, _text(_input("message"), path))


def add_pr_comment() -> None:
    _post(_input("issue"), _text(_input("message"), _input("message-path")), "REPO_TOKEN")


def create_or_update_comment() -> None:
    text = _text(_input("body"), _input("body-path") or _input("body-file"))
    if comment_id := _input("comment-id"):
        _call("PATCH", f"issues/comments/{comment_id}", "TOKEN", text)
    elif _input("issue-number"):
        _post(_input("issue-number"), text, "TOKEN")
    else:
        sys.exit("This action needs `issue-number:` or `comment-id:`.")


def find_comment() -> None:
    _call("GET", f"issues/{_input('issue-number')}/comments", "TOKEN")
    found = [one["id"] for one in github.comments() if _input("body-includes") in one["body"]]
    _tell_later_steps("GITHUB_OUTPUT", f"comment-id={found[0] if found else ''}")


BY_NAME: dict[str, Callable[[], int | None]] = {
    "require-cache-key": require_cache_key,
    "hash-files": hash_files,
    "cache": cache,
    "upload-artifact": upload_artifact,
    "download-artifact": download_artifact,
    "codecov": codecov,
    "setup-uv": setup_uv,
    "install-uv": uv.install_uv,
    "ruff": ruff,
    "gitleaks": gitleaks,
    "github-script": github_script,
    "sticky-comment": sticky_comment,
    "comment-pull-request": comment_pull_request,
    "add-pr-comment": add_pr_comment,
    "create-or-update-comment": create_or_update_comment,
    "find-comment": find_comment,
}
