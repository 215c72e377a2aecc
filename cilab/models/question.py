"""One request to a hosted model, before a back end gives it a wire format."""

import json

import msgspec


class Question(msgspec.Struct):
    prompt: str
    text: str
    schema: dict[str, object] | None = None  # for the server to enforce
    json_only: bool = False


def ways_to_ask(prompt: str, text: str, schema: dict[str, object]) -> list[Question]:
    """Ways to ask for JSON of a shape, from the surest to the one that every server takes."""
    spelled_out = f"{prompt}\nYour reply must be JSON that fits this schema: {json.dumps(schema)}"
    return [
        Question(prompt, text, schema, json_only=True),
        Question(spelled_out, text, json_only=True),
        Question(spelled_out, text),
    ]
