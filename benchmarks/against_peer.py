"""cilab against pydantic-evals: python -m benchmarks.against_peer PYTHON_WITH_THE_PEER"""

import json
import math
import sys
import tempfile
from pathlib import Path
from statistics import median_low

from benchmarks import slow_model
from benchmarks.timing import CILAB, Cost, measure, row

RUNS = 7
SHORT = "Revenue rose {}% this quarter."
LONG = (
    "Helped by strong renewals in its two largest markets, the company said that quarterly "
    "revenue rose {}% to $4.2 million, while its costs fell slightly."
)
TARGETS = """from cilab.models import choose_model
PROMPT = "Summarise this article for a busy reader."
def echo(text): return text
def ask(text): return choose_model().ask(PROMPT, text).text
"""


def race(
    folder: Path, size: int, output: str, variables: dict[str, str] | None = None
) -> tuple[Cost, Cost]:
    # cilab reads every output afresh, so it gains nothing from those that come round again.
    figures = [12 if variables else 1 + number % 97 for number in range(size)]
    cases = [
        {
            "id": f"case-{number}",
            "input": output.format(figure),
            "figure": f"{figure}%",
            "direction": "up",
            "max_words": 25,
        }
        for number, figure in enumerate(figures)
    ]
    (folder / "cases.json").write_text(json.dumps(cases))
    ours: list[object] = [CILAB, "eval", "cases.json", "--target"]
    peer: list[object] = [sys.argv[1], Path(__file__).with_name("peer.py")]
    if variables:
        ours += ["targets:ask", "--live", "--jobs", 16]
        peer += ["--live"]
    else:
        ours += ["targets:echo"]

    # The two take turns, so that a machine whose speed drifts treats them alike.
    our_costs, peer_costs = [], []
    for _ in range(RUNS):
        our_costs.append(measure(ours, folder, runs=1, variables=variables))
        peer_costs.append(measure(peer, folder, runs=1, variables=variables))
    if not all(f"Pass rate: {size}/{size}" in cost.output for cost in our_costs + peer_costs):
        raise SystemExit("The two did not both pass every case.")
    return median_low(our_costs), median_low(peer_costs)


def main(folder: Path) -> None:
    (folder / "targets.py").write_text(TARGETS)
    for output in (SHORT, LONG):
        for size in (8, 1000, 10_000):
            ours, peer = race(folder, size, output)
            row(f"{size:,}", len(output.split()), ours, peer, f"{peer.seconds / ours.seconds:.1f}×")
    floor = math.ceil(200 / 16) * 0.1
    ours, peer = race(folder, 200, SHORT, slow_model.serve(SHORT.format(12), 0.1))
    row(
        "200 live",
        ours,
        peer,
        f"{(ours.seconds - floor) / (peer.seconds - floor):.0%} of the peer's time above {floor:.1f} s",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
