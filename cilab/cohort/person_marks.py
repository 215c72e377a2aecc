"""The sheet in which a person gives marks. Regrading never loses anything typed into it."""

import re
from pathlib import Path

from cilab import files
from cilab.cohort.marking import PersonMark, Row
from cilab.errors import LabError
from cilab.escaping import one_line
from cilab.grading.marks import FOR_A_PERSON
from cilab.tables import read_table, spreadsheet

FILE = "person-marks.csv"
# `key` joins a line to its item, because a spreadsheet rewrites names like 007 as numbers.
COLUMNS = ["student", "item", "points", "out_of", "comment", "to_read", "key"]
_FILLED_BY_US = {"student", "item", "out_of", "to_read", "key"}

Line = dict[str, str]


def read_sheet(path: Path) -> dict[str, Line]:
    """The lines in which a person has typed something, by key."""
    if not path.exists():
        return {}
    table = read_table(files.read_text(path, 200 * files.MB), path, ["key"])
    if "points" not in table.columns:
        raise LabError(f'{path} has no column "points". Put its heading back.')
    typed: dict[str, Line] = {}
    for number, cells in table.rows:
        line = {column: re.sub(r"^'(?=\s*[-=+@])", "", cell) for column, cell in cells.items()}
        if line.keys() <= _FILLED_BY_US:
            continue
        key, where = line.get("key", ""), f"{path}, line {number}"
        if "/" not in key or key in typed:
            raise LabError(
                f"{where}: its key must be a student's, a slash and an item, and stand only once."
            )
        points = line["points"] = line.get("points", "").replace(",", ".")
        if points and not re.fullmatch(r"[0-9]*\.?[0-9]+", points):
            raise LabError(f'{where}: "{one_line(points, 20)}" is not a number. Correct it.')
        typed[key] = line
    return typed


def apply_and_refresh(path: Path, rows: list[Row]) -> None:
    """Give the rows their marks from the sheet, and add a line for each thing still to be marked."""
    typed = read_sheet(path)
    lines = []
    item_ids = dict.fromkeys(id for row in rows if row.mark for id in row.mark.items)
    for item_id in item_ids:  # one question at a time is the quickest way to mark
        for row in rows:
            if row.mark is None or item_id not in row.mark.items:
                continue
            item = row.mark.items[item_id]
            key, outcome = f"{row.student.slug}/{item.id}", item.outcome
            to_read = outcome.answer or outcome.happened
            line = typed.pop(key, {})
            if line.get("points"):
                if float(line["points"]) > item.points:
                    raise LabError(f"{path}: {key} is not a number from 0 to {item.points}.")
                row.by_a_person[item.id] = PersonMark(
                    float(line["points"]), line.get("comment", "")
                )
                if line.setdefault("to_read", to_read).split() != to_read.split():
                    row.notes.append(f"{item.id} has changed since a person marked it.")
            elif line or outcome.status in FOR_A_PERSON:
                line["to_read"] = to_read
            if line:
                lines.append(
                    line
                    | {
                        "student": row.student.name,
                        "item": item.id,
                        "out_of": str(item.points),
                        "key": key,
                    }
                )
    lines += typed.values()  # of students who have left the roster, or could not be marked today
    columns = list(dict.fromkeys([*COLUMNS, *(column for line in lines for column in line)]))
    files.write(
        path,
        spreadsheet([columns, *([line.get(column, "") for column in columns] for line in lines)]),
    )
