"""The alerts as an Atom feed."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import APIRouter, Request, Response

from topicloom.daemon.outputs.links import page_address
from topicloom.daemon.web.stores import Stores
from topicloom.knowledge.signals.results import Alert

ENTRIES = 100
MEDIA_TYPE = "application/atom+xml"

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def feed_routes(stores: Stores, page_url: str | None) -> APIRouter:
    router = APIRouter()

    @router.get(
        "/feed.xml", response_class=Response, responses={200: {"content": {MEDIA_TYPE: {}}}}
    )
    def feed(
        request: Request, domain: str | None = None, news: bool = False, watch: str | None = None
    ) -> Response:
        """The latest alerts, as Atom; chosen as `alerts` chooses them."""
        with stores.answering(request) as store:
            alerts = store.alerts(domain=domain, news=news, watch=watch, limit=ENTRIES)
        base = (page_url or str(request.base_url)).rstrip("/")
        own = f"{base}/feed.xml?{request.url.query}".rstrip("?")
        return Response(_atom(alerts, base, own), media_type=MEDIA_TYPE)

    return router


def _atom(alerts: Sequence[Alert], base: str, own: str) -> bytes:
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = max((alert["raised"] for alert in alerts), default="1970-01-01T00:00:00Z")
    _add(feed, id=own, title="topicloom alerts", updated=updated)
    _add(SubElement(feed, "author"), name="topicloom")
    SubElement(feed, "link", rel="self", href=own)
    for alert in alerts:
        entry = SubElement(feed, "entry")
        _add(entry, id=f"urn:topicloom:alert:{alert['id']}:{alert['raised']}")
        _add(entry, title=alert["label"], summary=alert["summary"], updated=alert["raised"])
        SubElement(entry, "link", href=page_address(base, alert))
        SubElement(entry, "category", term=alert["kind"])
    written: bytes = tostring(feed, "utf-8", xml_declaration=True)
    return written


def _add(parent: Element, **texts: str) -> None:
    """Atom takes each as plain text."""
    for name, text in texts.items():
        SubElement(parent, name).text = _NOT_XML.sub("\ufffd", text)
