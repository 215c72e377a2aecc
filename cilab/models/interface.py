"""What every model offers."""

from typing import Protocol

import msgspec

STAND_IN = "stand-in"


class Reply(msgspec.Struct):
    text: str
    model: str
    tokens_in: int = 0
    tokens_out: int = 0


class Model(Protocol):
    def ask(self, prompt: str, text: str, schema: dict[str, object] | None = None) -> Reply:
        """A whole, non-empty answer, or a LabError. `schema` asks for JSON of that shape."""
