"""What the debrief hides of prompts: python -m benchmarks.prompt_hiding FILE

Each line of FILE is {"name": ..., "prompt": ..., "telling": [each part that says who wrote it]}.
"""

import json
import sys

from benchmarks.timing import row
from cilab import files
from cilab.cohort.debrief.anonymity import HIDDEN, anonymous, words_of


def main(path: str) -> None:
    records = [json.loads(line) for line in files.read_text(path).splitlines() if line.strip()]
    name_words = words_of(record["name"] for record in records)
    telling = leaked = plain = hidden = 0
    for record in records:
        shown = anonymous(record["prompt"], name_words)
        telling += len(record["telling"])
        leaked += sum(part in shown for part in record["telling"])
        if not record["telling"]:
            plain += len(record["prompt"].split())
            hidden += sum(HIDDEN in anonymous(one, name_words) for one in record["prompt"].split())
    row("telling parts that were shown whole", f"{leaked} of {telling}")
    row("words hidden in prompts that tell nothing", f"{hidden} of {plain}")


if __name__ == "__main__":
    main(sys.argv[1])
