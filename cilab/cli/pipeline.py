"""cilab pipeline"""

import argparse
import subprocess
import sys

from cilab.cli import BAD, COULD_NOT_RUN, GOOD
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.lab import PIPELINE, require_lab


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--live", action="store_true", help="run the gate on the hosted model")
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    lab = require_lab()
    outcomes = dict.fromkeys(PIPELINE, "not run")
    code = GOOD
    for name, command in PIPELINE.items():
        say(f"== {name}")
        live = ["--live"] if options.live and name == "gate" else []
        code = subprocess.run([sys.executable, "-m", *command, *live], cwd=lab).returncode
        outcomes[name] = {GOOD: "passed", BAD: "failed"}.get(code, "could not run")
        if code != GOOD:
            break
    shared.save_json(options, lambda: {"ok": code == GOOD, "stages": outcomes})
    say("", *(f"  {name:<8} {outcome}" for name, outcome in outcomes.items()))
    return code if code in (GOOD, BAD) else COULD_NOT_RUN
