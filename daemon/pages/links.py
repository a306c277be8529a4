"""Where links lead, and what they keep of the address that they leave."""

from dataclasses import dataclass
from urllib.parse import urlencode

from markupsafe import Markup

from topicloom.daemon.pages.views import Given, View, views

HOME = "brief"
DATES = ("since", "until")
CARRIED = ("q", *DATES, "source", "where", "item", "stars", "by")
REPEATED = ("source", "where")


def address(view: str, /, **parameters: object) -> str:
    """Relative, and one step deep, so that it works under any proxy's prefix.

    >>> address("chain", id=4, q="", source=["AP", "PA"])
    './chain?id=4&source=AP&source=PA'
    """
    query = urlencode({k: v for k, v in parameters.items() if v not in (None, "")}, doseq=True)
    return f"./{view}?{query}" if query else f"./{'' if view == HOME else view}"


@dataclass(frozen=True)
class Place:
    """A view with its parameters, from which links start."""

    view: View
    given: Given

    def link(self, view: str, /, **parameters: object) -> str:
        """Keeps the search words and the filter, but for those that it names: `None` drops one.

        They belong to a domain, or else to a section, so only dates go further than that.
        """
        target = views()[view]
        here = self.given.get("domain") or self.view.section
        within = here == (parameters.get("domain") or target.section)
        names = CARRIED if within else [name for name in DATES if name in target.takes]
        kept = {n: self.given[n] for n in names if n in self.given and n not in parameters}
        return address(view, **parameters, **kept)

    def changed(self, **parameters: object) -> str:
        """The same view, from its first page."""
        return address(self.view.name, **{**self.given, "page": None, **parameters})

    def to(self, view: str, /, **parameters: object) -> Markup:
        return href(self.link(view, **parameters))

    def here(self, **parameters: object) -> Markup:
        return href(self.changed(**parameters))


def href(url: str) -> Markup:
    return Markup('href="{}"').format(url)
