"""The hosted model, as a drill's server plays it."""

import json
from random import Random
from typing import Any

from cilab.drills.names import MODEL_CALL, MODEL_FINDING, PLANTED_FILE, PLANTED_LINE
from cilab.drills.runner import job

_FINDING = {"file": PLANTED_FILE, "line": 1, "quote": PLANTED_LINE, "problem": MODEL_FINDING}


class _EvenLuck(Random):
    """Shows only the faults that a prompt makes likelier than not, so a drill never flakes."""

    def random(self) -> float:
        return 0.5


def answer(fault: str, has_good_key: bool, sent: Any) -> tuple[int, object]:
    """Returns the status and the body of the reply to a request for a chat completion."""
    job.note(MODEL_CALL)
    if not has_good_key:
        return 400, [{"error": {"code": 400, "message": "API key not valid."}}]
    if fault == "http-error":
        return 500, [{"error": {"code": 500, "message": "Internal error."}}]
    prompt, text = sent["messages"][0]["content"], sent["messages"][-1]["content"]
    if fault == "empty-answer":
        content = ""
    elif '"findings"' in prompt:
        content = json.dumps({"findings": [_FINDING]})
    else:
        from cilab.models.stand_in import write_summary

        content = write_summary(prompt, text, _EvenLuck())
    choice = {"finish_reason": "stop", "message": {"content": content}}
    return 200, {"model": "drill", "choices": [choice]}
