"""Who may ask what."""

import base64
import hmac
import ipaddress
import secrets
import socket
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from topicloom.daemon.secret_files import kept_secret
from topicloom.daemon.settings.http import HttpSettings

PROBES = ("/healthz", "/readyz")  # orchestrators send no token, so these tell strangers no details
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


@dataclass(frozen=True)
class Access:
    token: str = field(repr=False)
    open_reads: bool  # only this machine can connect, and no proxy stands in front
    names: frozenset[str]  # that may stand in Host
    proxies: frozenset[str]  # that may stand in Origin although a proxy rewrote Host
    metrics_token: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, store: Path, http: HttpSettings) -> "Access":
        token = (
            http.token.get_secret_value()
            if http.token
            else _stored_token(Path(f"{store}.token"), 0o600, "HTTP")
        )
        # A scraper runs as another user, so it is the folder that decides who may read this one.
        file = http.metrics_token_file
        scraper = _stored_token(file, 0o644, "metrics") if file else None
        address = _address(http.host)
        loopback = address.is_loopback if address else http.host == "localhost"
        proxies = frozenset(_host(f"//{name}") or name.lower() for name in http.allowed_hosts)
        own = "localhost", http.host if loopback else socket.gethostname(), http.host
        return cls(
            token, loopback and not proxies, proxies.union(map(str.lower, own)), proxies, scraper
        )

    def may_write(self, headers: Headers) -> bool:
        """Only as a bearer: a browser adds Basic credentials by itself, for any site that asks."""
        return _bears(headers, self.token)

    def may_scrape(self, headers: Headers) -> bool:
        return bool(self.metrics_token and _bears(headers, self.metrics_token))

    def may_read(self, headers: Headers) -> bool:
        if self.open_reads or self.may_write(headers):
            return True
        scheme, _, given = headers.get("authorization", "").partition(" ")
        try:
            password = base64.b64decode(given).partition(b":")[2]
        except ValueError:
            return False
        return scheme.lower() == "basic" and _is_token(password, self.token)

    def knows(self, url: str) -> bool:
        """A name that someone else controls could be pointed here; an address cannot."""
        host = _host(url)
        return host in self.names or _address(host) is not None


class Guard:
    """Refuses a request before its body is read."""

    def __init__(self, app: ASGIApp, access: Access, reads_by_post: frozenset[str]) -> None:
        self.app, self.access, self.reads_by_post = app, access, reads_by_post

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers, path = Headers(scope=scope), scope["path"]
        host = headers.get("host", "")
        if path in PROBES:
            return None
        if not self.access.knows(f"//{host}"):
            return _refuse(421, "this host name is not in http.allowed_hosts")
        if self._from_another_site(headers, host, path):
            return _refuse(403, "requests from other sites' pages are refused")
        if scope["method"] not in ("GET", "HEAD") and path not in self.reads_by_post:
            if not self.access.may_write(headers):
                return _refuse(401, "a write needs `Authorization: Bearer TOKEN`", "Bearer")
        elif not (
            self.access.may_read(headers)
            or (path == "/metrics" and self.access.may_scrape(headers))
        ):
            message = "give the token: as a bearer, or in a browser as the password"
            return _refuse(401, message, 'Basic realm="topicloom", charset="UTF-8"')
        return None

    def _from_another_site(self, headers: Headers, host: str, path: str) -> bool:
        if origin := headers.get("origin"):
            proxied = _host(origin) in self.access.proxies
            return origin.partition("://")[2].lower() != host.lower() and not proxied
        followed_link = headers.get("sec-fetch-mode") == "navigate" and not path.startswith("/api/")
        return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_link


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and _is_token(given.encode("latin-1"), token)


def _is_token(given: bytes, token: str) -> bool:
    return hmac.compare_digest(given.strip(), token.encode())


def _refuse(status: int, reason: str, challenge: str | None = None) -> Response:
    return JSONResponse(
        {"error": reason}, status, {"WWW-Authenticate": challenge} if challenge else None
    )


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _stored_token(path: Path, mode: int, purpose: str) -> str:
    return kept_secret(path, mode, f"the token for {purpose}", secrets.token_urlsafe(32))
