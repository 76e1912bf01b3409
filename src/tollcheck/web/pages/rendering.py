"""Renders HTML, Atom and SVG. Every value is escaped, and its invisible characters are spelled out."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import Response

from tollcheck.listing.severity import Severity
from tollcheck.messages.escaping import visible
from tollcheck.result import Decision
from tollcheck.scoring.verdict import SCOPES
from tollcheck.web.pages.charts import percent_of, split_bar
from tollcheck.web.pages.display import FILTERS, TESTS
from tollcheck.web.site import Site

_ANYONE_CAN_LIST = "Anyone can list anyone's address, so a shared wallet does not show that two sellers are connected."
_MEDIA_TYPES = {"html": "text/html", "atom": "application/atom+xml; charset=utf-8", "svg": "image/svg+xml"}


def render(
    site: Site, template: str, /, *, status: int = 200, headers: Mapping[str, str] | None = None, **values: Any
) -> Response:
    text = _TEMPLATES.get_template(template).render(values, site=site)
    return Response(text, status, headers, _MEDIA_TYPES[template.rpartition(".")[2]])


def _spelled_out(value: object) -> object:
    """This also covers all that XML and UTF-8 cannot hold, such as NUL and lone surrogates."""
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_TEMPLATES = Environment(
    loader=PackageLoader("tollcheck.web"),
    autoescape=True,
    finalize=_spelled_out,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(FILTERS, percent_of=percent_of, split_bar=split_bar)
_TEMPLATES.tests.update(TESTS)
_TEMPLATES.globals.update(Decision=Decision, Severity=Severity, SCOPES=SCOPES, ANYONE_CAN_LIST=_ANYONE_CAN_LIST)
