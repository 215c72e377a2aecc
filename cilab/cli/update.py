"""cilab update"""

import argparse

import msgspec

from cilab import lab
from cilab.cli import GOOD
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.course.updates import update


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="the template: its folder or its git URL")
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    result = update(lab.here(), options.source)
    shared.save_json(options, lambda: msgspec.structs.asdict(result))
    for name in result.changed:
        say(f"  updated  {name}")
    for name in result.removed:
        say(f"  removed  {name}")
    for name in result.kept:
        say(f"  kept     {name}, which is your work or has been edited")
    if lab.TOOLKIT in result.changed:
        say("Next: run pip install -r requirements.txt, and commit the change.")
    elif result.changed or result.removed:
        say("Next: commit the change.")
    else:
        say("This copy is up to date.")
    return GOOD
