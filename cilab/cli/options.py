"""Options that several commands share."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from cilab import files, report_files
from cilab.errors import LabError

MAX_JOBS = 256


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.strip().isdecimal() and len(text) < 20 and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"use a whole number from {lowest} to {highest:,}")
        return int(text)

    return parse


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < 1e7:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("use a number of seconds above 0")


seed_number = whole_number(0, 10**18)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the result as JSON")


def clear_old_reports(options: argparse.Namespace) -> None:
    """Make way for each report that was asked for, before any work is done."""
    taken: dict[Path, str] = {}
    for name in ("json", "html", "junit", "gradescope"):
        path = getattr(options, name, None)
        if path is None:
            continue
        report_files.remove_old(path)
        if files.is_stream(path):
            continue
        if (other := taken.setdefault(path.resolve(), name)) != name:
            raise LabError(f"--{other} and --{name} both name {path}. Give each its own file.")
        setattr(options, name, path.absolute())  # a target may change the working folder


def save_json(options: argparse.Namespace, data: Callable[[], dict[str, object]]) -> None:
    if options.json:
        report_files.write_json(options.json, data())


def add_reports(parser: argparse.ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page to open")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target", help="module:function or file.py:function; default: the summariser"
    )
    parser.add_argument(
        "--live", action="store_true", help="use the hosted model, not the stand-in"
    )


def add_running(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add = parser.add_argument
    add("--repeats", type=whole_number(1, 10**9), metavar="N", help="trials for each case")
    add("--seed", type=seed_number, metavar="S", help="makes the stand-in's luck repeatable")
    add("--jobs", type=whole_number(1, MAX_JOBS), metavar="N", help="trials at once")
    add("--timeout", type=_seconds, metavar="SECONDS", help="for one trial")
    add_reports(parser)


def add_resuming(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="what to store the experiment as")
    parser.add_argument("--resume", action="store_true", help="finish an interrupted run")


def chosen_seed(given: int | None) -> int:
    if given is not None:
        return given
    try:
        return seed_number(
            os.environ.get("CILAB_SEED", "").strip() or str(int.from_bytes(os.urandom(2)))
        )
    except argparse.ArgumentTypeError as error:
        raise LabError(f"CILAB_SEED: {error}.") from None


def add_course(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--course", type=Path, metavar="FILE", help="default: instructor/course.toml"
    )


def add_disposable(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--disposable-machine",
        action="store_true",
        help="if bubblewrap does not work, run student code without it",
    )
