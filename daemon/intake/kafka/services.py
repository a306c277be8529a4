"""Requests to the HTTP services beside a cluster: its schema registry and its token provider."""

import base64
import json
import ssl
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from topicloom.daemon.intake.entries import MAX_RECORD_BYTES
from topicloom.daemon.settings.kafka import KafkaSettings
from topicloom.errors import TopicloomError

ANSWER_SECONDS = 5.0


class UnavailableError(TopicloomError):
    """A broker or a service gave no usable answer. Intake waits, since no message is at fault."""


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=ca_file)
    if ca_file:
        # Python 3.13 refuses an authority that states no key usage, as `openssl req -x509` makes
        # them. Kafka's own clients accept it, and the user has named this one.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def call(
    url: str, login: tuple[str, str] | None, settings: KafkaSettings, body: bytes | None = None
) -> tuple[int, dict[str, Any]]:
    """The status and the JSON object of the answer to a GET, or with a body to a POST."""
    request = Request(url, body)
    if login:  # never passed on to where a redirection points
        encoded = base64.b64encode(":".join(login).encode()).decode()
        request.add_unredirected_header("Authorization", f"Basic {encoded}")
    try:
        context = tls_context(settings.services_ca_file) if url.startswith("https") else None
        try:
            response = urlopen(request, timeout=ANSWER_SECONDS, context=context)
        except HTTPError as refusal:
            response = refusal
        with response:
            status, text = response.status, response.read(MAX_RECORD_BYTES)
    except (OSError, HTTPException) as error:
        raise UnavailableError(f"{url} gave no answer: {getattr(error, 'reason', error)}") from None
    try:
        return status, dict(json.loads(text))
    except (ValueError, TypeError):
        raise UnavailableError(f"{url} answered {status}, and not with a JSON object") from None
