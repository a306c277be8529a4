"""Where records come from, and where results go."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    field_validator,
    model_validator,
)

from topicloom.daemon.fields import check_fields, parse_scale
from topicloom.daemon.settings.section import SettingsSection

_SERVER = re.compile(r"([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?")
_TOPIC = re.compile(r"[A-Za-z0-9._-]{1,249}")
_MSK_HOST = re.compile(r"\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com")

Mechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"]
# In TOML also a list.
Names = Annotated[
    str, BeforeValidator(lambda names: ",".join(map(str, names)) if type(names) is list else names)
]


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _check_address(url: str) -> str:
    """It is shown in `status` and in logs, so it may hold no password."""
    parts = urlsplit(url)
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or "@" in parts.netloc
        or "," in parts.netloc
    ):
        raise ValueError("expected one address such as https://host:8081, with no user or password")
    return url


Address = Annotated[str, AfterValidator(_check_address)]


def _revealed(user: SecretStr | None, password: SecretStr | None) -> tuple[str, str] | None:
    return (user.get_secret_value(), password.get_secret_value()) if user and password else None


class KafkaSettings(SettingsSection):
    servers: Names = Field("", description="`host:port[,host:port]`; with none, Kafka is not read")
    news_topic: Names = Field("news", description="The topics of articles, separated by commas")
    reviews_topic: Names = Field("reviews", description="The topics of reviews")
    objects_topic: Names = Field("", description="The topics of objects")
    results_topic: str = Field(
        "", description="The topic to which events, chains, mentions, fits and alerts are sent"
    )
    fields: dict[str, dict[str, str]] = Field(
        {}, description="Per topic, the key of a message that gives each field; dots reach inside"
    )
    domains: dict[str, str] = Field({}, description="Per topic, the domain of all its records")
    date_orders: dict[str, Literal["dmy", "mdy"]] = Field(
        {}, description="Per topic, how to read a date such as 03/04/2025"
    )
    rating_scales: dict[str, str] = Field({}, description="Per topic, a scale such as `1-10`")
    shared_ids: Names = Field(
        "", description="Topics in which the same id means the same record, separated by commas"
    )
    start: Literal["earliest", "latest"] = Field(
        "earliest", description="Where a store starts in a topic that it has not looked for before"
    )
    key_is_id: bool = Field(
        False, description="A message's key is the record's id, and a tombstone deletes the record"
    )
    group: str = Field(
        "topicloom", description="Offsets are also committed to this group, for lag monitors"
    )
    check_seconds: float = Field(
        5, gt=0, le=60, description="How often to look for new topics, partitions and end offsets"
    )
    api_version: str | None = Field(
        None, pattern=r"^\d+(\.\d+){1,2}$", description="Such as `2.3`; default: ask the broker"
    )
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = Field(
        "PLAINTEXT", description="`PLAINTEXT`, `SSL`, `SASL_PLAINTEXT` or `SASL_SSL`"
    )
    sasl_mechanism: Mechanism = Field(
        "PLAIN",
        description="`PLAIN`, `SCRAM-SHA-256`, `SCRAM-SHA-512`, `OAUTHBEARER` or `AWS_MSK_IAM`",
    )
    username: SecretStr | None = Field(None, description="The SASL user, API key or OAuth client")
    password: SecretStr | None = Field(None, description="Its password or secret")
    ca_file: Path | None = Field(None, description="Authorities to trust; default: the system's")
    cert_file: Path | None = Field(None, description="The client's certificate, for mutual TLS")
    key_file: Path | None = Field(None, description="Its private key, if not in the same file")
    key_password: SecretStr | None = Field(None, description="The private key's password")
    oauth_token_url: Address | None = Field(None, description="Where OAuth tokens are issued")
    oauth_scope: str = Field("", description="The scope to ask a token for")
    oauth_token_file: Path | None = Field(
        None, description="In place of that address, a file in which another program keeps a token"
    )
    oauth_extensions: dict[str, str] = Field(
        {}, description="Sent with the token, such as `logicalCluster` and `identityPoolId`"
    )
    aws_region: str = Field("", description="For `AWS_MSK_IAM`; default: the one in `servers`")
    schema_registry: Address | None = Field(
        None, description="The Schema Registry's address, for Avro and Protobuf"
    )
    schema_registry_username: SecretStr | None = Field(None, description="Its user, or API key")
    schema_registry_password: SecretStr | None = Field(None, description="Its password or secret")
    services_ca_file: Path | None = Field(
        None,
        description="Authorities for the registry and the token address; default: the system's",
    )

    @property
    def login(self) -> tuple[str, str] | None:
        return _revealed(self.username, self.password)

    @property
    def schema_registry_login(self) -> tuple[str, str] | None:
        return _revealed(self.schema_registry_username, self.schema_registry_password)

    @property
    def msk_region(self) -> str:
        found = _MSK_HOST.search(self.servers)
        return self.aws_region or (found[1] if found else "")

    @property
    def sharing_ids(self) -> list[str]:
        return _split(self.shared_ids)

    @property
    def addresses(self) -> list[str]:
        return _split(self.servers)

    @property
    def topics(self) -> dict[str, str]:
        """The kind of record in each topic."""
        return dict(self._named_topics())

    def is_named(self, topic: str) -> bool:
        """Whether someone asked for this topic, as against its being a default."""
        return f"{self.topics[topic]}_topic" in self.model_fields_set

    def _named_topics(self) -> list[tuple[str, str]]:
        """A default gives way where its name was asked for as another kind."""
        named = [
            (topic, kind, f"{kind}_topic" in self.model_fields_set)
            for kind in ("news", "reviews", "objects")
            for topic in _split(getattr(self, f"{kind}_topic"))
        ]
        asked = {topic for topic, _, is_set in named if is_set}
        return [(topic, kind) for topic, kind, is_set in named if is_set or topic not in asked]

    @field_validator("servers")
    @classmethod
    def _check_servers(cls, servers: str) -> str:
        if not all(_SERVER.fullmatch(server) for server in _split(servers)):
            raise ValueError("expected host:port[,host:port], with no scheme, user or password")
        return servers

    @model_validator(mode="after")
    def _check_topics(self) -> Self:
        topics = self.topics
        if self.servers and not (topics or self.results_topic):
            raise ValueError("servers are named, but no topic")
        for topic, kind in self._named_topics():
            if not _TOPIC.fullmatch(topic):
                raise ValueError(f"{topic!r} cannot be the name of a Kafka topic")
            if topics[topic] != kind:
                raise ValueError(f"the topic {topic} cannot hold both {kind} and {topics[topic]}")
        if self.results_topic and not (self.servers and _TOPIC.fullmatch(self.results_topic)):
            raise ValueError("results_topic takes the name of one topic, and needs servers")
        if self.results_topic in topics:
            raise ValueError(f"{self.results_topic} is read, so it cannot be the results_topic")
        for setting in ("fields", "domains", "date_orders", "rating_scales", "shared_ids"):
            named = self.sharing_ids if setting == "shared_ids" else getattr(self, setting)
            for topic in {*named} - topics.keys():
                raise ValueError(f"{setting} names {topic!r}; the topics are {', '.join(topics)}")
        for topic, mapping in self.fields.items():
            check_fields(topics[topic], mapping)
        for topic, domain in self.domains.items():
            if topics[topic] == "news" or not domain.strip():
                raise ValueError(f"domains.{topic} needs a name, and a topic of reviews or objects")
        for scale in self.rating_scales.values():
            parse_scale(scale)
        return self

    @model_validator(mode="after")
    def _check_security(self) -> Self:
        """A half-made set-up would otherwise connect with less protection than was meant."""
        sasl, tls = "SASL" in self.security_protocol, "SSL" in self.security_protocol
        by_file, by_url = self.oauth_token_file is not None, self.oauth_token_url is not None
        oauth, msk = self.sasl_mechanism == "OAUTHBEARER", self.sasl_mechanism == "AWS_MSK_IAM"
        if (by_file or by_url) and not oauth:
            raise ValueError("an OAuth token needs sasl_mechanism = OAUTHBEARER")
        if oauth and not (sasl and by_file != by_url):
            raise ValueError("OAUTHBEARER needs SASL_SSL, and oauth_token_url or oauth_token_file")
        if msk and not (sasl and tls and self.msk_region):
            raise ValueError("AWS_MSK_IAM needs SASL_SSL, and aws_region unless servers name one")
        if sasl and not (self.login or by_file or msk):
            raise ValueError(f"{self.security_protocol} needs a username and a password")
        if bool(self.schema_registry_username) != bool(self.schema_registry_password):
            raise ValueError("the schema registry needs both a username and a password, or neither")
        if not sasl and (self.username or self.password):
            raise ValueError("a username or password needs security_protocol = SASL_SSL")
        if not tls and (self.ca_file or self.cert_file):
            raise ValueError("certificates need security_protocol = SSL or SASL_SSL")
        if not self.cert_file and (self.key_file or self.key_password):
            raise ValueError("a private key needs its cert_file")
        return self
