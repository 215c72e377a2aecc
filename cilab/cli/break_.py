"""cilab break"""

import argparse

from cilab.cli import GOOD
from cilab.cli.output import say
from cilab.drills import practice
from cilab.drills.faults import PRACTICE_FAULTS
from cilab.errors import LabError
from cilab.lab import require_lab


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fault", nargs="?", choices=list(PRACTICE_FAULTS))
    parser.add_argument(
        "--undo", action="store_true", help="go back, and delete the practice branch"
    )


def run(options: argparse.Namespace) -> int:
    if bool(options.fault) == options.undo:
        raise LabError(f"Name one fault ({', '.join(PRACTICE_FAULTS)}), or give --undo.")
    if options.undo:
        say(*practice.undo(require_lab()))
        return GOOD
    planted = practice.plant(require_lab(), options.fault)
    say(f"You are on {planted.branch}, with {PRACTICE_FAULTS[options.fault].description}.")
    if planted.will_run:
        say(f"Watch for it in: {', '.join(planted.will_run)}")
    else:
        say("Note: no workflow will catch this when you push.")
        for name in planted.will_not_run:
            say(f"  {name} has the check, but no trigger in its `on:` matches this branch.")
    say("", f"Push it:   git push -u origin {planted.branch}")
    if planted.needs_pull_request:
        say("Propose:   gh pr create --fill")
    say("See it:    the Actions tab of your repo", "Clean up:  cilab break --undo")
    return GOOD
