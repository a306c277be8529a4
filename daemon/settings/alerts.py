"""When alerts are raised, and where they are sent."""

import base64
import re
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr
from pydantic_settings import NoDecode

from topicloom.daemon.settings.kafka import Address
from topicloom.daemon.settings.section import SettingsSection

SECRET_PREFIX = "whsec_"
SHORTEST_KEY = 24  # bytes, as the Standard Webhooks scheme asks

_BETWEEN = re.compile(r"[\s,]*\s[\s,]*|,(?=https?://)|,$")  # an address may hold a comma itself


def signing_key(secret: str) -> bytes:
    with suppress(ValueError):
        encoded = secret.strip().removeprefix(SECRET_PREFIX).rstrip("=")
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        if len(key) >= SHORTEST_KEY:
            return key
    raise ValueError(
        f"expected {SECRET_PREFIX} and at least {SHORTEST_KEY} random bytes in base64, as "
        "`openssl rand -base64 32` gives"
    )


def _split(value: object) -> object:
    return tuple(filter(None, _BETWEEN.split(value))) if isinstance(value, str) else value


def _check_webhook(secret: SecretStr) -> SecretStr:
    address = secret.get_secret_value()
    with suppress(ValueError):  # whose words may quote it
        parts = urlsplit(address)
        named = parts.hostname and parts.port != 0 and "@" not in parts.netloc
        if named and parts.scheme in ("http", "https") and re.fullmatch("[!-~]+", address):
            return secret
    raise ValueError("expected an address such as https://host/path, with no space or user in it")


def _check_secret(secret: SecretStr) -> SecretStr:
    signing_key(secret.get_secret_value())
    return secret


Webhook = Annotated[SecretStr, AfterValidator(_check_webhook)]


class AlertSettings(SettingsSection):
    webhooks: Annotated[tuple[Webhook, ...], NoDecode, BeforeValidator(_split)] = Field(
        (), description="Addresses to which each alert is posted; they count as secrets"
    )
    signing_secret: Annotated[SecretStr, AfterValidator(_check_secret)] | None = Field(
        None, description="Signs those posts; with none, one is kept in `STORE.webhook-secret`"
    )
    page_url: Address | None = Field(
        None, description="The address at which people open the page, for links in alerts"
    )
    max_age_days: int = Field(
        7, ge=1, le=36_500, description="Older records are history, of which no alert is sent"
    )
    matches_an_hour: int = Field(
        50, ge=1, description="A watch's alerts in an hour; further matches share one alert"
    )
