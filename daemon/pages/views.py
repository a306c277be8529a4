"""The page's views, found in the modules of this package, and what each takes from its address.

A module lists its `VIEWS` and names their `SECTION`. It may also list `FINDERS`, which offer the
options for a field as it is typed in.
"""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

from pydantic import ConfigDict, validate_call

from topicloom.daemon.commands.viewed import Viewed

SECTIONS = {  # each with the view that its name leads to
    "Brief": "brief",
    "News": "stories",
    "Reviews": "reviews",
    "Signals": "signals",
    "Knowledge": "knowledge",
    "Operations": "operations",
}

Given = Mapping[str, str | list[str]]  # an address's parameters


@dataclass(frozen=True)
class View:
    """A function of the store and of an address's parameters.

    Its parameter `filters`, if it has one, is given all those that the parameter's type lists.
    """

    function: Callable[..., Any]
    section: str

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def takes(self) -> frozenset[str]:
        return frozenset(self._parameters.keys() - {"filters"}) | self._filters

    def __call__(self, store: Viewed, given: Given) -> Any:
        arguments: dict[str, object] = {n: given[n] for n in self._parameters if n in given}
        if self._filters:
            arguments["filters"] = {n: given[n] for n in self._filters if n in given}
        return self._checked(store, **arguments)

    @cached_property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        _, *parameters = inspect.signature(self.function).parameters.items()
        return dict(parameters)

    @cached_property
    def _filters(self) -> frozenset[str]:
        taken = self._parameters.get("filters")
        return frozenset(taken.annotation.__optional_keys__ if taken else ())

    @cached_property
    def _checked(self) -> Callable[..., Any]:
        return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(self.function)


@cache
def views() -> dict[str, View]:
    return _listed_as("VIEWS")


@cache
def finders() -> dict[str, View]:
    return _listed_as("FINDERS")


def _listed_as(name: str) -> dict[str, View]:
    return {
        function.__name__: View(function, getattr(module, "SECTION", ""))
        for module in _modules()
        for function in getattr(module, name, ())
    }


def _modules() -> Iterator[ModuleType]:
    package = import_module(__package__)
    for found in pkgutil.walk_packages(package.__path__, f"{__package__}."):
        yield import_module(found.name)
