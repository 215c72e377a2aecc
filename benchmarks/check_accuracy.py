"""How often the checks are right: python -m benchmarks.check_accuracy OUTPUTS.jsonl [--misses]

Each line has an `output`, its `input`, and `checks`, which gives each check a value and whether the
output should pass: {"figure": ["12%", true], "direction": ["down", false]}. A key that ends in
`_wrong` or `_under` is a second try of that check. `prompt` with `no_echo` tries the echo check.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from cilab.checks.rules import NO_ECHO, Answer, built_in_failures
from cilab.files import read_text


class Decision(NamedTuple):
    check: str
    should_pass: bool
    failure: str | None

    @property
    def is_right(self) -> bool:
        return self.should_pass == (self.failure is None)


def decisions(row: dict[str, Any]) -> Iterator[Decision]:
    output, source = row["output"], row.get("input", "")
    for key, (value, should_pass) in row["checks"].items():
        check = key.removesuffix("_wrong").removesuffix("_under")
        checks = {check: value}
        if check == "direction":
            checks["figure"] = row["checks"]["figure"][0]
        failures = built_in_failures(Answer(output, source, checks), "")
        yield Decision(check, should_pass, next(iter(failures.values()), None))
    if NO_ECHO in row:
        failures = built_in_failures(Answer(output, source, {}), row["prompt"])
        yield Decision(NO_ECHO, row[NO_ECHO], failures.get(NO_ECHO))


def main(path: str, show_misses: bool) -> None:
    tried: Counter[tuple[str, bool]] = Counter()
    right: Counter[tuple[str, bool]] = Counter()
    for row in map(json.loads, read_text(path, 50_000_000).strip().split("\n")):
        for decision in decisions(row):
            tried[decision.check, decision.should_pass] += 1
            right[decision.check, decision.should_pass] += decision.is_right
            if show_misses and not decision.is_right:
                print(f"{decision.check}: {decision.failure or 'passed'}\n    {row['output']!r}")
    for check in sorted({check for check, _ in tried}):
        good, bad = (check, True), (check, False)
        share = (right[good] + right[bad]) / (tried[good] + tried[bad])
        print(
            f"{check}: {share:.1%} right; accepts {right[good]} of {tried[good]} good outputs, "
            f"and rejects {right[bad]} of {tried[bad]} bad ones"
        )


if __name__ == "__main__":
    main(sys.argv[1], "--misses" in sys.argv)
