"""cilab secrets"""

import argparse

from cilab.cli import BAD, GOOD
from cilab.cli import options as shared
from cilab.cli.output import say
from cilab.escaping import one_line, plural
from cilab.lab import require_lab
from cilab.secret_scan import scan_history


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_json(parser)


def run(options: argparse.Namespace) -> int:
    commits, leaks = scan_history(require_lab())
    shared.save_json(options, lambda: {"commits": commits, "leaks": leaks})
    say(f"Scanned {plural(commits, 'commit')}: {plural(len(leaks), 'leak')} found.")
    for leak in leaks:
        say(f"  {one_line(leak.file)}, line {leak.start_line}, in {leak.commit[:7]}: {leak.rule}")
        say(f"    Fingerprint: {one_line(leak.fingerprint, 1000)}")
    if leaks:
        say("Replace the key first: deleting it leaves it in the history.")
        say("Then put its fingerprint on a line of .gitleaksignore.")
    return BAD if leaks else GOOD
