"""Separates a model's answer from the reasoning that some servers leave in it."""

import re

_WORD = r"(?:seed:)?(?:think|thinking|thought|reasoning)"
_OPENS = rf"(?:<{_WORD}>|\[think\]|◁think▷|<\|begin_of_thought\|>)"
_CLOSES = rf"(?:</{_WORD}>|\[/think\]|◁/think▷|<\|end_of_thought\|>)"
# Reasoning that is never closed runs to the end, and leaves no answer.
_BLOCK = rf"{_OPENS}.*?(?:{_CLOSES}\s*|\Z)"
_FLAGS = re.IGNORECASE | re.DOTALL


def without_reasoning(reply: str, question: str) -> str:
    """The reply's answer alone, so that a figure which the model only thought of cannot pass."""
    if re.search(f"{_OPENS}|{_CLOSES}", question, _FLAGS):
        # The answer may quote these tags, so only those at its very start mean reasoning.
        return re.sub(rf"\A\s*{_BLOCK}", "", reply, flags=_FLAGS)
    answer = re.sub(_BLOCK, "", reply, flags=_FLAGS)
    # Some servers put the opening tag in the prompt, so the reply has only the closing one.
    answer = re.split(_CLOSES, answer, flags=_FLAGS)[-1]
    return reply if answer == reply else answer.strip()
