"""The HTTP interface."""

from pydantic import Field, SecretStr

from topicloom.daemon.settings.section import Section


class HttpSettings(Section):
    host: str = Field("127.0.0.1", description="The address to listen on")
    port: int = Field(8470, ge=0, le=65535, description="The port; 0 takes any free one")
    token: SecretStr | None = Field(None, description="The bearer token for writes")
