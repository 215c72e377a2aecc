"""Writes reports, each signed so that a later run can tell it from a file of the user's."""

from pathlib import Path

from cilab import files
from cilab.errors import LabError

JSON_SIGNATURE = {"generator": "cilab"}
HTML_SIGNATURE = "<!doctype html>\n<!-- generator: cilab -->\n"
XML_SIGNATURE = '<?xml version="1.0" encoding="utf-8"?>\n<!-- generator: cilab -->\n'

_OPENINGS = (
    b'{\n  "generator": "cilab"',
    b'{\n  "extra_data": {\n    "generator": "cilab"',  # where Gradescope allows keys of our own
    HTML_SIGNATURE.encode(),
    XML_SIGNATURE.encode(),
)


def remove_old(path: Path) -> None:
    """Delete an earlier report, so that it cannot speak for a run that fails."""
    if _holds_a_report(path):
        path.resolve().unlink()


def write(path: Path, content: str | bytes) -> None:
    _holds_a_report(path)  # asked again, because the run itself may have made this file
    files.write(path, content)


def write_json(path: Path, data: dict[str, object]) -> None:
    write(path, files.as_json(JSON_SIGNATURE | data))


def _holds_a_report(path: Path) -> bool:
    """False if there is nothing there to lose. Anything but one report of ours is an error."""
    if files.is_stream(path) or not path.exists() or not path.stat().st_size:
        return False
    with open(path, "rb") as old:
        start = old.read(100)
        for opening in _OPENINGS:
            # Several reports joined together are somebody's collection.
            if start.startswith(opening) and (start + old.read()).count(opening) == 1:
                return True
    raise LabError(
        f"{path} is not a report of cilab's, so it was left alone. "
        "Choose another name for the report, or delete that file."
    )
