"""The `cilab` command. Each command is a module, imported only when it is used."""

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import NoReturn

from cilab import __version__
from cilab.cli.options import clear_old_reports
from cilab.cli.output import complain
from cilab.errors import LabError, did_you_mean

GOOD, BAD, COULD_NOT_RUN, INTERRUPTED = 0, 1, 2, 130

COMMANDS = {
    "start": "make this copy your own variant of the lab",
    "check": "show your progress through the lab, and the next step",
    "break": "plant a practice fault on a throwaway branch",
    "drill": "run a workflow under faults, and say whether it goes red when it should",
    "eval": "score the cases into a pass rate",
    "compare": "say whether a change helped: before against after",
    "gate": "hold today's results to the baseline",
    "audit": "find the bad answers that the cases would let through",
    "flag": "review stored outputs, and turn a bad one into a case",
    "experiments": "list the stored experiments, or show one",
    "secrets": "scan the history of HEAD for keys",
    "pipeline": "run secrets, lint, tests and gate, and stop at the first failure",
    "setup": "install missing programs, and say what is ready",
    "new": "write a student copy of the lab",
    "update": "take a fix to the toolkit and the handout from the template",
    "grade": "mark one submission",
    "board": "show who is where during the lab, and who is stuck",
    "class": "collect and mark a whole class",
    "mark": "mark a class's written answers, on a local page",
}
_MODULES = {"break": "break_", "class": "class_"}  # Python keywords
_RUNS_USER_CODE = {"eval", "compare", "gate", "audit", "flag", "experiments"}


def program() -> NoReturn:
    """The `cilab` program."""
    arguments = sys.argv[1:]
    if _RUNS_USER_CODE.intersection(arguments[:1]):
        run_and_exit(lambda: _dispatch(arguments))
    sys.exit(main(arguments))


def main(arguments: Sequence[str]) -> int:
    return exit_code_of(lambda: _dispatch(arguments))


def run_and_exit(command: Callable[[], int | None]) -> NoReturn:
    """Run a command that calls a user's code, and then end, with all that the code left running."""
    from cilab.experiments import guard

    guard.keep_track_of_children()
    with guard.exit_as_error():  # a thread of the target's may call it at any moment
        code = exit_code_of(command)
    guard.end_with(code)


def _dispatch(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        listing = "\n".join(f"  {name:<12} {purpose}" for name, purpose in COMMANDS.items())
        print(f"usage: cilab COMMAND [options]\n\n{listing}\n\nFor more: cilab COMMAND --help")
        return GOOD if arguments else COULD_NOT_RUN
    name = arguments[0]
    if name == "--version":
        print(f"cilab {__version__}")
        return GOOD
    if name not in COMMANDS:
        raise LabError(f'cilab has no command "{name}". {did_you_mean(name, COMMANDS)}')
    command = importlib.import_module(f"cilab.cli.{_MODULES.get(name, name)}")
    gc.freeze()  # modules never become garbage, and searching them costs a tenth of a small run
    parser = Parser(prog=f"cilab {name}", description=COMMANDS[name])
    command.add_arguments(parser)
    return int(command.run(parser.options(arguments[1:])))


class Parser(argparse.ArgumentParser):
    def __init__(self, description: str, prog: str | None = None) -> None:
        # To measure the terminal, argparse would import three compression libraries.
        formatter = partial(argparse.HelpFormatter, width=78)
        super().__init__(prog, description=description, formatter_class=formatter)

    def options(self, arguments: Sequence[str] | None = None) -> argparse.Namespace:
        options = self.parse_args(arguments)
        options.typed = [*self.prog.split(), *(sys.argv[1:] if arguments is None else arguments)]
        clear_old_reports(options)
        return options

    def error(self, message: str) -> NoReturn:
        raise LabError(f"{message}. See {self.prog} --help.")


def exit_code_of(command: Callable[[], int | None]) -> int:
    """Run a command, and turn each way that it can end into a message and an exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = command() or GOOD
        sys.stdout.flush()
        return code
    except LabError as error:
        complain(f"error: {error}")
    except KeyboardInterrupt as interruption:
        complain(f"Interrupted. {interruption}")
        return INTERRUPTED
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            complain(f"error: {error.filename or 'the system said'}: {error.strerror or error}")
        if error.filename is None:  # keeps Python from failing again as it flushes on the way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return COULD_NOT_RUN
