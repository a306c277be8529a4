"""The HTTP interface."""

from pydantic import Field, SecretStr

from topicloom.daemon.settings.section import SettingsSection, Words


class HttpSettings(SettingsSection):
    host: str = Field("127.0.0.1", min_length=1, description="The address to listen on")
    port: int = Field(8470, ge=0, le=65535, description="The port; 0 takes any free one")
    token: SecretStr | None = Field(
        None,
        min_length=1,
        description="The bearer token; with none, one is made and kept in `STORE.token`",
    )
    allowed_hosts: Words = Field(
        (), description="Other names that clients or a proxy use; with any, reads need the token"
    )
