"""Fits the starter to a lab that is one folder of a course's repo."""

import posixpath
from collections.abc import Collection

from cilab import lab

DEPENDABOT = ".github/dependabot.yml"


def relocated(starter: dict[str, str], prefix: str) -> dict[str, str]:
    """The same files, with the paths in them made right for a lab at `prefix`."""
    if not prefix:
        return starter
    return {name: _relocated(name, text, prefix) for name, text in starter.items()}


def _relocated(name: str, text: str, prefix: str) -> str:
    folder = prefix.rstrip("/")
    if name.endswith("devcontainer.json"):
        text = text.replace('"pip install', f"\"cd '{folder}' && pip install")
        return text.replace('"README.md"', f'"{prefix}README.md"')
    if name.endswith(".md"):
        up = posixpath.relpath(".", folder)
        text = text.replace("`.github/", f"`{up}/.github/").replace(" .github/", f" {up}/.github/")
    if name.endswith((".yml", ".md")):
        settings = "\n# The lab is one folder of this repo, so each of its workflows needs this."
        settings += f'\ndefaults:\n  run:\n    working-directory: "{folder}"\n'
        text = text.replace("\njobs:\n", f"{settings}\njobs:\n")
        text = text.replace(
            "[summarise.py, evals/**]", f'["{prefix}summarise.py", "{prefix}evals/**"]'
        )
        text = text.replace("directory: /\n", f'directory: "/{folder}"\n')
        # A group is shared by the whole repo, so the course's own runs could be cancelled.
        text = text.replace("\n  group: ", "\n  group: cilab-")
    return text


def beside(starter: dict[str, str], taken: Collection[str]) -> dict[str, str]:
    """The same files, making way for those in `taken` that the course has under .github/."""
    placed = dict(starter)
    if DEPENDABOT in taken:
        placed.pop(DEPENDABOT, None)  # the course's own settings stand
    for name in starter:
        if name.startswith(f"{lab.WORKFLOWS}/") and name in taken:
            placed[lab.second_name(name)] = placed.pop(name)
            for page in [page for page in placed if page.endswith(".md")]:
                placed[page] = placed[page].replace(name, lab.second_name(name))
    return placed
