"""Models by name. Naming one costs no import: its module loads when it is first used."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import TypeVar, cast

Model = TypeVar("Model")


class Registry(Mapping[str, Model]):
    """Maps a name to `module:attribute` within a package. The first name is the default."""

    def __init__(self, package: str, homes: Mapping[str, str]) -> None:
        self._package, self._homes = package, homes

    @property
    def default(self) -> str:
        return next(iter(self))

    def __getitem__(self, name: str) -> Model:
        return cast(Model, resolve_name(f"{self._package}.{self._homes[name]}"))

    def __contains__(self, name: object) -> bool:
        return name in self._homes

    def __iter__(self) -> Iterator[str]:
        return iter(self._homes)

    def __len__(self) -> int:
        return len(self._homes)
