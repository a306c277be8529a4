"""Commands that make the runner work."""

import time
from typing import Annotated

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import Help, local, write
from topicloom.daemon.commands.session import Session, parse_day
from topicloom.errors import UsageError
from topicloom.knowledge import backlog, fits, jobs, queue
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.slicing import find_slice

_PLANNED = {False: "would be fitted", True: "frozen"}


class Refit(TypedDict):
    job: int | None
    kind: str
    target: str
    model: str | None
    state: str


class WorkCommands(Session):
    @local("tick")
    def tick(
        self, *, flush: Annotated[bool, Help("Wait for no quiet period or minimum size")] = False
    ) -> list[queue.JobsDone]:
        """Do all work that is due, then exit. Beside a daemon, wait for it to do so."""
        from topicloom.daemon.jobs.one_off import tick_once

        return tick_once(self.db, self.path, self.configured, flush=flush)

    @write("refit")
    def refit(
        self,
        what: Annotated[str, Help("slice, domain, chains or all")],
        name: Annotated[str | None, Help("A day in the slice, or the domain's name")] = None,
        *,
        model: Annotated[str | None, Help("A model in place of the configured one")] = None,
        wait: Annotated[bool, Help("Wait for a running daemon to finish", local=True)] = False,
        dry_run: Annotated[bool, Help("Only list what would be fitted")] = False,
        rebuild: Annotated[bool, Help("With all: slice and tokenise anew", local=True)] = False,
    ) -> list[Refit]:
        """Queue re-fits for the running daemon; with no daemon, do them."""
        if rebuild and what != "all":
            raise UsageError("--rebuild goes with `refit all`")
        plan = self._plan(what, name, model)
        if dry_run:
            return plan
        if rebuild:
            self._rebuild()
            plan = self._plan(what, name, model)
        with self.db.transaction():
            for row in plan:
                backlog.try_again(self.db, row["target"])
                if row["state"] != "frozen":
                    row["job"] = queue.request_job(
                        self.db, row["kind"], row["target"], time.time(), row["model"]
                    )
        self._see_to_queue(wait=wait)
        for row in plan:
            if row["job"]:
                row["state"] = jobs.find(self.db, row["job"])["state"]
        return plan

    def _plan(self, what: str, name: str | None, model: str | None) -> list[Refit]:
        from topicloom.daemon.jobs.pipeline import STAGES

        match what, name:
            case "all" | "chains", None:
                only = None
            case "domain", str():
                only = find_domain(self.db, name)
            case "slice", str():
                only = find_slice(self.db, parse_day(name))
            case _:
                raise UsageError(
                    "say `refit slice DATE`, `refit domain NAME`, `refit chains` or `refit all`"
                )
        stages = [s for s in STAGES if s.subject and what in ("all", s.subject, s.kind)]
        if model is not None:
            known = [choice for stage in stages for choice in stage.models]
            if model not in known:
                choices = f"choose from {', '.join(known)}" if known else "it takes none"
                raise UsageError(f"{model!r} is not a model for `refit {what}`: {choices}")
            stages = [stage for stage in stages if model in stage.models]
        return [
            Refit(job=None, kind=stage.kind, target=target, model=model, state=_PLANNED[frozen])
            for stage in stages
            for target, frozen in fits.targets(self.db, stage.subject or "store").items()
            if only in (None, target)
        ]

    def _rebuild(self) -> None:
        from topicloom.daemon.jobs.layout import adopt_layout
        from topicloom.daemon.jobs.locks import sole_runner

        with sole_runner(self.path, "--rebuild"):
            adopt_layout(self.db, self.configured, rebuild=True)
