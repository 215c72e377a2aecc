"""Digests of a user's functions, which change with what they do but not with their layout.

A digest covers all that the function uses, through every module of the project that it imports.
"""

import ast
import hashlib
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from cilab import files
from cilab.errors import LabError
from cilab.experiments.files_read import is_in_project

DIGEST_LENGTH = 16
_WHOLE = "*"  # in place of a name: everything in the module
_LAYOUT_FIELDS = {"ctx", "kind", "type_comment", "annotation", "returns", "simple"}

Import = ast.Import | ast.ImportFrom


def file_digests(
    path: Path, root: Path, names: Iterable[str], leaving_out: Collection[str] = ()
) -> dict[str, str]:
    """The digest of each named function, as if the file did not set those in `leaving_out`."""
    path = path.resolve()
    on_path = [Path(folder) for folder in sys.path if is_in_project(folder, [root])]
    project = _Project([path.parent, root, *on_path])
    for name in leaving_out:
        project.module(path).by_name.pop(name, None)
    return {name: project.digest(path, name) for name in names}


def source_digests(source: str) -> dict[str, str]:
    """The digest of each top-level name in one file's text, without following its imports."""
    project, path = _Project([]), Path()
    project.modules[path] = module = _Module(ast.parse(source))
    return {name: project.digest(path, name) for name in module.by_name}


class _Module:
    """A file's top-level statements, sorted by the names that they define."""

    def __init__(self, tree: ast.Module) -> None:
        self.by_name: dict[str, list[ast.stmt]] = {}
        self.side_effects: list[ast.stmt] = []  # such as WORDS.append("x"): may change anything
        self.statements = [part for one in _meaningful(tree.body) for part in _split_import(one)]
        for statement in self.statements:
            names = _names_defined(statement)
            for name in names:
                self.by_name.setdefault(name, []).append(statement)
            if not names:
                self.side_effects.append(statement)

    def about(self, name: str) -> list[ast.stmt]:
        if name == _WHOLE:
            return self.statements
        return self.by_name.get(name, []) + self.side_effects


class _Project:
    def __init__(self, folders: list[Path]) -> None:
        self._folders = folders
        self.modules: dict[Path, _Module] = {}

    def module(self, path: Path) -> _Module:
        if path not in self.modules:
            try:
                self.modules[path] = _Module(ast.parse(files.read_bytes(path, 5 * files.MB)))
            except (SyntaxError, ValueError) as error:
                raise LabError(f"{path} is not valid Python ({error}). Mend it first.") from None
        return self.modules[path]

    def digest(self, path: Path, name: str) -> str:
        running = hashlib.sha256()
        needed, read = [(path, name)], set()
        for place, wanted in needed:  # the list grows as it is read
            for statement in self.module(place).about(wanted):
                if statement in read:
                    continue
                read.add(statement)
                # What a check is called makes no difference to what it does.
                is_itself = (place, getattr(statement, "name", None)) == (path, name)
                running.update(_outline(statement, unnamed=is_itself).encode())
                needed += self._used_by(statement, place)
        return running.hexdigest()[:DIGEST_LENGTH]

    def _used_by(self, statement: ast.stmt, place: Path) -> Iterator[tuple[Path, str]]:
        for node in ast.walk(statement):
            if isinstance(node, ast.Name):
                yield place, node.id
            elif isinstance(node, Import):
                yield from self._imported_by(node, place)

    def _imported_by(self, node: Import, place: Path) -> Iterator[tuple[Path, str]]:
        folders, package = self._folders, []
        if isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            if node.level:
                folders = list(place.parents[node.level - 1 : node.level])
        for alias in node.names:
            parts = package + alias.name.split(".")
            if isinstance(node, ast.Import):
                wanted = [(parts[:end], _WHOLE) for end in range(1, len(parts) + 1)]
            else:  # the name is either something in the package, or a module of it
                wanted = [(package, alias.name), (parts, _WHOLE)]
            for module, name in wanted:
                if path := _file_of(module, folders):
                    yield path, name


def _file_of(module: list[str], folders: list[Path]) -> Path | None:
    for folder in folders:
        place = folder.joinpath(*module)
        for path in (place / "__init__.py", Path(f"{place}.py")):
            if path.is_file() and is_in_project(path, [folder]):
                return path
    return None


def _meaningful(body: list[ast.stmt]) -> list[ast.stmt]:
    """Without docstrings, or what runs only when the file is a script."""

    def is_idle(statement: ast.stmt) -> bool:
        match statement:
            case ast.Expr(value=ast.Constant()):
                return True
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()]), orelse=[]):
                return True
        return False

    return [statement for statement in body if not is_idle(statement)]


def _split_import(statement: ast.stmt) -> list[ast.stmt]:
    """One statement for each imported name, so that importing another changes nothing."""
    if isinstance(statement, ast.Import):
        return [ast.Import([alias]) for alias in statement.names]
    if isinstance(statement, ast.ImportFrom):
        return [ast.ImportFrom(statement.module, [one], statement.level) for one in statement.names]
    return [statement]


def _names_defined(statement: ast.stmt) -> list[str]:
    """Empty unless defining those names is all that the statement does."""
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Import(names=[alias]) | ast.ImportFrom(names=[alias]) if alias.name != _WHOLE:
            return [alias.asname or alias.name.partition(".")[0]]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return []


def _outline(node: object, *, unnamed: bool = False) -> str:
    """Like ast.dump, but the same on every version of Python."""
    if isinstance(node, list):
        return f"[{', '.join(map(_outline, _meaningful(node)))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    if isinstance(node, ast.JoinedStr):  # versions differ in the empty pieces of an f-string
        node = ast.JoinedStr([piece for piece in node.values if getattr(piece, "value", 0) != ""])
    fields = [
        f"{field}={_outline(value)}"
        for field, value in ast.iter_fields(node)
        if value not in (None, []) and field not in _LAYOUT_FIELDS
        if not (unnamed and field == "name")
    ]
    return f"{type(node).__name__}({', '.join(fields)})"
