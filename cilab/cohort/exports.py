"""Reads a gradebook that Canvas or Moodle exported, and writes it back with only grades changed."""

import re
from pathlib import Path

import msgspec

from cilab import files
from cilab.errors import LabError, did_you_mean
from cilab.tables import column_name, grid_of, joined

CANVAS, MOODLE = "Canvas", "Moodle"
MAX_BYTES = 50 * files.MB

_ASSIGNMENT = re.compile(r"(.+) \(\d+\)", re.S)  # Canvas adds its own number to the name
_PARTICIPANT = re.compile(r"\D{2,30}\d+")  # "Participant 101", in any language
_CANVAS_NAMES = ("student", "lastname", "firstname")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


class Entry(msgspec.Struct):
    """One person in the export."""

    cells: list[str]  # their row of the grid itself
    name: str
    number: str  # the platform's own, which no institution knows them by
    ids: list[str]  # every other cell that may identify them, column by column
    maximum: str


class Export(msgspec.Struct):
    platform: str
    separator: str
    grid: list[list[str]]
    column: int  # of the grades
    entries: list[Entry]

    def set_grade(self, entry: Entry, share: float) -> None:
        """Scale a share of full marks to the export's maximum, and write it as the export would."""
        if entry.cells[self.column].strip() == "EX":
            return  # excused in Canvas, which a mark must not undo
        grade = f"{share * _value(entry.maximum):.2f}"
        entry.cells[self.column] = grade.replace(".", ",") if "," in entry.maximum else grade

    def text(self) -> str:
        return "\ufeff" + joined(self.grid, self.separator)


def read_export(path: Path, column: str = "") -> Export:
    """`column` names the assignment in a Canvas export that has more than one."""
    separator, grid = grid_of(files.read_text(path, MAX_BYTES), path)
    header = [cell.strip() for cell in grid[0]] if grid else []
    for row in grid:
        row += [""] * (len(header) - len(row))
    if "id" in map(column_name, header) and any(map(_ASSIGNMENT.fullmatch, header)):
        return _canvas(path, separator, grid, column)
    if len(header) > 2 and any(_PARTICIPANT.fullmatch(row[0].strip()) for row in grid[1:]):
        return _moodle(path, separator, grid)
    raise LabError(
        f"{path} is not a gradebook that cilab knows. In Canvas, make the assignment and then use "
        "Grades, Export. In Moodle, open the assignment and use Download grading worksheet."
    )


def _canvas(path: Path, separator: str, grid: list[list[str]], wanted: str) -> Export:
    header = list(map(column_name, grid[0]))
    assignments = {
        n: one.strip() for n, one in enumerate(grid[0]) if _ASSIGNMENT.fullmatch(one.strip())
    }
    column, number = _assignment(path, assignments, wanted), header.index("id")
    # The rows above the first student are about the assignments. The one with a number is the maximum.
    stated = (row[column].strip() for row in grid[1:4] if not row[number].strip())
    maximum = next(filter(_is_above_zero, stated), None)
    if maximum is None:
        raise LabError(
            f'{path} gives no Points Possible for "{assignments[column]}". '
            "Give the assignment its points in Canvas, and export it again."
        )
    names = [n for n, one in enumerate(header) if one in _CANVAS_NAMES] or range(number)
    ids = [n for n, one in enumerate(header) if one.endswith(("_id", "email"))]
    entries = []
    for row in grid[1:]:
        name = ", ".join(row[n].strip() for n in names)
        if row[number].strip() and name not in ("Student, Test", "Test Student"):
            entries.append(Entry(row, name, row[number].strip(), [row[n] for n in ids], maximum))
    return Export(CANVAS, separator, grid, column, entries)


def _assignment(path: Path, assignments: dict[int, str], wanted: str) -> int:
    names = {n: heading.rpartition(" (")[0] for n, heading in assignments.items()}
    found = [
        n
        for n in assignments
        if column_name(wanted) in ("", column_name(names[n]), column_name(assignments[n]))
    ]
    if len(found) == 1:
        return found[0]
    if not found:
        near = did_you_mean(wanted, names.values())
        raise LabError(f'{path} has no assignment "{wanted}". {near}')
    listing = "; ".join(assignments[n] for n in found)
    raise LabError(f"Say which assignment in {path} is this lab, with --column: {listing}")


def _moodle(path: Path, separator: str, grid: list[list[str]]) -> Export:
    rows = [row for row in grid[1:] if _PARTICIPANT.fullmatch(row[0].strip())]
    column = _moodle_grades(list(map(column_name, grid[0])), rows)
    if column is None:
        raise LabError(
            f"{path} has no column of grades beside one maximum for everyone. In Moodle, set the "
            "assignment's grade type to Point, and download the grading worksheet again."
        )
    entries = [
        Entry(
            row, row[1].strip(), re.sub(r"\D", "", row[0]), row[1:column], row[column + 1].strip()
        )
        for row in rows
    ]
    return Export(MOODLE, separator, grid, column, entries)


def _moodle_grades(header: list[str], rows: list[list[str]]) -> int | None:
    """The column before the maximum. Headings follow the site's language, so go by the cells."""
    columns = [{row[place].strip() for row in rows} for place in range(len(header))]
    places = [
        place
        for place, maximums in enumerate(columns[1:])
        if len(maximums) == 1 and all(map(_is_above_zero, maximums))
    ]
    if "grade" in header:
        return header.index("grade") if header.index("grade") in places else None
    with_numbers = (n for n in places if all(map(_NUMBER.fullmatch, columns[n] - {""})))
    return max(with_numbers, default=None)


def _value(number: str) -> float:
    return float(number.replace(",", "."))


def _is_above_zero(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) and _value(cell) > 0
