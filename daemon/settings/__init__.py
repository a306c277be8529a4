"""Settings: a TOML file, overridden by `TOPICLOOM_<SECTION>__<KEY>`."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from topicloom.daemon.settings.alerts import AlertSettings
from topicloom.daemon.settings.encoder import EncoderSettings
from topicloom.daemon.settings.http import HttpSettings
from topicloom.daemon.settings.kafka import KafkaSettings
from topicloom.daemon.settings.matching import MatchingSettings
from topicloom.daemon.settings.news import NewsSettings
from topicloom.daemon.settings.retention import RetentionSettings
from topicloom.daemon.settings.reviews import ReviewSettings
from topicloom.daemon.settings.schedule import ScheduleSettings
from topicloom.errors import UsageError

PREFIX = "TOPICLOOM_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_nested_delimiter="__", frozen=True, hide_input_in_errors=True
    )

    kafka: KafkaSettings = KafkaSettings.model_validate({})
    http: HttpSettings = HttpSettings.model_validate({})
    schedule: ScheduleSettings = ScheduleSettings.model_validate({})
    news: NewsSettings = NewsSettings.model_validate({})
    reviews: ReviewSettings = ReviewSettings.model_validate({})
    encoder: EncoderSettings = EncoderSettings.model_validate({})
    matching: MatchingSettings = MatchingSettings.model_validate({})
    alerts: AlertSettings = AlertSettings.model_validate({})
    retention: RetentionSettings = RetentionSettings.model_validate({})

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], *unused: Any, **sources: PydanticBaseSettingsSource
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return sources["env_settings"], sources["init_settings"]

    def self_contained(self) -> "Settings":
        """For the demo: nothing is read from Kafka, and nothing is sent on."""
        alerts = self.alerts.model_copy(update={"webhooks": ()})
        return self.model_copy(update={"kafka": KafkaSettings.model_validate({}), "alerts": alerts})

    def flat(self) -> dict[str, Any]:
        """Values by dotted name, as JSON would hold them, with secrets masked."""
        sections = self.model_dump(mode="json").items()
        return {f"{name}.{key}": value for name, keys in sections for key, value in keys.items()}


def load_settings(config: str | Path | None = None) -> Settings:
    for variable in os.environ:  # pydantic-settings passes over an unknown section in silence
        section, nested, _ = variable.removeprefix(PREFIX).lower().partition("__")
        if variable.startswith(PREFIX) and nested and section not in Settings.model_fields:
            raise UsageError(f"{variable}: there is no section {section!r} in the settings")
    try:
        return Settings(**tomllib.loads(Path(config).read_text("utf-8-sig")) if config else {})
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc']))}: "
            + ("no such setting" if problem["type"] == "extra_forbidden" else problem["msg"])
            for problem in error.errors()
        )
        raise UsageError(f"bad settings: {'; '.join(problems)}") from None
    except SettingsError as error:
        raise UsageError(f"bad settings: {error}") from None
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the settings in {config}: {error}") from None


def describe_settings() -> list[tuple[str, Any, str]]:
    """Each setting's dotted name, default and meaning."""
    defaults = Settings.model_construct()
    values = defaults.flat()
    return [
        (f"{name}.{key}", values[f"{name}.{key}"], field.description)
        for name, section in defaults
        for key, field in type(section).model_fields.items()
    ]
