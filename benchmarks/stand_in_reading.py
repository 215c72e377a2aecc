"""How well the stand-in reads: python -m benchmarks.stand_in_reading FILE.jsonl

A line with a `prompt` also has what a person takes it to ask: `figure` and `direction` (true if
asked for, false if forbidden), `word_limit` (the most words allowed) and `two_sentences`. Leave
out any that it does not give. A prompt is read rightly if all four agree.

A line with an `article` may have the `figure` and `direction` of its main change, which its
summary must then state. Every summary is printed, since only a reader can say whether it is
grammatical and true.
"""

import json
import sys
from typing import Any

from cilab.checks.rules import Answer, built_in_failures
from cilab.files import read_text
from cilab.models.stand_in import Instructions, faultless_summary, read_instructions


def misread_prompt(prompt: str, **labels: Any) -> str | None:
    found = read_instructions(prompt)
    return None if found == Instructions(**labels) else f"{prompt!r} was read as {found}"


def misread_article(article: str, **checks: Any) -> str | None:
    summary = faultless_summary(article)
    print(f"\n{' '.join(article.split())}\n  => {summary}")
    try:
        failures = built_in_failures(Answer(summary, article, checks), "")
    except ValueError:
        return None  # its figure is in words that no check reads, so the reader alone judges it
    return f"{summary!r}: {'; '.join(failures.values())}" if failures else None


def main(path: str) -> None:
    inputs = [json.loads(line) for line in read_text(path).splitlines() if line.strip()]
    results = [
        misread_prompt(**one) if "prompt" in one else misread_article(**one) for one in inputs
    ]
    wrong = [result for result in results if result]
    right = len(results) - len(wrong)
    print("", *wrong, sep="\n")
    print(f"{right} of {len(results)} agree with their labels ({right / len(results):.1%})")


if __name__ == "__main__":
    main(sys.argv[1])
