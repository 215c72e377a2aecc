"""cilab start"""

import argparse
import re
from pathlib import Path

from cilab import lab
from cilab.cli import GOOD
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.course.starting import start
from cilab.course.variants import COMMON, variant_of
from cilab.errors import LabError
from cilab.exercises import load_rubric
from cilab.git import ask_git

MAX_NAME = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="default: owner/name of origin")
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    place, course = lab.here(), load_rubric().course
    name = COMMON
    if course.variants:
        name = _name_from_origin(place.root) if options.name is None else _checked(options.name)
    variant = variant_of(course.edition, name)
    written = start(place, variant)
    shared.save_json(
        options,
        lambda: {
            "name": variant.name,
            "edition": variant.edition,
            "seed": variant.seed,
            "files": written,
        },
    )
    if course.variants:
        say(f"This copy is the variant of {variant.name}, edition {variant.edition}.")
    else:
        say("In this course, everyone has the same variant.")
    say(f"Your seed is {variant.seed}. It is also in {lab.VARIANT}.")
    return GOOD


def _checked(name: str) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME):
        raise LabError(
            f"A name is one line of 1 to {MAX_NAME} characters, such as my-course/lab-7."
        )
    return name


def _name_from_origin(root: Path) -> str:
    address = ask_git(root, "config", "--get", "remote.origin.url")
    parts = re.split(r"[/:]", address.rstrip("/").removesuffix(".git"))
    if len(parts) < 2:
        raise LabError("This folder has no origin to take a name from. Run: cilab start OWNER/REPO")
    return _checked("/".join(parts[-2:]))
