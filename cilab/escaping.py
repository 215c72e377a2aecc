"""Keeps other people's words as plain text, wherever they are shown."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

ZERO_WIDTH_SPACE = "\u200b"
SECRET_VARIABLES = ("LLM_API_KEY", "GITHUB_TOKEN", "GH_TOKEN")

# Compiled on first use: most runs print nothing that needs them.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    values = [environment.get(variable, "").strip() for variable in SECRET_VARIABLES]
    # A shorter one is a placeholder, and would match ordinary words.
    return [value for value in values if len(value) >= 8]


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[masked]")
    return text


def without_secrets(text: str) -> str:
    return masked(text, secrets_in(os.environ))


def printable(text: str) -> str:
    """Safe for a terminal, an Actions log and XML: no escape codes, no workflow commands."""
    if not text.isprintable():
        text = re.sub(_UNPRINTABLE, "\ufffd", text)
    if "::" in text:
        text = re.sub(r"(?m)^([^\S\n]*:)(?=:)", rf"\1{ZERO_WIDTH_SPACE}", text)
    return text.replace("##[", f"##{ZERO_WIDTH_SPACE}[")


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(without_secrets(text)[: limit * 4].split())
    return printable(line if len(line) <= limit else line[: limit - 1] + "…")


def markdown_text(text: str, limit: int = 2000) -> str:
    """One line that GitHub shows as written: no markup, link, image or mention."""
    line = re.sub(r"[\\`*_\[\]|~$!]", r"\\\g<0>", one_line(text, limit))
    line = re.sub(r"(?i)[@#]|:(?=[/:\w])|www(?=\.)|\bgh(?=-\d)", rf"\g<0>{ZERO_WIDTH_SPACE}", line)
    line = re.sub(r"^(\d*)([-+.)=])(?!\d)", r"\1\\\2", line)
    return line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown_code(text: str, limit: int = 300) -> str:
    line = one_line(text, limit)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def spreadsheet_cell(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def percent(rate: float) -> str:
    """One decimal, but never rounded to a perfect or an empty score."""
    return f"{min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate:.1%}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [list(header), ["---"] * len(header)]
    lines += [[markdown_text(cell, 300) for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
