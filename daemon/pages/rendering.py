"""Templates, as the served page and as a report."""

import operator
from datetime import UTC, datetime
from functools import cache
from itertools import count
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from topicloom.daemon.pages import assets, phrasing
from topicloom.daemon.pages.links import Place, address, href
from topicloom.daemon.pages.views import SECTIONS
from topicloom.knowledge.database import Row


def render_page(template: str, place: Place, shown: Row) -> str:
    frame = {
        "served": True,
        "sections": SECTIONS,
        "section": place.view.section,
        "view": place.view.name,
        "takes": place.view.takes,
        "given": place.given,
        "link": place.link,
        "changed": place.changed,
        "to": place.to,
        "here": place.here,
    }
    return _render(template, shown | frame)


def render_report(template: str, shown: Row) -> str:
    """Chains that have a part of the file lead to it, and other links become plain text."""
    parts = {chain["id"] for chain, _ in shown.get("details", ())}

    def to(view: str = "", /, **parameters: object) -> Markup:
        has_part = view == "chain" and parameters["id"] in parts
        return href(f"#chain-{parameters['id']}") if has_part else Markup()

    frame = {
        "served": False,
        "made": datetime.now(UTC).date().isoformat(),
        "link": lambda view, /, **parameters: "",
        "to": to,
        "here": to,
    }
    return _render(template, {"given": {}} | shown | frame)


def _render(template: str, shown: Row) -> str:
    numbers = count(1)
    drawn = _environment().get_template(f"{template}.html")
    text = drawn.render(shown, new_id=lambda: f"part-{next(numbers)}")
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
    environment.tests |= {"ending": str.endswith, "holding": operator.contains}
    environment.globals |= {
        "address": address,
        "answered": lambda key: {"answered": key},  # changes.js fills in the command's answer
        "asset": assets.find,
        "field_names": phrasing.FIELD_NAMES,
        "static": lambda name: f"static/{name}?{quote(assets.find(name).digest[-12:], safe='')}",
    }
    return environment
