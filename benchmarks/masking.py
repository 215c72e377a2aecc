"""How much masking hides, and how much ordinary code it alters.

    python -m benchmarks.masking INPUTS.jsonl [--show]

Each line has `file` (a name), `text` (one or more lines of it) and `secret` (the part of the text
that must be hidden; null or absent for ordinary code).
"""

import argparse
from pathlib import Path

import msgspec

from cilab.review import parse_diff

LONGEST_SAFE_PIECE = 5


class Input(msgspec.Struct):
    file: str
    text: str
    secret: str | None = None


def as_sent(one: Input) -> list[str]:
    """The text's lines as the model would get them, from a diff that adds the file."""
    lines = one.text.split("\n")
    added = "".join(f"+{line}\n" for line in lines)
    diff = f"--- /dev/null\n+++ b/{one.file}\n@@ -0,0 +1,{len(lines)} @@\n{added}"
    files = parse_diff(diff.encode(), one.file).files
    return [line.text for file in files for line in file.hunks[0]]


def is_hidden(secret: str, text: str, sent: str) -> bool:
    """No piece of the secret is left, apart from any that the rest of the text also has."""
    rest, size = text.replace(secret, "\n"), min(len(secret), LONGEST_SAFE_PIECE + 1)
    pieces = {secret[at : at + size] for at in range(len(secret) - size + 1)}
    return all(sent.count(piece) <= (rest + "[masked]").count(piece) for piece in pieces)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", type=Path)
    parser.add_argument("--show", action="store_true", help="print each mistake")
    options = parser.parse_args()
    inputs = msgspec.json.Decoder(Input).decode_lines(options.inputs.read_bytes())
    secrets = ordinary = 0
    missed, altered = [], []
    for one in inputs:
        sent = as_sent(one)
        if one.secret:
            secrets += 1
            if not is_hidden(one.secret, one.text, "\n".join(sent)):
                missed.append(f"missed   {one.file}: {sent}")
        elif sent:
            lines = [line.removesuffix("\r") for line in one.text.split("\n")]
            ordinary += sum(1 for line in lines if line.strip())
            pairs = zip(lines, sent, strict=True)
            altered += [f"altered  {one.file}: {old} -> {new}" for old, new in pairs if old != new]
    if options.show:
        print(*missed, *altered, sep="\n")
    if secrets:
        print(f"Hidden: {secrets - len(missed)} of {secrets} ({1 - len(missed) / secrets:.1%})")
    if ordinary:
        print(f"Altered: {len(altered)} of {ordinary} lines ({len(altered) / ordinary:.2%})")


if __name__ == "__main__":
    main()
