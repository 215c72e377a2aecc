"""The rules for a scan: gitleaks' own, ours for Gemini, and any that the repo adds."""

import json
import tomllib
from pathlib import Path

import msgspec

from cilab import files
from cilab.errors import LabError

RULES_FILE = ".gitleaks.toml"
GEMINI_RULE = "gemini-api-key"


class Rule(msgspec.Struct, rename="camel"):
    """The parts of a gitleaks rule that find things. Its allowlists are left behind."""

    id: str
    regex: str = ""
    path: str = ""
    keywords: list[str] = []
    entropy: float = 0
    secret_group: int = 0


class _RulesFile(msgspec.Struct):
    rules: list[Rule] = []


_OUR_RULES = [
    Rule(GEMINI_RULE, r"\bAQ\.[A-Za-z0-9_-]{40,}", keywords=["aq."]),
    # The standard rule of this name wants a quote or a space after the key.
    Rule("gcp-api-key", r"\b(AIza[\w-]{35})(?:[^\w-]|$)", keywords=["aiza"]),
]


def extra_rules(folder: Path) -> list[Rule]:
    path = folder / RULES_FILE
    if not path.exists():
        return []
    try:
        found = msgspec.convert(tomllib.loads(files.read_text(path)), _RulesFile).rules
    except ValueError as error:
        raise LabError(f"{path} cannot be read: {error}. Correct it.") from None
    return [rule for rule in found if (rule.regex or rule.path) and rule not in _OUR_RULES]


def configurations(extra: dict[str, Rule]) -> list[str]:
    """One for the standard rules and ours, and one for any `extra` rules, by the ids given.

    In one configuration with them, a repo's rule could replace or outrank the standard ones.
    """
    standard = "[extend]\nuseDefault = true\n" + _as_toml({rule.id: rule for rule in _OUR_RULES})
    return [standard, _as_toml(extra)] if extra else [standard]


def _as_toml(rules: dict[str, Rule]) -> str:
    lines = []
    for name, rule in rules.items():
        # gitleaks never sees a real path, so a rule's `path` is tested on what it finds.
        settings = {
            "id": name,
            "regex": rule.regex or r"\A.",
            "keywords": rule.keywords,
            "entropy": rule.entropy,
            "secretGroup": rule.secret_group,
        }
        lines.append("[[rules]]")
        lines += [
            f"{key} = {json.dumps(value, ensure_ascii=False)}"
            for key, value in settings.items()
            if value
        ]
    return "\n".join(lines)
