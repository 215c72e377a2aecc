"""Writes reports, each signed so that a later run can tell it from a file of the user's."""

import json
import re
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
_LARGEST_REPORT = 1000 * files.MB

# Release 0.1.0 signed nothing. Those of eval, compare and gate are known by their exact shape.
_OLD_PAGE = rb"""<!doctype html>\n(.+\n){4}.+'unsafe-inline'">\n<title>(Evals|Comparison): """
_OLD_XML = rb'<\?xml .+\n<testsuites><testsuite [^>]+><testcase classname="evals" '
_OLD_EVAL = (
    "passed failed errors total pass_rate interval complete name seed repeats models metrics "
    "failures_by_check confusion cases"
)
_OLD_KEYS = {
    _OLD_EVAL,
    f"{_OLD_EVAL} ok problems notes",
    "verdict before after calls better_cases worse_cases difference before_interval "
    "after_interval experiments seed",
}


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
    if path.is_dir():
        raise LabError(f"{path} is a folder. Name a file for the report.")
    if files.is_stream(path) or not path.exists() or not path.stat().st_size:
        return False
    if path.stat().st_size <= _LARGEST_REPORT and _is_one_report(path.read_bytes()):
        return True
    raise LabError(
        f"{path} is not a report of cilab's, so it was left alone. "
        "Choose another name for the report, or delete that file."
    )


def _is_one_report(content: bytes) -> bool:
    """False for a report with notes, or further reports, added at its end."""
    if content.startswith(b"{"):
        try:
            keys = " ".join(json.loads(content))
        except (ValueError, RecursionError):
            return False
        return content.startswith(_OPENINGS) or keys in _OLD_KEYS
    is_ours = content.startswith(_OPENINGS) or re.match(_OLD_PAGE + b"|" + _OLD_XML, content)
    ending = re.search(rb"</html>|</testsuites>", content)
    return bool(is_ours and ending and not content[ending.end() :].strip())
