"""The HTTP interface."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, SecretStr

from topicloom.daemon.settings.section import SettingsSection, Words

# One that was read from a file may end in a newline, which no header could carry.
Token = Annotated[SecretStr, BeforeValidator(lambda t: t.strip() if isinstance(t, str) else t)]


class HttpSettings(SettingsSection):
    host: str = Field("127.0.0.1", min_length=1, description="The address to listen on")
    port: int = Field(8470, ge=0, le=65535, description="The port; 0 takes any free one")
    token: Token | None = Field(
        None,
        min_length=1,
        description="The bearer token; with none, one is made and kept in `STORE.token`",
    )
    allowed_hosts: Words = Field(
        (), description="Other names that clients or a proxy use; with any, reads need the token"
    )
    metrics_token_file: Path | None = Field(
        None, description="A file for a token that opens `/metrics` alone; it is made if missing"
    )
    queries_at_once: int = Field(
        2, ge=1, le=16, description="Queries that compute at one time; others wait their turn"
    )
    query_seconds: float = Field(120, gt=0, description="Any query is stopped after this long")
    query_megabytes: int = Field(2048, ge=1, description="One that computes, also at this memory")
