"""Reads YAML into plain values, and says in a beginner's words what is wrong with it."""

import re
from typing import Any

from cilab.errors import LabError
from cilab.escaping import one_line

MAX_CHARACTERS, MAX_NODES, MAX_DEPTH = 100_000, 10_000, 20
_STEP_KEYS = ("name", "run", "uses")


def read_yaml(text: str, name: str) -> Any:
    # Always through the package: two threads that each begin at a module get half of it.
    from ruamel.yaml import error as errors

    if len(text) > MAX_CHARACTERS:
        raise LabError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters. Shorten it.")
    try:
        node = _compose(text)
        loaded = _parser().constructor.construct_document(node) if node else None
    except (
        errors.YAMLError,
        ValueError,
        TypeError,
        LookupError,
        AssertionError,
        RecursionError,
    ) as error:
        problem = one_line(str(getattr(error, "problem", None) or type(error).__name__), 80)
        mark = getattr(error, "problem_mark", None)
        if mark is None:
            raise LabError(
                f"{name}: not valid YAML ({problem}). Retype any odd character."
            ) from None
        line, advice = _diagnose(text.split("\n"), error)
        raise LabError(f"{name}, line {line + 1}: not valid YAML ({problem}). {advice}") from None
    plain = _plain(loaded, name, [MAX_NODES], 0)
    _require_values_in_braces(node, text, name)
    return plain


def line_of(text: str, *path: str | int) -> int:
    """Returns the number of the line on which a key or an item starts, given the way to it."""
    node = _compose(text)
    line = 0
    for step in path:
        if isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
            continue
        found = [(key, value) for key, value in node.value if key.value == step]
        if not found:
            break
        line, node = found[0][0].start_mark.line, found[0][1]
    return line + 1


def _compose(text: str) -> Any:
    """Returns the tree of nodes. Unlike our parser, GitHub allows a tab that does not indent."""
    from ruamel.yaml import scanner

    try:
        return _parser().compose(text)
    except scanner.ScannerError:
        not_indentation = re.compile(r"(?m)\S.*|^[ \t]+$")
        return _parser().compose(not_indentation.sub(lambda m: m[0].replace("\t", " "), text))


def _require_values_in_braces(node: Any, text: str, name: str) -> None:
    """YAML reads {a:b} as one key with no value, which GitHub refuses."""
    if node is None or node.id == "scalar":
        return
    if node.id == "sequence":
        for item in node.value:
            _require_values_in_braces(item, text, name)
        return
    for key, value in node.value:
        if node.flow_style and not text[key.end_mark.index :].lstrip().startswith(":"):
            raise LabError(
                f"{name}, line {key.start_mark.line + 1}: inside braces, each key needs a colon, "
                "a space and a value."
            )
        _require_values_in_braces(value, text, name)


def _parser() -> Any:
    import warnings

    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLFutureWarning, YAMLWarning

    for category in (YAMLWarning, YAMLFutureWarning):
        warnings.filterwarnings("ignore", category=category)
    return YAML(typ="safe", pure=True)  # YAML 1.2, in which `on` is a word


def _diagnose(lines: list[str], error: Any) -> tuple[int, str]:
    """Returns the line at fault, and advice. The parser often stops a line or more after it."""
    from ruamel.yaml.constructor import DuplicateKeyError

    at = min(error.problem_mark.line, len(lines) - 1)
    key = lines[at].strip().partition(":")[0]
    if isinstance(error, DuplicateKeyError):
        if key in _STEP_KEYS and _indent(lines[at]) > 4:
            return at, f'This step has "{key}:" twice. A new step starts with a dash.'
        return at, f'"{one_line(key, 40)}:" is here twice. Keep one.'

    above = [number for number in range(at) if lines[number].strip()[:1] not in ("", "#")]
    began = getattr(error.context_mark, "line", at)
    for number in (at, *above[-1:], min(began, at)):
        if advice := _slip_in(lines[number]):
            return number, advice
    dashes = [line for line in lines[:at] if line.lstrip().startswith("- ")]
    if key in _STEP_KEYS and dashes and _indent(lines[at]) <= _indent(dashes[-1]):
        return at, "Start a new step with a dash, or else line this up with the rest of its step."
    return at, "Check its indentation: keys that belong together must start in the same column."


def _slip_in(line: str) -> str:
    """Returns advice if the line, by itself, shows a usual slip."""
    if "\t" in line[: _indent(line) + 2]:
        return "Indent with spaces, never tabs."
    if "\xa0" in line:
        return "Retype its no-break spaces."
    content = line.strip().partition(" #")[0]
    if re.match(r"-\w+:", content):
        return "Put a space after the dash."
    content = content.removeprefix("- ")
    key, colon, value = content.partition(": ")
    if not colon and re.match(r"[\w-]+:\S", content):
        return "Put a space after the colon."
    if not colon and re.fullmatch(
        r"(?:name|run|uses|runs-on|on|if) .*|jobs|steps|with|env", content
    ):
        return "Put a colon after the key."
    return _slip_in_value(key, value.strip())


def _slip_in_value(key: str, value: str) -> str:
    if key == "if" and value.startswith("!"):
        return "YAML takes ! for a tag, so write the condition inside ${{ }}."
    if value.startswith(("'", '"')):
        if value.count(value[0]) % 2:
            return "Close its quotes."
        if not value.endswith(value[0]):
            return "Quotes at the start must enclose the whole value. For a command, use `run: |`."
    elif value.startswith(("[", "{")):
        if value.count("[") != value.count("]") or value.count("{") != value.count("}"):
            return "Close its brackets."
    elif ": " in value or value.endswith(":"):
        return "The value has a colon in it, so put the whole value in quotes, or under `|`."
    elif value.startswith(("!", "*", "@", "`", "%")):
        return f"A value that starts with {value[0]} needs quotes."
    return ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _plain(value: object, name: str, budget: list[int], depth: int) -> Any:
    """Returns JSON values, with aliases written out. A few can stand for billions of nodes."""
    budget[0] -= 1
    if isinstance(value, str):
        budget[0] -= len(value) // 100
    if budget[0] < 0 or depth > MAX_DEPTH:
        raise LabError(f"{name} is too large or too deeply nested. Simplify it.")
    if isinstance(value, dict):
        return {str(key): _plain(item, name, budget, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, name, budget, depth + 1) for item in value]
    if isinstance(value, int | float | None):
        return value
    return str(value).encode(errors="replace").decode()
