"""The sheet in which a person gives marks. Nothing typed into it is ever lost."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from cilab import files
from cilab.cohort.decisions import Line, Names, answer_id, read_decisions, variant_id
from cilab.cohort.register import require_register
from cilab.cohort.rows import BRANCH, LATE, VARIANT, PersonMark, Row
from cilab.errors import LabError
from cilab.grading.marks import FOR_A_PERSON, tidy
from cilab.tables import read_table, spreadsheet, unguarded

FILE = "person-marks.csv"
LOCK = "marks sheet"
# `key` joins a line to its item, because a spreadsheet rewrites names like 007 as numbers.
COLUMNS = ["student", "item", "points", "out_of", "comment", "to_read", "key", "answer_id"]
_FILLED_BY_US = {"student", "item", "out_of", "to_read", "key", "answer_id"}
_WHAT_TO_TYPE = {VARIANT: "yes or no", BRANCH: "yes or no", LATE: "% off"}


def read_sheet(folder: Path) -> list[Line]:
    """Every line of the sheet, as it is on disk now."""
    path = folder / FILE
    if not path.exists():
        return []
    table = read_table(files.read_text(path, 200 * files.MB), path, ["key"])
    if "points" not in table.columns:
        raise LabError(f'{path} has no column "points". Put its heading back.')
    return [
        Line(f"{path}, line {number}", {name: unguarded(cell) for name, cell in cells.items()})
        for number, cells in table.rows
    ]


def typed_lines(folder: Path) -> list[Line]:
    return [line for line in read_sheet(folder) if _is_typed_in(line)]


def _is_typed_in(line: Line) -> bool:
    return not line.cells.keys() <= _FILLED_BY_US


def set_marks(folder: Path, marks: Mapping[str, PersonMark]) -> None:
    """Set the points and comment of each key, as `Row.key` gives it, and save the sheet at once.

    The sheet is read again under a lock, so no edit made by hand or by another command is lost.
    Give each mark the `answer` that the person read: it counts only while that is the student's
    answer. The caller keeps points within the item's. marks.csv and the pages wait for `publish`.
    """
    names = Names(require_register(folder))
    with files.locked(folder, LOCK):
        lines = read_sheet(folder)
        by_key = {names.usual_key(line): line for line in sorted(lines, key=_is_typed_in)}
        for key, mark in marks.items():
            if key not in by_key:
                lines.append(by_key.setdefault(key, Line("", {"key": key})))
            cells = by_key[key].cells
            if mark.answer:
                _show(cells, mark.answer, answer_id(mark.answer))
            cells["points"] = "" if mark.points is None else str(tidy(mark.points))
            cells["comment"] = mark.comment
        _write(folder, lines)


def refresh(folder: Path, rows: list[Row]) -> None:
    """Give the sheet a line for each thing that a person has still to decide, and today's words."""
    register = require_register(folder)
    names = Names(register)
    with files.locked(folder, LOCK):
        typed = typed_lines(folder)
        read_decisions(typed, register)  # a key that stands twice must not be merged away
        remaining = {names.usual_key(line): line for line in typed}
        lines: dict[str, Line] = {}
        for row in rows:
            for key, asked in _questions(row, remaining).items():
                line = lines.setdefault(key, remaining.pop(key, Line("", {"key": key})))
                _show(line.cells, asked.to_read, asked.answer_id)
                line.cells |= {"student": asked.who, "item": asked.item, "out_of": asked.out_of}
        # One question at a time is the quickest way to mark, and whole marks wait on the rest.
        ordered = sorted(lines.values(), key=lambda line: _place(line.cells["item"]))
        _write(folder, [*ordered, *remaining.values()])


class _Question(msgspec.Struct):
    who: str
    item: str
    out_of: str
    to_read: str
    answer_id: str = ""


def _questions(row: Row, typed: Mapping[str, Line]) -> dict[str, _Question]:
    """What the sheet shows of one student, by key."""
    who = row.student.team or row.student.name
    found = {
        row.key(name): _Question(who, name, _WHAT_TO_TYPE[name], facts)
        for name, facts in row.held.items()
    }
    if VARIANT in row.held:
        found[row.key(VARIANT)].answer_id = variant_id(row)
    waiting = {item.id for item in row.having(*FOR_A_PERSON)}
    for item in row.mark.items_of() if row.mark else []:
        answer = item.outcome.answer
        asked = _Question(
            who,
            item.id,
            str(item.points),
            answer or item.outcome.happened,
            answer_id(answer or item.question),
        )
        if item.id in waiting or row.key(item.id) in typed:
            found[row.key(item.id)] = asked
        if (own := f"{row.student.slug}/{item.id}") in typed:
            found[own] = msgspec.structs.replace(asked, who=row.student.name)
    return found


def _place(item_id: str) -> tuple[bool, str]:
    return item_id not in _WHAT_TO_TYPE, item_id


def _show(cells: dict[str, str], words: str, words_id: str) -> None:
    """Put today's words on a line. What was typed about other words moves to `earlier`."""
    has_changed = cells.get("answer_id", words_id) != words_id
    if has_changed and (cells.get("points") or cells.get("comment")):
        given = " ".join(filter(None, [cells.pop("points", ""), cells.pop("comment", "")]))
        record = f"{given} [for: {cells.get('to_read', '')}]"
        cells["earlier"] = f"{record}\n{cells.get('earlier', '')}".strip()
    cells |= {"to_read": words, "answer_id": words_id}


def _write(folder: Path, lines: list[Line]) -> None:
    columns = list(dict.fromkeys([*COLUMNS, *(name for line in lines for name in line.cells)]))
    cells = ([line.cells.get(name, "") for name in columns] for line in lines)
    files.write(folder / FILE, spreadsheet([columns, *cells]))
