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
_PARTICIPANT = re.compile(r"[^\d,]*[^\d,\W][^\d,]*?(\d+)")  # "Participant 101", in any language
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
        grade = f"{share * _value(entry.maximum):.2f}"
        entry.cells[self.column] = grade.replace(".", ",") if "," in entry.maximum else grade

    def text(self) -> str:
        return "\ufeff" + joined(self.grid, self.separator)


def read_export(path: Path, column: str = "") -> Export:
    """`column` names the assignment in a Canvas export that has more than one."""
    separator, grid = grid_of(files.read_text(path, MAX_BYTES), path)
    for row in grid:
        row += [""] * (len(grid[0]) - len(row))
    header = [column_name(cell) for cell in grid[0]] if grid else []
    if any(map(_ASSIGNMENT.fullmatch, map(str.strip, grid[0] if grid else []))) and "id" in header:
        return _canvas(path, separator, grid, column)
    if len(grid) > 1 and all(_PARTICIPANT.fullmatch(row[0].strip()) for row in grid[1:]):
        return _moodle(path, separator, grid)
    raise LabError(
        f"{path} is not a gradebook that cilab knows. In Canvas, make the assignment and then use "
        "Grades, Export. In Moodle, open the assignment and use Download grading worksheet."
    )


def _canvas(path: Path, separator: str, grid: list[list[str]], wanted: str) -> Export:
    header = [cell.strip() for cell in grid[0]]
    number = list(map(column_name, header)).index("id")
    assignments = {n: cell for n, cell in enumerate(header) if _ASSIGNMENT.fullmatch(cell)}
    column = _assignment(path, assignments, wanted)
    # The rows above the first student are about the assignments. The one with a number is the maximum.
    stated = (row[column].strip() for row in grid[1:4] if not row[number].strip())
    maximum = next(filter(_is_above_zero, stated), None)
    if maximum is None:
        raise LabError(
            f'{path} gives no Points Possible for "{header[column]}". '
            "Give the assignment its points in Canvas, and export it again."
        )
    entries = [
        Entry(row, " ".join(row[:number]), row[number], row[number + 1 : min(assignments)], maximum)
        for row in grid[1:]
        if row[number].strip() and _words(row[:number]) != ["student", "test"]
    ]
    return Export(CANVAS, separator, grid, column, entries)


def _words(cells: list[str]) -> list[str]:
    return sorted(re.findall(r"\w+", " ".join(cells).lower()))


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
    """Headings follow the site's language, so the columns are known by what they hold."""
    rows = grid[1:]
    columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=False)]
    # The maximum is one number all the way down, and the grades are just before it.
    places = [
        place
        for place in range(len(columns) - 1)
        if len(set(columns[place + 1])) == 1
        and _is_above_zero(columns[place + 1][0])
        and all(_NUMBER.fullmatch(cell) for cell in columns[place] if cell)
    ]
    header = list(map(column_name, grid[0]))
    named = [place for place in places if header[place] == "grade"]
    if not places or ("grade" in header and not named):
        raise LabError(
            f"{path} has no column of grades beside their maximum. In Moodle, set the "
            "assignment's grade type to Point, and download the grading worksheet again."
        )
    column = (named or places)[-1]
    entries = [
        Entry(row, row[1], re.sub(r"\D", "", row[0]), row[2:column], row[column + 1].strip())
        for row in rows
    ]
    return Export(MOODLE, separator, grid, column, entries)


def _value(number: str) -> float:
    return float(number.replace(",", "."))


def _is_above_zero(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) and _value(cell) > 0
