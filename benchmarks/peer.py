"""The same eval in pydantic-evals, in its fastest form.

It is async and serial, with one evaluator, no table and nothing stored. Its five checks are plain
substring tests, so it does less work on each output than cilab does.
"""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator

PROMPT = "Summarise this article for a busy reader."
LIVE = "--live" in sys.argv
if LIVE:
    import httpx

    client = httpx.AsyncClient(base_url=os.environ["LLM_BASE_URL"])


@dataclass
class FiveChecks(Evaluator):  # type: ignore[misc]
    def evaluate(self, context: Any) -> bool:
        output, case = context.output, context.metadata
        return (
            bool(output)
            and PROMPT not in output
            and case["figure"] in output
            and "rose" in output
            and len(output.split()) <= case["max_words"]
        )


async def target(text: str) -> str:
    if not LIVE:
        return text
    reply = await client.post(
        "/chat/completions", json={"messages": [{"role": "user", "content": text}]}
    )
    return str(reply.json()["choices"][0]["message"]["content"])


cases = [
    Case(name=one["id"], inputs=one["input"], metadata=one)
    for one in json.loads(Path("cases.json").read_text())
]
dataset = Dataset(name="benchmark", cases=cases, evaluators=[FiveChecks()])
report = dataset.evaluate_sync(target, max_concurrency=16 if LIVE else 1, progress=False)
passed = sum(all(check.value for check in case.assertions.values()) for case in report.cases)
print(f"Pass rate: {passed}/{len(cases)}")
