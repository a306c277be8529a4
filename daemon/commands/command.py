"""Each command is one method. The command line and HTTP are made from its signature."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, signature
from operator import methodcaller
from typing import Annotated, Any, Literal, TypeVar, cast, get_args, get_type_hints

from topicloom.errors import NOTHING_FITTED
from topicloom.knowledge.paging import Page

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Help:
    """Describes a parameter, as in `Annotated[str, Help("The domain")]`."""

    text: str
    from_file: bool = False  # the command line takes a path, and passes the file's text
    local: bool = False  # not offered over HTTP


Limit = Annotated[int | None, Help("List at most this many")]
Offset = Annotated[int, Help("Skip this many first")]
DomainName = Annotated[str, Help("The review domain")]


@dataclass(frozen=True)
class Command:
    """A query is `GET /api/NAME`, a write is `POST /api/NAME`, and a local one has no route."""

    name: str
    access: Literal["query", "write", "local"]
    when_empty: str = NOTHING_FITTED
    as_rows: Callable[[Any, bool], Any] | None = None  # flattens a nested result; briefly, if told
    computes: bool = False

    def tabulate(self, result: Any, *, brief: bool) -> Any:
        """The result as a table should show it: briefly for a terminal, whole for CSV."""
        return (
            self.as_rows(result, brief) if self.as_rows and not isinstance(result, str) else result
        )

    def __call__(self, method: Method) -> Method:
        @wraps(method)
        def in_snapshot(commands: Any, /, *arguments: Any, **options: Any) -> Any:
            Page.of(options.get("limit"), options.get("offset", 0))  # refuses negative ones
            if self.computes and commands.bounds:
                return commands.apart(methodcaller(method.__name__, *arguments, **options))
            with commands.db.snapshot():
                return method(commands, *arguments, **options)

        marked = in_snapshot if self.access == "query" else method
        vars(marked)["command"] = self
        return cast(Method, marked)


def query(
    name: str,
    when_empty: str = NOTHING_FITTED,
    as_rows: Callable[[Any, bool], Any] | None = None,
    *,
    computes: bool = False,
) -> Command:
    """Marks a method that only reads. It returns rows, a row that may hold rows, or text.

    One that `computes` is served from another process, within `daemon.bounds`.
    """
    return Command(name, "query", when_empty, as_rows, computes)


def write(name: str, as_rows: Callable[[Any, bool], Any] | None = None) -> Command:
    return Command(name, "write", "Nothing to do.", as_rows)


def local(name: str) -> Command:
    """Marks a method that touches files on this machine, or runs for long."""
    return Command(name, "local", "Nothing to do.")


def writing(method: Method) -> Method:
    """Marks a method that stores records in several transactions, so that no restore splits it."""

    @wraps(method)
    def locked(commands: Any, /, *arguments: Any, **options: Any) -> Any:
        from topicloom.daemon.jobs.locks import intake_lock

        with intake_lock(commands.path):
            return method(commands, *arguments, **options)

    return cast(Method, locked)


def parameters_of(method: Callable[..., Any]) -> Iterator[tuple[Parameter, Any, Help]]:
    """Each parameter after `self`, with its type and description. `**filters` gives each key."""
    _, *parameters = signature(method, eval_str=True).parameters.values()
    if parameters and parameters[-1].kind is Parameter.VAR_KEYWORD:
        (options,) = get_args(parameters.pop().annotation)
        parameters += [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in get_type_hints(options, include_extras=True).items()
        ]
    for parameter in parameters:
        kind, described = get_args(parameter.annotation)
        yield parameter, kind, described


def result_of(method: Callable[..., Any]) -> Any:
    return signature(method, eval_str=True).return_annotation
