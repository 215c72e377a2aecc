"""Draws the pages in templates/. Everything put into them is escaped."""

import base64
import hashlib
from functools import cache
from importlib import resources

import jinja2

from cilab.escaping import percent, plural
from cilab.report_files import HTML_SIGNATURE


@cache
def _script(*others: str) -> tuple[str, str]:
    """The script that sorts tables, joined to any others, and its hash.

    A page lets only the script with this hash run, so no text in it could ever become one.
    """
    folder = resources.files("cilab") / "templates"
    names = ("tables.js", *others)
    script = "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
    return script, base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cilab"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, plural=plural)
    script, script_hash = _script()
    environment.globals.update(signature=HTML_SIGNATURE, script=script, script_hash=script_hash)
    return environment


def render(template: str, **values: object) -> str:
    """One page that needs no other file and no network."""
    return _templates().get_template(template).render(values)


def render_with_script(template: str, script_name: str, **values: object) -> str:
    """A page that has a script of its own, besides the one that sorts tables."""
    script, script_hash = _script(script_name)
    return render(template, script=script, script_hash=script_hash, **values)
