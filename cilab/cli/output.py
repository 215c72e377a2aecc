"""Everything that commands print goes through here, so none of it can be a key or a command."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from cilab.escaping import printable, without_secrets

BAR_AFTER_SECONDS = 0.5


def say(*lines: str) -> None:
    print(printable(without_secrets("\n".join(lines))), flush=True)


def complain(message: str) -> None:
    print(printable(without_secrets(message.strip())), file=sys.stderr, flush=True)


def job_summary(markdown: Callable[[], str]) -> None:
    """Add to the summary page of the Actions job, if this is one."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as page:
            page.write(f"{markdown()}\n\n")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Shown only at a terminal, and only once the work has proved to be long."""
    started, is_terminal = time.monotonic(), sys.stderr.isatty()
    update: Callable[..., None] | None = None
    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            nonlocal update
            if update is None and time.monotonic() - started > BAR_AFTER_SECONDS and is_terminal:
                from functools import partial

                from rich.console import Console
                from rich.progress import Progress

                bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
                update = partial(stack.enter_context(bar).update, bar.add_task(label))
            if update:
                update(completed=done, total=total)

        yield report
