"""The HTML templates, with autoescaping."""

import jinja2

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, ""),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["zip"] = zip


def render_template(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(f"{template}.jinja").render(values) + "\n"
