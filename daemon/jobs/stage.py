"""What the runner asks of each kind of work."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from topicloom.knowledge import backlog, fits
from topicloom.knowledge.backlog import Records as Records
from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import fold
from topicloom.knowledge.queue import Job

if TYPE_CHECKING:
    from topicloom.daemon.settings import Settings
Result = TypeVar("Result")


@dataclass(frozen=True)
class Tick:
    db: Database
    settings: "Settings"
    now: float
    flush: bool = False  # wait for no quiet period or minimum size
    threads: int = 1  # cores that one job may use; results must not depend on it
    number: int = 0

    def seed(self, target: str) -> int:
        return zlib.crc32(f"{self.settings.schedule.seed} {fold(target)}".encode()) >> 1

    def settled(self, standing: fits.Standing) -> bool:
        """Whether a slice or domain has gone quiet, or has waited long enough."""
        schedule = self.settings.schedule
        return (
            self.flush
            or self.now - standing.arrived_at >= schedule.quiet_seconds
            or self.now - standing.waiting_since >= schedule.max_wait_seconds
        )

    def domains_due(self, kind: str) -> list[str]:
        """Domains with enough reviews for a first fit of this kind, or changed by a share."""
        reviews = self.settings.reviews

        def ripe(domain: fits.Standing) -> bool:
            if domain.fit is None:
                return domain.n_records >= (1 if self.flush else reviews.min_reviews)
            return self.flush or domain.n_changes >= reviews.refit_share * domain.n_fitted

        changed = fits.standings(self.db, "domain", kind)
        return [domain.target for domain in changed if ripe(domain) and self.settled(domain)]


@dataclass(frozen=True)
class Direct:
    """A job that is all SQL, and needs no worker."""

    publish: Callable[[], None]  # runs in the runner, inside one transaction
    afterwards: Callable[[], None] | None = None  # for what no transaction can hold


@dataclass(frozen=True)
class Work(Generic[Result]):
    """One job's inputs, gathered."""

    compute: Callable[[], Result]  # pure and picklable: it runs in a worker, without the store
    publish: Callable[[Result], None]  # runs in the runner, inside one transaction


@dataclass(frozen=True)
class Fitting(Generic[Result]):
    """One fit's inputs, gathered."""

    compute: Callable[[], Result]  # pure and picklable: it runs in a worker, without the store
    publish: Callable[[int, Result], None]  # stores the result under the given fit id
    model: str
    n_records: int
    knowledge_version: int | None = None


class Stage(ABC):
    """A kind of work. A tick takes the stages in order, and finishes one before the next."""

    kind: ClassVar[str]
    # What its targets are. `refit` queues the stages of that subject; None is never re-fitted.
    subject: ClassVar[fits.Subject | None] = None
    models: ClassVar[Collection[str]] = ()  # the names of `refit --model` that are this stage's
    # Raise it with the default model: older fits are then queued, unless frozen or chosen.
    version: ClassVar[int] = 1
    prompt: ClassVar[bool] = False  # the daemon also runs it for arrivals during other stages' jobs
    table: ClassVar[backlog.Table | None] = None  # of a prompt stage's records, if of one kind
    live_rest: ClassVar[float] = 0  # seconds between two turns in the daemon, unless a person waits
    filler: ClassVar[bool] = False  # its work may be done before its turn, on cores that are idle
    repeats: ClassVar[bool] = False  # one job may leave more due, to be done in the same tick

    @abstractmethod
    def due(self, tick: Tick) -> Iterable[str]:
        """The targets that need work. Asked at every tick, so it must not scan records."""

    @abstractmethod
    def gather(self, tick: Tick, job: Job) -> Direct | Work[Any] | Fitting[Any] | None:
        """Read the inputs, in one snapshot; None if there is nothing left to do.

        Records may be deleted before `publish` runs, which must then leave them out.
        """

    def reads(self, db: Database, target: str) -> Records | None:
        """The records that a job would take. If it fails, they are searched for the cause."""
        table = backlog.TABLE_OF.get(self.subject)
        return backlog.tokenised(db, table, target) if table else None

    def erase(self, db: Database) -> None:  # noqa: B027
        """Records were forgotten or pruned: drop what is left of their text.

        What hangs on a record, a fit or a row of `words` by a foreign key has gone already.
        """

    def settings_used(self, settings: "Settings") -> Mapping[str, object]:
        """The settings that shape a fit, by dotted name; `status` lists fits made under others."""
        return {}

    def switched(self, db: Database, target: str, old: int | None, new: int | None) -> None:  # noqa: B027
        """The target's current fit changed, by a publish, a rollback or a forgetting.

        Keep whatever is derived from current fits in step here. Both fits' rows still exist.
        """

    def switch(self, db: Database, target: str, new: int | None) -> int | None:
        """Make a fit current, and return the one that was."""
        old = fits.current_fit(db, self.kind, target)
        fits.make_current(db, self.kind, target, new)
        if old != new:
            self.switched(db, target, old, new)
        return old

    def discard(self, db: Database, target: str) -> None:
        """Remove all of a target's fits, and what was derived from them."""
        self.switch(db, target, None)
        fits.drop_fits(db, self.kind, target)
