"""Commands that copy and trim the store."""

import time
from datetime import date
from pathlib import Path
from typing import Annotated

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import DomainName, Help, local, write
from topicloom.daemon.commands.session import Session, parse_day
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge import erasure, upkeep
from topicloom.knowledge.domains import find_domain

RecordId = Annotated[str, Help("The record's id")]


class BackedUp(TypedDict):
    backup: str
    bytes: int


class Restored(TypedDict):
    restored: str
    former_store: str | None


class Forgotten(TypedDict):
    forgotten: str


class UpkeepCommands(Session):
    @local("backup")
    def backup(
        self,
        file: Annotated[Path, Help("Where to write the copy")],
        *,
        replace: Annotated[bool, Help("Overwrite the file if it exists")] = False,
    ) -> BackedUp:
        """Write a consistent copy of the store, also while the daemon runs."""
        from topicloom.knowledge.backups import back_up

        self._require_store()
        file = self._other_file(file, may_exist=replace)
        back_up(self.db, self.path, file)
        return {"backup": str(file), "bytes": file.stat().st_size}

    @local("restore")
    def restore(self, file: Annotated[Path, Help("A copy made by `backup`")]) -> Restored:
        """Replace the store with a backup. What it held is kept in a file beside it."""
        from topicloom.daemon.jobs.locks import intake_lock, sole_runner
        from topicloom.knowledge.backups import restore

        file = self._other_file(file, may_exist=True)
        set_aside = Path(f"{self.path}.before-restore-{time.time_ns()}")
        with sole_runner(self.path, "restore"), intake_lock(self.path, alone=True):
            restore(self.path, file, set_aside)
        return {
            "restored": str(file),
            "former_store": str(set_aside) if set_aside.exists() else None,
        }

    @write("prune")
    def prune(
        self,
        *,
        before: Annotated[str | None, Help("Slices that ended by this day")] = None,
        idle_domains: Annotated[bool, Help("Also domains with no arrival since that day")] = False,
        domain: Annotated[str | None, Help("This review domain")] = None,
        dry_run: Annotated[bool, Help("Only list what would be pruned")] = False,
    ) -> list[upkeep.Prunable]:
        """Drop old text for good. Topics, chains, headlines and knowledge stay, frozen."""
        if not (before or domain) or (idle_domains and not before):
            raise UsageError("say what to prune: --before DATE, or --domain NAME")
        day = parse_day(before) if before else None
        if day and day > date.today():
            raise UsageError(f"--before {day} is in the future")
        name = domain and find_domain(self.db, domain)
        found = upkeep.old_slices(self.db, day) if day else []
        found += upkeep.idle_domains(self.db, day if idle_domains else None, name)
        from topicloom.daemon.jobs.pruning import reason_to_keep

        for row in found:
            with self.db.snapshot() if dry_run else self.db.transaction():
                if reason := reason_to_keep(self.db, self.configured, row["kind"], row["target"]):
                    row["state"] = f"kept: {reason}"
                elif dry_run:
                    row["state"] = "would be pruned"
                else:
                    prune = upkeep.prune_slice if row["kind"] == "slice" else upkeep.prune_domain
                    prune(self.db, row["target"])
                    erasure.request(self.db, at_once=True)
                    row["state"] = "pruned"
        return found

    @write("forget article")
    def forget_article(self, id: RecordId) -> Forgotten:
        """Delete an article and its earlier versions. The next tick erases its last traces."""
        return self._forget("news", id)

    @write("forget review")
    def forget_review(self, domain: DomainName, id: RecordId) -> Forgotten:
        """Delete a review and its earlier versions. The next tick erases its last traces."""
        return self._forget("reviews", id, find_domain(self.db, domain))

    @write("forget object")
    def forget_object(self, id: RecordId) -> Forgotten:
        """Erase an object from the catalogue."""
        return self._forget("objects", id)

    @write("forget domain")
    def forget_domain(self, domain: DomainName) -> Forgotten:
        """Erase a domain: its reviews, seeds and fits, and the evidence that it gave."""
        from topicloom.daemon.jobs.pipeline import stages_of
        from topicloom.knowledge.identities import mark_domain_gone

        stages = stages_of("domain")
        with self.db.transaction():
            name = find_domain(self.db, domain)
            for stage in stages:
                stage.discard(self.db, name)
            mark_domain_gone(self.db, name)
            upkeep.delete_domain(self.db, name)
            erasure.request(self.db, at_once=True)
        return {"forgotten": name}

    def _forget(self, kind: str, id: str, domain: str | None = None) -> Forgotten:
        from topicloom.knowledge.records import delete_record

        with self.db.transaction():
            stored = delete_record(self.db, kind, id, domain)
            erasure.request(self.db, at_once=True)  # a rejected one may have gone, if no other
            if stored and kind == "news":
                from topicloom.daemon.jobs.news.summarising import refresh

                refresh(self.db)  # its headline may be an event's title or a chain's label
        if not stored:
            raise NotFoundError(f"There is no record {id!r} in {domain or kind}.")
        return {"forgotten": id}
