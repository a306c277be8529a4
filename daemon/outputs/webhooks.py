"""Alerts as POSTs, signed by the Standard Webhooks scheme, and in a form that Slack shows."""

import base64
import hmac
import html
import json
import logging
import math
import ssl
import time
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.request import (
    HTTPDefaultErrorHandler,
    HTTPErrorProcessor,
    HTTPHandler,
    HTTPSHandler,
    OpenerDirector,
    ProxyHandler,
    Request,
)

from topicloom.daemon.outputs.links import page_address
from topicloom.daemon.outputs.sender import Sender, UndeliveredError
from topicloom.daemon.render.output import for_terminal
from topicloom.daemon.settings.alerts import AlertSettings
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.outputs import contents, outbox
from topicloom.knowledge.outputs.outbox import Destination, Waiting
from topicloom.knowledge.signals.stored import FORGOTTEN

log = logging.getLogger(__name__)

ANSWER_SECONDS = 15
DAY = 86400
_AT_ONCE = 1000  # rows that are looked at for their age
_OF_THE_MESSAGE = (400, 413, 422)  # answers that another alert might not get


class WebhookSender(Sender):
    longest_pause = 600

    def __init__(
        self, destination: Destination, address: str, key: bytes, settings: AlertSettings
    ) -> None:
        super().__init__(destination)
        self._address, self._key, self._settings = address, key, settings
        self._opener = OpenerDirector()  # with no handler for redirections
        handlers = ProxyHandler, HTTPHandler, HTTPSHandler, HTTPErrorProcessor
        for handler in (*handlers, HTTPDefaultErrorHandler):
            self._opener.add_handler(handler())

    def send_next(self, db: Database) -> bool:
        if not (rows := self._unexpired(db)):
            return False
        row = rows[0]
        with db.snapshot():
            alert = contents.read(db, [row.thing])[row.thing]
        if wanted := bool(alert and not alert["dismissed"] and alert["label"] != FORGOTTEN):
            try:
                self._post(self._body(row, alert or {}))
            except HTTPError as refusal:
                refusal.close()
                if refusal.code in _OF_THE_MESSAGE:
                    outbox.put_back(db, row.id)
                raise _refused(refusal) from None
        with db.transaction():
            outbox.settle(db, self.destination.id, [row.id], sent=wanted)
        return True

    def _unexpired(self, db: Database) -> list[Waiting]:
        """A receiver that comes back after weeks gets no flood."""
        oldest = time.time() - DAY * self._settings.max_age_days
        rows = outbox.waiting(db, self.destination.id, _AT_ONCE, math.inf)
        if expired := [row.id for row in rows if row.queued_at < oldest]:
            with db.transaction():
                outbox.settle(db, self.destination.id, expired, dropped=len(expired))
            told = "%s never got %d alerts, which waited longer than alerts.max_age_days"
            log.warning(told, self.destination.name, len(expired))
        return [row for row in rows if row.queued_at >= oldest]

    def _body(self, row: Waiting, alert: Row) -> Row:
        lines = [alert["summary"], alert["label"]]
        if base := self._settings.page_url:
            lines.append(page_address(base, alert))
        # Slack's own marks, such as <!channel> and <address|words>, all begin with a bracket.
        text = html.escape("\n".join(for_terminal(" ".join(x.split())) for x in lines), quote=False)
        plain = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
        return self.message(row, alert) | {"text": text} | plain

    def _post(self, message: Row) -> None:
        body, now = json.dumps(message).encode(), int(time.time())
        signed = hmac.digest(self._key, f"{message['id']}.{now}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "topicloom",
            "webhook-id": message["id"],
            "webhook-timestamp": str(now),
            "webhook-signature": f"v1,{base64.b64encode(signed).decode()}",
        }
        try:
            self._opener.open(Request(self._address, body, headers), timeout=ANSWER_SECONDS).close()
        except HTTPError:
            raise
        except (OSError, HTTPException, ValueError) as error:
            raise UndeliveredError(_without_address(error)) from None


def _refused(refusal: HTTPError) -> UndeliveredError:
    """In our own words, since an answer may repeat the address."""
    phrase = {status.value: f" {status.phrase}" for status in HTTPStatus}.get(refusal.code, "")
    moved = ", and a redirection is never followed" * (300 <= refusal.code < 400)
    asked = refusal.headers.get("Retry-After", "").strip()
    seconds = min(float(asked), WebhookSender.longest_pause) if asked.isdecimal() else 0
    return UndeliveredError(f"it answered {refusal.code}{phrase}{moved}", seconds)


def _without_address(error: Exception) -> str:
    cause = error.reason if isinstance(error, URLError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return "its certificate is not trusted, or is for another name; see SSL_CERT_FILE"
    if isinstance(cause, TimeoutError):
        return f"it gave no answer within {ANSWER_SECONDS} s"
    return getattr(cause, "strerror", None) or type(cause).__name__
