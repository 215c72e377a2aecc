"""Draws the pages in templates/. Everything put into them is escaped."""

from functools import cache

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
    return environment


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values, signature=HTML_SIGNATURE)
