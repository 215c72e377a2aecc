"""The errors that reach a user as a message, not a traceback."""

from collections.abc import Iterable


class LabError(Exception):
    """Something could not run. The message says where, what is wrong and what to do."""


class StopRun(LabError):
    """Every further trial would fail in the same way, so the run stops and can be resumed."""


class GraderError(LabError):
    """The fault is ours or the machine's, such as a full disk or a stall. It is never a mark."""


def describe(error: BaseException) -> str:
    """An exception in one short phrase."""
    if isinstance(error, LabError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or all of them when none is near."""
    import difflib

    known = sorted(choices)
    nearest = difflib.get_close_matches(word[:100], known, n=1)
    return f'Did you mean "{nearest[0]}"?' if nearest else f"Use one of: {', '.join(known)}."
