"""Stands in for the commands of gh that read a pull request or comment on it."""

import argparse
import json
import os
import sys
from typing import Any

from cilab.drills.names import BLANK_COMMENT, FEATURE_BRANCH, PULL_REQUEST, REPOSITORY
from cilab.drills.runner import downloads, github, job

_VALUES = (
    *("--repo -R", "--body -b", "--body-file -F", "--json", "--jq -q"),
    *("--pattern -p", "--dir -D", "--output -O", "--color"),
)
_FLAGS = ("--edit-last", "--create-if-none", "--comment -c", "--approve -a", "--request-changes -r")


def main(arguments: list[str]) -> None:
    if arguments[:1] in (["--version"], ["version"]):
        print("gh version 2")
        return
    if not _token():
        sys.exit("gh: to use it in a workflow, set GH_TOKEN to ${{ github.token }} under `env:`.")
    commands = {
        "pr comment": _comment,
        "issue comment": _comment,
        "pr review": _review,
        "pr diff": _diff,
        "pr view": _view,
        "release download": _download,
    }
    name = " ".join(arguments[:2])
    try:
        if arguments[:1] == ["api"]:
            _api(arguments[1:])
        elif name in commands:
            commands[name](_parse(arguments[2:], _VALUES, _FLAGS))
        else:
            job.cannot_give(f"`gh {name}`", github.HOW_TO_COMMENT)
    except github.Refusal as refusal:
        sys.exit(f"gh: {refusal} (HTTP {refusal.status})")


def _token() -> str:
    return os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN", "")


def _parse(
    arguments: list[str],
    values: tuple[str, ...],
    flags: tuple[str, ...],
    lists: tuple[str, ...] = (),
) -> argparse.Namespace:
    parser = argparse.ArgumentParser("gh", add_help=False, allow_abbrev=False)
    parser.add_argument("target", nargs="?", default="")
    for names in values:
        parser.add_argument(*names.split())
    for names in flags:
        parser.add_argument(*names.split(), action="store_true")
    for names in lists:
        parser.add_argument(*names.split(), action="append", default=[])
    # argparse would take a body that starts with a dash for an option.
    joined = "\0".join(arguments).replace("--body\0-", "--body=-").split("\0")
    options, unknown = parser.parse_known_args(joined if arguments else [])
    if unknown:
        job.cannot_give(f"gh's `{unknown[0]}`", github.HOW_TO_COMMENT)
    return options


def _git(*arguments: str) -> str:
    import subprocess

    return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.strip()


def _number(options: argparse.Namespace) -> str:
    """Returns the number of the pull request that was named, or of the branch's own."""
    if f"/{REPOSITORY}/pull/" in options.target:
        return str(options.target.rpartition("/")[2])
    repository = options.repo or os.environ.get("GH_REPO")
    if not (repository or _git("rev-parse", "--git-dir")):
        sys.exit("gh: this job has not checked out the repo. Check it out, or add --repo.")
    if repository and repository != REPOSITORY:
        job.cannot_give(f"the repository {repository}", "Use ${{ github.repository }}")
    target = options.target or _git("branch", "--show-current")
    return str(PULL_REQUEST) if target == FEATURE_BRANCH else target.removeprefix("#")


def _read(path: str) -> str:
    if path != "-" and not os.path.isfile(path):
        job.note(BLANK_COMMENT)
        sys.exit(f"gh: open {path}: no such file or directory")
    with open(0 if path == "-" else path, encoding="utf-8", errors="replace") as file:
        return file.read()


def _body(options: argparse.Namespace) -> dict[str, Any]:
    return {"body": _read(options.body_file) if options.body_file else options.body}


def _call(method: str, path: str, sent: dict[str, Any] | None = None) -> Any:
    return github.call(method, f"/repos/{REPOSITORY}/{path}", _token(), sent)


def _comment(options: argparse.Namespace) -> None:
    path = f"issues/{_number(options)}/comments"
    if options.edit_last and (earlier := _call("GET", path)):
        posted = _call("PATCH", f"issues/comments/{earlier[-1]['id']}", _body(options))
    elif options.edit_last and not options.create_if_none:
        sys.exit("gh: --edit-last found no earlier comment to edit. Add --create-if-none.")
    else:
        posted = _call("POST", path, _body(options))
    print(posted["html_url"])


def _review(options: argparse.Namespace) -> None:
    if options.approve:
        event = "APPROVE"
    elif options.request_changes:
        event = "REQUEST_CHANGES"
    elif options.comment:
        event = "COMMENT"
    else:
        sys.exit("gh: `pr review` needs --comment when nobody is there to ask.")
    _call("POST", f"pulls/{_number(options)}/reviews", _body(options) | {"event": event})


def _diff(options: argparse.Namespace) -> None:
    _call("GET", f"pulls/{_number(options)}")
    print(github.diff(), end="")


def _view(options: argparse.Namespace) -> None:
    pull = _call("GET", f"pulls/{_number(options)}")
    fields = {
        "number": pull["number"],
        "title": pull["title"],
        "url": pull["html_url"],
        "baseRefName": pull["base"]["ref"],
        "baseRefOid": pull["base"]["sha"],
        "headRefName": pull["head"]["ref"],
        "headRefOid": pull["head"]["sha"],
        "comments": [
            {"author": {"login": "github-actions"}, "body": one["body"], "url": one["html_url"]}
            for one in github.comments()
        ],
    }
    wanted = (options.json or "title").split(",")
    if unknown := set(wanted) - fields.keys():
        job.cannot_give(f"the field {min(unknown)} of `gh pr view`", "Use ${{ github.event }}")
    _show({name: fields[name] for name in wanted}, options.jq)


def _download(options: argparse.Namespace) -> None:
    from fnmatch import fnmatch

    if options.repo != "gitleaks/gitleaks":
        job.cannot_give(f"the releases of {options.repo}", "Use: cilab setup gitleaks")
    version = options.target.removeprefix("v") or downloads.NEWEST
    name = downloads.archive_name(version)
    content = downloads.release_file(version, name)
    if not (content and fnmatch(name, options.pattern or "*")):
        job.cannot_give("that file of gitleaks' release", "Use: cilab setup gitleaks")
    os.makedirs(options.dir or ".", exist_ok=True)
    path = options.output or os.path.join(options.dir or ".", name)
    with open(1 if path == "-" else path, "wb") as file:
        file.write(content)


def _api(arguments: list[str]) -> None:
    options = _parse(
        arguments,
        values=("--method -X", "--input", "--jq -q"),
        flags=("--paginate", "--silent"),
        lists=("--field -F", "--raw-field -f", "--header -H"),
    )
    sent = dict(field.partition("=")[::2] for field in options.raw_field)
    for field in options.field:
        name, _, value = field.partition("=")
        sent[name] = _read(value[1:]) if value.startswith("@") else value
    if options.input:
        try:
            sent = dict(json.loads(_read(options.input)))
        except (ValueError, TypeError):
            raise github.Refusal(400, "Problems parsing JSON") from None
    path = options.target.removeprefix("https://api.github.com").lstrip("/")
    path = path.replace("{owner}/{repo}", REPOSITORY).replace(":owner/:repo", REPOSITORY)
    method = options.method or ("POST" if sent else "GET")
    answer = github.call(method.upper(), f"/{path}", _token(), sent)
    if any("diff" in header for header in options.header):
        print(github.diff(), end="")
    elif not options.silent:
        _show(answer, options.jq)


def _show(answer: object, query: str | None) -> None:
    if not query:
        print(json.dumps(answer))
        return
    import subprocess

    # Where jq prints null, gh prints an empty line.
    command = ["jq", "-rc", f'({query}) | if . == null then "" else . end']
    if subprocess.run(command, input=json.dumps(answer), text=True).returncode:
        sys.exit(1)
