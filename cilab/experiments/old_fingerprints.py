"""Migrates the digests that release 0.1.0 stored, in baselines and experiments.

Its method is kept for one question: is this code still what that digest was made from?
"""

import ast
from collections.abc import Callable
from pathlib import Path

from cilab import files
from cilab.errors import LabError
from cilab.experiments.cases import digest
from cilab.experiments.fingerprints import DIGEST_LENGTH, file_digests


def migrated(stored: dict[str, str], path: Path, root: Path) -> dict[str, str]:
    """An old digest of unchanged code becomes today's. Any other stays, and so shows as changed."""
    if all(len(one) == DIGEST_LENGTH for one in stored.values()):
        return stored

    def sibling(module: str) -> str:
        beside = path.with_name(f"{module}.py")
        return files.read_text(beside) if beside.is_file() else ""

    try:
        old = _old_digests(files.read_text(path), sibling)
        unchanged = [name for name in stored if stored[name] == old.get(name, "")]
        return stored | file_digests(path, root, unchanged)
    except (LabError, SyntaxError, ValueError):
        return stored


def _old_digests(source: str, read_module: Callable[[str], str]) -> dict[str, str]:
    statements = ast.parse(source).body
    bound = {name for statement in statements for name in _names_bound(statement)}
    about: dict[str, list[ast.stmt]] = {name: [] for name in bound}
    for statement in statements:
        # A bare statement, such as WORDS.append("x"), may change anything that it names.
        for name in _names_bound(statement) or _names_used(statement) & bound:
            about[name].append(statement)

    def outline(name: str) -> list[str]:
        parts, needed = [], [name]
        for needed_name in needed:
            for statement in about[needed_name]:
                needed += sorted(_names_used(statement) & bound - set(needed))
                parts += _outline_of(statement, read_module)
        return parts

    return {name: digest(outline(name)) for name in bound}


def _names_used(statement: ast.stmt) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _names_bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    return {
        node.id
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }


def _outline_of(statement: ast.stmt, read_module: Callable[[str], str]) -> list[str]:
    if isinstance(statement, ast.ImportFrom):
        return [read_module(statement.module or "__init__")]
    if isinstance(statement, ast.Import):
        return [read_module(alias.name) for alias in statement.names]
    roots: list[ast.AST] = [statement]
    if isinstance(statement, ast.FunctionDef):  # not its name, annotations or docstring
        defaults = filter(None, [*statement.args.defaults, *statement.args.kw_defaults])
        roots = [
            *statement.decorator_list,
            *defaults,
            *statement.body[ast.get_docstring(statement) is not None :],
        ]
    parts = []
    for node in (node for root in roots for node in ast.walk(root)):
        value = node.value if isinstance(node, ast.Constant) else None
        if value != "":  # Python versions differ in the empty pieces of an f-string
            parts.append(
                f"{type(node).__name__} {getattr(node, 'id', getattr(node, 'attr', value))!r}"
            )
    return parts
