"""Templates, and where their links lead: on the served page, and in a report."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cache
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from topicloom.daemon.pages import assets, phrasing
from topicloom.knowledge.database import Row

HOME = "stories"


def address(view: str, /, **parameters: object) -> str:
    query = urlencode({k: v for k, v in parameters.items() if v not in (None, "")}, doseq=True)
    return f"./{'' if view == HOME else view}{'?' if query else ''}{query}"


def render_page(
    template: str, view: Callable[..., Row], given: Mapping[str, str], shown: Row
) -> str:
    def to(view: str, /, **parameters: object) -> Markup:
        return Markup('href="{}"').format(address(view, **parameters))

    def here(**changed: object) -> Markup:
        return to(view.__name__, **{**given, "page": None, **changed})

    place = {"section": view.__module__.rpartition(".")[2], "view": view.__name__, "given": given}
    return _render(template, shown | place | {"served": True, "to": to, "here": here})


def render_report(template: str, shown: Row) -> str:
    """Chains lead to their part of the file, and other links become plain text."""

    def to(view: str, /, **parameters: object) -> Markup:
        if view != "chain":
            return Markup()
        return Markup('href="#chain-{}"').format(parameters["id"])

    made = datetime.now(UTC).date().isoformat()
    return _render(template, shown | {"served": False, "to": to, "made": made})


def _render(template: str, shown: Row) -> str:
    text = _environment().get_template(f"{template}.html").render(shown)
    return text.encode(errors="replace").decode()  # JSON in the store may hold half a character


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= phrasing.FILTERS
    environment.globals |= {
        "address": address,
        "asset": assets.find,
        "static": lambda name: f"static/{name}?{quote(assets.find(name).digest[-12:], safe='')}",
    }
    return environment
