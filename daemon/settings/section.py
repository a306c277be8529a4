"""What all sections of the settings share."""

from collections.abc import Collection

from pydantic import AfterValidator, BaseModel, ConfigDict


class Section(BaseModel):
    """Give each field a description: `topicloom settings` and the manual show it."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def one_of(names: Collection[str]) -> AfterValidator:
    """Checks a name against a registry, without loading what is registered."""

    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"{name!r} is not one of {', '.join(names)}")
        return name

    return AfterValidator(check)
