"""From the settings to a sender for each destination."""

import base64
import hashlib
import logging
import secrets
from pathlib import Path

from topicloom.daemon.outputs.results import ResultsSender
from topicloom.daemon.outputs.sender import Sender
from topicloom.daemon.outputs.webhooks import WebhookSender
from topicloom.daemon.secret_files import kept_secret
from topicloom.daemon.settings import Settings
from topicloom.daemon.settings.alerts import SECRET_PREFIX, signing_key
from topicloom.errors import TopicloomError
from topicloom.knowledge.database import Database
from topicloom.knowledge.outputs import outbox

log = logging.getLogger(__name__)


def adopt_destinations(db: Database, store: Path, settings: Settings) -> list[Sender]:
    """From now on the store queues messages for these, whichever process changes it."""
    addresses = {
        hashlib.sha256(address.encode()).hexdigest(): address
        for address in (secret.get_secret_value() for secret in settings.alerts.webhooks)
    }
    key = _signing_key(store, settings) if addresses else b""
    names = {identity: f"webhook {number}" for number, identity in enumerate(addresses, 1)}
    if topic := settings.kafka.results_topic:
        names[outbox.KAFKA] = f"topic {topic}"
    with db.transaction():
        destinations, abandoned = outbox.adopt(db, names)
    for name, n in abandoned.items():
        log.warning(
            "what was %s is no longer in the settings; its %d messages are dropped", name, n
        )
    return [
        ResultsSender(destination, settings.kafka)
        if identity == outbox.KAFKA
        else WebhookSender(destination, addresses[identity], key, settings.alerts)
        for identity, destination in destinations.items()
    ]


def _signing_key(store: Path, settings: Settings) -> bytes:
    if given := settings.alerts.signing_secret:
        return signing_key(given.get_secret_value())
    file = Path(f"{store}.webhook-secret")
    new = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    try:
        return signing_key(kept_secret(file, 0o600, "the secret that signs webhooks", new))
    except ValueError as error:
        raise TopicloomError(f"{file}: {error}") from None
