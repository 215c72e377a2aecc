"""Reads and replaces PROMPT as data, without running the file that holds it."""

import ast

from cilab.errors import LabError
from cilab.lab import SUMMARISER

MAX_PROMPT_CHARACTERS = 20_000


def parse_python(source: str, name: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise LabError(
            f"{name}, line {error.lineno or 1}: not valid Python ({error.msg})."
        ) from None
    except (ValueError, RecursionError, MemoryError):
        raise LabError(f"{name} is not Python that can be read.") from None


def _prompt_node(source: str) -> ast.expr:
    found = None
    for node in parse_python(source, SUMMARISER).body:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if any(isinstance(target, ast.Name) and target.id == "PROMPT" for target in targets):
                found = node.value
    if found is None:
        raise LabError(f"{SUMMARISER} sets no PROMPT.")
    return found


def prompt_in(source: str) -> str:
    node = _prompt_node(source)
    if (
        sum(1 for _ in ast.walk(node)) > 500
        or len(prompt := _text_of(node)) > MAX_PROMPT_CHARACTERS
    ):
        raise LabError(f"PROMPT is over the limit of {MAX_PROMPT_CHARACTERS:,} characters.")
    return prompt.encode(errors="replace").decode()


def _text_of(node: ast.expr) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=pieces):
            return "".join(map(_text_of, pieces))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return _text_of(left) + _text_of(right)
        case ast.Call(func=ast.Attribute(value=inner, attr="strip"), args=[]):
            return _text_of(inner).strip()
    raise LabError(f"{SUMMARISER}, line {node.lineno}: PROMPT must be plain text in quotes.")


def with_prompt(source: str, prompt: str) -> str:
    node = _prompt_node(source)
    lines = source.encode().split(b"\n")  # ast counts columns in bytes
    last = node.end_lineno or node.lineno
    spliced = (
        lines[node.lineno - 1][: node.col_offset]
        + repr(prompt).encode()
        + lines[last - 1][node.end_col_offset :]
    )
    return b"\n".join([*lines[: node.lineno - 1], spliced, *lines[last:]]).decode()
