"""Draws a page that has a script of its own, besides the one that sorts tables."""

import base64
import hashlib
from functools import cache
from importlib import resources

from cilab.pages import render


def render_with_script(template: str, script_name: str, **values: object) -> str:
    script, script_hash = _script(script_name)
    return render(template, script=script, script_hash=script_hash, **values)


@cache
def _script(name: str) -> tuple[str, str]:
    """The two scripts as one, and the hash by which the page lets it, and nothing else, run."""
    folder = resources.files("cilab") / "templates"
    script = "\n".join((folder / one).read_text(encoding="utf-8") for one in ("tables.js", name))
    return script, base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
