"""Reads a workflow file, and judges its triggers. act runs everything else."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

import msgspec

from cilab.errors import LabError
from cilab.escaping import one_line

MAX_CHARACTERS, MAX_NODES, MAX_DEPTH = 100_000, 10_000, 20


class Step(msgspec.Struct):
    job: str
    index: int
    body: dict[str, Any]

    @property
    def key(self) -> str:
        return f"{self.job}/{self.index}"

    @property
    def command(self) -> str:
        return str(self.body.get("run") or self.body.get("uses") or "").strip()

    @property
    def label(self) -> str:
        return one_line(str(self.body.get("name") or self.command.partition("\n")[0]), 50)


class Workflow(msgspec.Struct):
    name: str
    text: str
    body: dict[str, Any]

    @property
    def jobs(self) -> dict[str, dict[str, Any]]:
        return dict(self.body["jobs"])

    def steps(self) -> Iterator[Step]:
        for job_id, job in self.jobs.items():
            for index, step in enumerate(job.get("steps", [])):
                yield Step(job_id, index, step)

    @property
    def events(self) -> dict[str, Any]:
        on = self.body["on"]
        return on if isinstance(on, dict) else dict.fromkeys(map(str, _as_list(on)))

    def starts_on(self, event: str, branch: str, changed: list[str]) -> bool:
        """act ignores these filters. For a pull request, `branch` is the one it goes into."""
        if event not in self.events:
            return False
        filters = self.events[event] if isinstance(self.events[event], dict) else {}
        if filters.keys() & {"tags", "tags-ignore"} and not filters.keys() & {
            "branches",
            "branches-ignore",
        }:
            return False
        if "types" in filters and "opened" not in _as_list(filters["types"]):
            return False
        return _passes(filters, "branches", [branch]) and _passes(filters, "paths", changed)


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _passes(filters: dict[str, Any], kind: str, names: list[str]) -> bool:
    if kind in filters:
        return any(_selected(name, filters[kind]) for name in names)
    ignore = filters.get(f"{kind}-ignore")
    return not ignore or not all(_selected(name, ignore) for name in names)


def _selected(name: str, patterns: object) -> bool:
    """GitHub's filter patterns: the last one to match decides, and ! negates."""
    import regex

    meanings = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+"}
    selected = False
    for pattern in map(str, _as_list(patterns)):
        pieces = re.findall(r"\*\*/?|\[[\w-]+\]|\\?.", pattern.removeprefix("!"))
        translated = "".join(
            meanings.get(p) or (p if p[1:] and p[0] == "[" else re.escape(p[-1])) for p in pieces
        )
        try:
            if regex.fullmatch(translated, name, timeout=0.1):
                selected = not pattern.startswith("!")
        except (regex.error, TimeoutError):
            raise LabError(f'The filter "{one_line(pattern)}" is not a valid pattern.') from None
    return selected


def parse_workflow(text: str, name: str) -> Workflow:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if len(text) > MAX_CHARACTERS:
        raise LabError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters. Shorten it.")
    try:
        with warnings.catch_warnings(action="ignore"):
            loaded = YAML(typ="safe", pure=True).load(text)  # YAML 1.2, in which `on` is a word
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{name}, line {mark.line + 1}" if mark else name
        problem = one_line(str(getattr(error, "problem", None) or type(error).__name__))
        advice = (
            "Retype its no-break spaces."
            if "\xa0" in text
            else "Check the indentation: spaces, never tabs."
        )
        raise LabError(f"{where}: not valid YAML ({problem}). {advice}") from None
    body = _plain(loaded, name, [MAX_NODES], 0)
    if not isinstance(body, dict) or not body.get("on") or not body.get("jobs"):
        raise LabError(
            f'{name} is not a workflow yet. It needs "on:" and "jobs:", at the left margin.'
        )
    if not isinstance(body["jobs"], dict):
        raise LabError(f'{name}: each job goes under "jobs:", indented, as a name and a colon.')
    for job_id, job in body["jobs"].items():
        _require_runnable(job, f'{name}, job "{job_id}"')
    return Workflow(name, text, body)


def _plain(value: object, name: str, budget: list[int], depth: int) -> Any:
    """JSON values only, with aliases written out: a few of them can stand for billions of nodes."""
    budget[0] -= 1 + (len(value) // 100 if isinstance(value, str) else 0)
    if budget[0] < 0 or depth > MAX_DEPTH:
        raise LabError(f"{name} is too large or too deeply nested. Simplify it.")
    if isinstance(value, dict):
        return {str(key): _plain(item, name, budget, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, name, budget, depth + 1) for item in value]
    return (
        value
        if isinstance(value, int | float | None)
        else str(value).encode(errors="replace").decode()
    )


def _require_runnable(job: object, where: str) -> None:
    if isinstance(job, dict) and "uses" in job and "steps" not in job:
        return
    if not isinstance(job, dict) or not job.get("runs-on"):
        raise LabError(f'{where}: it needs "runs-on: ubuntu-24.04", indented under its name.')
    if not isinstance(job.get("steps"), list) or not job["steps"]:
        raise LabError(f'{where}: it needs "steps:", with a dash before each step.')
    for number, step in enumerate(job["steps"], 1):
        if not isinstance(step, dict) or (step.get("run") is None) == (step.get("uses") is None):
            raise LabError(
                f'{where}, step {number}: give it either "run:" or "uses:". A new step starts with a dash.'
            )
        if not all(isinstance(step.get(key, {}), dict) for key in ("with", "env")):
            raise LabError(f'{where}, step {number}: indent each setting under "with:" or "env:".')
