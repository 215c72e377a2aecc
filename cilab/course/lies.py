"""Composes a lying workflow from the catalogue in lies.toml."""

import re
import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from random import Random

import msgspec

PLAIN, SUBTLE = "plain", "subtle"

_SLOT = re.compile(r"<(\w+)>")


class Lie(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    hides: str  # the part of the workflow that it spoils
    tier: str
    slots: dict[str, str]  # what it puts in place of the base's honest text
    cause: str
    repair: str
    hints: tuple[str, str, str]
    base: str = ""  # the only one on which it spoils nothing else


class Kind(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """All that the lying workflows of one kind are made from."""

    parts: dict[str, str]  # with the slot that names the step of each
    bases: dict[str, str]
    honest: dict[str, str]
    names: dict[str, list[str]]
    lies: list[Lie]

    def lies_on(self, base: str) -> list[Lie]:
        return [lie for lie in self.lies if lie.base in ("", base)]


class Decoy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    names: list[str]
    body: str


class Catalogue(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    preface: str
    steps: dict[str, str]
    names: dict[str, list[str]]
    decoys: list[Decoy]
    kinds: dict[str, Kind]


class LyingWorkflow(msgspec.Struct, frozen=True):
    kind: str
    base: str
    choices: dict[str, str]  # its names and its decoy, by slot
    lies: tuple[Lie, ...]

    def text(self, repaired: Collection[Lie] = ()) -> str:
        """The workflow's file, telling each of its lies but those that are `repaired`."""
        everything, kind = catalogue(), catalogue().kinds[self.kind]
        slots = everything.steps | kind.honest | self.choices | {"kind": self.kind}
        for lie in self.lies:
            if lie not in repaired:
                slots |= lie.slots
        return _filled(everything.preface + kind.bases[self.base], slots) + "\n"

    def step_name(self, part: str) -> str:
        return self.choices[catalogue().kinds[self.kind].parts[part]]


@cache
def catalogue() -> Catalogue:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), Catalogue)


def compose(kind_name: str, chance: Random) -> LyingWorkflow:
    """A lie for each of the three parts: one plain and two subtle, so all are equally hard."""
    kind = catalogue().kinds[kind_name]
    base = chance.choice(list(kind.bases))
    tiers = chance.sample([PLAIN, SUBTLE, SUBTLE], 3)
    lies = tuple(
        chance.choice([lie for lie in kind.lies_on(base) if (lie.hides, lie.tier) == wanted])
        for wanted in zip(kind.parts, tiers, strict=True)
    )
    names = catalogue().names | kind.names
    choices = {slot: chance.choice(options) for slot, options in names.items()}
    decoy = chance.choice(catalogue().decoys)
    choices |= {"decoy_name": chance.choice(decoy.names), "decoy_body": decoy.body}
    return LyingWorkflow(kind_name, base, choices, lies)


def _filled(template: str, slots: dict[str, str]) -> str:
    """Put each slot's text in. A slot on a line of its own may hold several lines, or none."""
    lines = []
    for line in template.splitlines():
        if alone := _SLOT.fullmatch(line.strip()):
            indent = line.removesuffix(line.lstrip())
            lines += [indent + inner for inner in _filled(slots[alone[1]], slots).splitlines()]
        else:
            lines.append(_SLOT.sub(lambda slot: slots[slot[1]], line))
    return "\n".join(lines)
