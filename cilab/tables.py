"""CSV as spreadsheets save it: any of three separators, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

import msgspec

from cilab.errors import LabError
from cilab.escaping import spreadsheet_cell

ROWS_ABOVE_HEADER = 20


class Table(msgspec.Struct):
    columns: list[str]
    rows: list[tuple[int, dict[str, str]]]  # line number, and the cells that are not empty


def column_name(text: str) -> str:
    return "_".join(text.lower().replace("-", " ").split())


def read_table(text: str, name: object, landmarks: Collection[str]) -> Table:
    """The header is the first row that holds one of `landmarks` beside another column."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    separator, above = _find_header(text, name, landmarks)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    line = 1
    try:
        columns = [column_name(cell) for cell in next(islice(reader, above, None))]
        named = [column for column in columns if column]
        if len(set(named)) < len(named):
            raise LabError(f"{name}: two columns have the same name. Remove or rename one.")
        line = reader.line_num + 1
        for row in reader:
            cells = {
                columns[index] if index < len(columns) else "": cell.strip()
                for index, cell in enumerate(row)
                if cell.strip()
            }
            if "" in cells:
                raise LabError(
                    f'{name}, line {line}: "{cells[""][:40]}" is under no heading. Name its '
                    f'column, or put quotes around text that holds "{separator}".'
                )
            if _has_content(row):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise LabError(f"{name}, line {line}: {error}. Check the quotes in this row.") from None
    return Table(columns, rows)


def grid_of(text: str, name: object) -> tuple[str, list[list[str]]]:
    """The separator, and the rows from the header on, with their cells exactly as they are.

    For a table whose headings are not known: its header is the first of its widest rows.
    """
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    widths = {
        (separator, index): sum(bool(cell.strip()) for cell in row)
        for separator in ",;\t"
        for index, row in enumerate(
            islice(csv.reader(io.StringIO(text[:100_000]), delimiter=separator), ROWS_ABOVE_HEADER)
        )
    }
    separator, above = max(widths, key=widths.__getitem__, default=(",", 0))
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    try:
        return separator, [row for row in islice(reader, above, None) if _has_content(row)]
    except csv.Error as error:
        where = f"{name}, line {reader.line_num}"
        raise LabError(f"{where}: {error}. Check the quotes in this row.") from None


def _has_content(row: list[str]) -> bool:
    """The backticks that close a table pasted from a chat are no row of it."""
    return "".join(row).strip() not in ("", "```")


def _find_header(text: str, name: object, landmarks: Collection[str]) -> tuple[str, int]:
    found = []
    for separator in ",;\t":
        reader = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
        for index, row in enumerate(islice(reader, ROWS_ABOVE_HEADER)):
            names = {column_name(cell) for cell in row} - {""}
            if not names.isdisjoint(landmarks):
                found.append((len(names) < 2, index, separator))
    if not found:
        wanted = " or ".join(f'"{landmark}"' for landmark in islice(landmarks, 6))
        raise LabError(f"{name}: no header row has a column {wanted}. Add or rename one.")
    _, index, separator = min(found)
    return separator, index


def with_row_added(
    text: str, name: object, landmarks: Collection[str], cells: dict[str, str]
) -> str:
    """The table with one more row, and any columns that the row needs."""
    separator, above = _find_header(text, name, landmarks)
    rows = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
    header = rows[above]
    header += [key for key in cells if key not in map(column_name, header)]
    return joined([*rows, [cells.get(column_name(column), "") for column in header]], separator)


def spreadsheet(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which no cell can run as a formula. The byte-order mark makes Excel read accents."""
    guarded = ([spreadsheet_cell(c) if isinstance(c, str) else c for c in row] for row in rows)
    return "\ufeff" + joined(guarded, ",")


def unguarded(cell: str) -> str:
    """A cell as it was before `spreadsheet` kept it from running as a formula."""
    return re.sub(r"^'(?=\s*[-=+@])", "", cell)


def joined(rows: Iterable[Sequence[object]], separator: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue()
