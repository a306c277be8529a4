"""What all sections of the settings share."""

from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict
from pydantic_settings import NoDecode


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


# A TOML list, or text with commas between the words, as an environment variable holds it.
Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class SettingsSection(BaseModel):
    """Give each field a description: `topicloom settings` and the manual show it."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def one_of(names: Collection[str]) -> AfterValidator:
    """Checks a name against a registry, without loading what is registered."""

    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"{name!r} is not one of {', '.join(names)}")
        return name

    return AfterValidator(check)
