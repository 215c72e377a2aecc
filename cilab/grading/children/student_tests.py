"""Runs a student's tests several times in one pytest session, each time with something changed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from cilab.sandbox.serving import lay_out


class Round(msgspec.Struct, frozen=True):
    seed: int = 0
    broken_route: str | None = None
    forced_summary: str | None = None


class Request(msgspec.Struct):
    files: dict[str, bytes]
    arguments: list[str]
    rounds: list[Round]


class Tally(msgspec.Struct):
    passed: int = 0
    failed: int = 0
    first_failure: str = ""


class TestResults(msgspec.Struct):
    load_error: str
    tallies: list[Tally]


@contextmanager
def _conditions(round_: Round) -> Iterator[None]:
    import pytest

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CILAB_SEED", str(round_.seed))
        if round_.forced_summary is not None:
            patch.setattr(
                "cilab.models.stand_in.summariser.write_summary", lambda *_: round_.forced_summary
            )
        if round_.broken_route:
            import flask

            def spoil(app: object, response: flask.Response) -> flask.Response:
                if flask.request.path == round_.broken_route:
                    response.set_data('{"message": "broken"}')
                return response

            patch.setattr(flask.Flask, "process_response", spoil)
        yield


class _Plugin:
    def __init__(self, rounds: list[Round]) -> None:
        self._rounds = rounds
        self.reply = TestResults("", [])

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed and not self.reply.load_error:
            last_line = report.longreprtext.strip().rpartition("\n")[2].removeprefix("E").strip()
            self.reply.load_error = f"{report.nodeid} cannot be loaded: {last_line}"[:300]

    def pytest_runtestloop(self, session: Any) -> bool:
        from _pytest.runner import runtestprotocol

        for round_ in self._rounds:
            tally = Tally()
            with _conditions(round_):
                for item, following in zip(session.items, [*session.items[1:], None], strict=False):
                    reports = runtestprotocol(item, log=False, nextitem=following)
                    if any(report.failed for report in reports):
                        tally.failed += 1
                        tally.first_failure = tally.first_failure or item.nodeid[:200]
                    elif all(report.passed for report in reports):
                        tally.passed += 1
            self.reply.tallies.append(tally)
        return True


def answer(request: Request) -> TestResults:
    import pytest

    lay_out(Path(), request.files)
    os.environ["CILAB_SEED"] = "0"
    plugin = _Plugin(request.rounds)
    quiet = ["-q", "--capture=no", "-p", "no:cacheprovider"]
    pytest.main([*quiet, *request.arguments], plugins=[plugin])
    return plugin.reply
