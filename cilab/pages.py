"""Draws the pages in templates/. Everything put into them is escaped."""

import base64
import hashlib
from functools import cache
from importlib import resources

import jinja2

from cilab.escaping import percent, plural
from cilab.report_files import HTML_SIGNATURE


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
    # A page lets only the script with this hash run, so no text in it could ever become one.
    script = resources.files("cilab").joinpath("templates/tables.js").read_text(encoding="utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(signature=HTML_SIGNATURE, script=script, script_hash=script_hash)
    return environment


def render(template: str, **values: object) -> str:
    """One page that needs no other file and no network."""
    return _templates().get_template(template).render(values)
