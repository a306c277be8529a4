"""TLS and SASL: the client's options, the tokens that it presents, and why it was refused."""

import json
import ssl
import time
from importlib.util import find_spec
from typing import Any
from urllib.parse import quote_plus, urlencode

from kafka.net.sasl.oauth import AbstractTokenProvider

from topicloom.daemon.intake.kafka.services import call, tls_context
from topicloom.daemon.settings.kafka import KafkaSettings
from topicloom.errors import TopicloomError

# Sessions are renewed at 85% of a token's life or later, and must then find a new one.
_TOKEN_REUSED_FOR = 0.5

_REMEDIES = {
    "mismatch": "the broker's certificate must hold the name by which it is reached",
    "CERTIFICATE_VERIFY_FAILED": "kafka.ca_file must hold the authority of its certificate",
    "ALERT_BAD_CERTIFICATE": "the broker wants a kafka.cert_file that it trusts",
    "ALERT_CERTIFICATE": "the broker wants a kafka.cert_file that it trusts",
    "UnsupportedSaslMechanism": "check kafka.sasl_mechanism",
    "IllegalSaslState": "check kafka.security_protocol",
    "Handshake failed": "check kafka.security_protocol",
    "InvalidReceive": "check kafka.security_protocol",
    "socket disconnected": "if the broker is up, check kafka.security_protocol and kafka.cert_file",
    "ECONNREFUSED": "no broker listens there",
    "TopicAuthorizationFailed": "this user needs the Read ACL on the topic",
}


def explain(error: BaseException) -> str:
    """The client's own words, with the remedy where one is known."""
    words = str(error).replace("KafkaConnectionError: ", "").strip() or type(error).__name__
    return words + next((f" ({say})" for sign, say in _REMEDIES.items() if sign in words), "")


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    """For kafka-python. Raises TopicloomError if a certificate or an extra is missing."""
    options: dict[str, Any] = {
        "bootstrap_servers": settings.addresses,
        "client_id": "topicloom",
        "security_protocol": settings.security_protocol,
        "sasl_mechanism": settings.sasl_mechanism,
    }
    if settings.api_version:
        options["api_version"] = tuple(map(int, settings.api_version.split(".")))
    if "SSL" in settings.security_protocol:
        options["ssl_context"] = _broker_tls(settings)
    if settings.sasl_mechanism == "AWS_MSK_IAM" and not find_spec("aws_msk_iam_sasl_signer"):
        raise TopicloomError("AWS_MSK_IAM needs an extra: install topicloom with `[msk]`")
    if settings.sasl_mechanism in ("OAUTHBEARER", "AWS_MSK_IAM"):
        options |= {"sasl_mechanism": "OAUTHBEARER", "sasl_oauth_token_provider": _Tokens(settings)}
    elif login := settings.login:
        options["sasl_plain_username"], options["sasl_plain_password"] = login
    return options


def _broker_tls(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = tls_context(settings.ca_file)
        if settings.cert_file:  # with no password at all, OpenSSL would ask on the terminal
            password = settings.key_password.get_secret_value() if settings.key_password else ""
            context.load_cert_chain(settings.cert_file, settings.key_file, password)
    except OSError as error:
        raise TopicloomError(
            f"kafka.ca_file, cert_file, key_file or key_password is wrong: {error}"
        ) from None
    return context


class _Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """Asked at each connection, and again before a session expires."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings, self._token, self._renew_at = settings, "", 0.0

    def extensions(self) -> dict[str, str]:
        return self._settings.oauth_extensions

    def token(self) -> str:
        if file := self._settings.oauth_token_file:
            return file.read_text("utf-8-sig").strip()
        if (now := time.time()) >= self._renew_at:
            issue = self._from_provider if self._settings.oauth_token_url else self._from_aws
            self._token, seconds = issue()
            self._renew_at = now + _TOKEN_REUSED_FOR * seconds
        return self._token

    def _from_provider(self) -> tuple[str, float]:
        """The client credentials grant of RFC 6749."""
        settings = self._settings
        form = {"grant_type": "client_credentials", "scope": settings.oauth_scope}
        body = urlencode({name: value for name, value in form.items() if value}).encode()
        client, secret = map(quote_plus, settings.login or ())
        status, answer = call(str(settings.oauth_token_url), (client, secret), settings, body)
        if "access_token" not in answer:
            reason = json.dumps(answer.get("error", "no token"))[:200]
            raise TopicloomError(f"kafka.oauth_token_url answered {status}: {reason}")
        return answer["access_token"], float(answer.get("expires_in", 0))

    def _from_aws(self) -> tuple[str, float]:
        from aws_msk_iam_sasl_signer.MSKAuthTokenProvider import generate_auth_token

        try:
            token, expires_ms = generate_auth_token(self._settings.msk_region)
        except Exception as error:
            raise TopicloomError(f"no usable AWS credentials were found: {error}") from None
        return token, expires_ms / 1000 - time.time()
