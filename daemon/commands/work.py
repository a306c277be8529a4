"""Commands that make the runner work."""

import time
from contextlib import suppress
from typing import Annotated

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import Help, Limit, Offset, query, write
from topicloom.daemon.commands.session import Session, parse_day
from topicloom.errors import TopicloomError, UsageError
from topicloom.knowledge import backlog, fits, jobs, queue, refits
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.paging import Page
from topicloom.knowledge.refits import Refit
from topicloom.knowledge.slicing import find_slice

_PLANNED = {False: "would be fitted", True: "frozen"}


class PlannedJob(TypedDict):
    refit: int | None
    job: int | None
    kind: str
    target: str
    model: str | None
    replaces: str | None  # a model that someone chose before
    state: str


class WorkCommands(Session):
    @write("tick")
    def tick(
        self, *, flush: Annotated[bool, Help("Wait for no quiet period or minimum size")] = False
    ) -> list[queue.JobsDone]:
        """Do all work that is due, or wait for a daemon to. Over HTTP, only ask for it."""
        return self._tick(flush)

    def _tick(self, flush: bool) -> list[queue.JobsDone]:
        from topicloom.daemon.jobs.one_off import tick_once

        return tick_once(self.db, self.path, lambda: self.configured, flush=flush)

    @write("refit")
    def refit(
        self,
        what: Annotated[str, Help("slice, domain, chains or all")],
        name: Annotated[str | None, Help("A day in the slice, or the domain's name")] = None,
        *,
        model: Annotated[str | None, Help("A model in place of the configured one")] = None,
        keep_models: Annotated[bool, Help("Keep the models chosen by an earlier --model")] = False,
        wait: Annotated[bool, Help("Wait for a running daemon to finish", local=True)] = False,
        dry_run: Annotated[bool, Help("Only list what would be fitted")] = False,
        rebuild: Annotated[bool, Help("With all: slice and tokenise anew", local=True)] = False,
    ) -> list[PlannedJob]:
        """Queue re-fits for the running daemon; with no daemon, do them."""
        if rebuild and what != "all":
            raise UsageError("--rebuild goes with `refit all`")
        plan = self._plan(what, name, model, keep_models)
        if dry_run:
            return plan
        if rebuild:
            self._rebuild()
            plan = self._plan(what, name, model, keep_models)
        self._request(what, plan)
        self._see_to_queue(wait=wait)
        for row in plan:
            if row["job"]:
                row["state"] = jobs.find(self.db, row["job"])["state"]
        return plan

    @query("refits", when_empty="No re-fit has been asked for.")
    def refits(
        self,
        id: Annotated[int | None, Help("Only this re-fit")] = None,
        *,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[Refit]:
        """List the re-fits that people asked for, newest first, and how far each has come."""
        if id is not None:
            refits.find(self.db, id)
        return refits.listed(self.db, Page.of(limit, offset), id)

    @write("refits cancel")
    def cancel_refit(self, id: Annotated[int, Help("The re-fit's id")]) -> list[Refit]:
        """Stop all of a re-fit's jobs. A domain that is half done goes back to how it was."""
        from topicloom.daemon.jobs.rollback import roll_back

        with self.db.transaction():
            state, own = refits.find(self.db, id)["state"], jobs.listed(self.db, Page(), refit=id)
            unfinished = [job for job in own if job["state"] in jobs.CANCELLABLE]
            if not unfinished:
                raise TopicloomError(f"re-fit {id} is {state} already")
            for job in unfinished:
                jobs.move(self.db, job["id"], "cancelled", allowed=jobs.CANCELLABLE)
            half_done = {job["target"] for job in unfinished} - {fits.WHOLE_STORE}
            for job in reversed(own):
                if job["state"] == "done" and job["target"] in half_done:
                    with suppress(TopicloomError):  # it was a first fit, or has been undone
                        roll_back(self.db, job, whole_tick=False)
        self._see_to_queue()
        return self.refits(id)

    def _plan(self, what: str, name: str | None, model: str | None, keep: bool) -> list[PlannedJob]:
        from topicloom.daemon.jobs.one_off import stage_outlines

        only, outlines = self._target(what, name), stage_outlines(self.db, self.path)
        stages = [s for s in outlines if s.subject and what in ("all", s.subject, s.kind)]
        if model is not None:
            known = [choice for stage in stages for choice in stage.models]
            if model not in known:
                choices = f"choose from {', '.join(known)}" if known else "it takes none"
                raise UsageError(f"{model!r} is not a model for `refit {what}`: {choices}")
            stages = [stage for stage in stages if model in stage.models]
        chosen = refits.chosen_models(self.db)

        def planned(kind: str, target: str, frozen: bool) -> PlannedJob:
            before = chosen.get((kind, target))
            after = model or (before if keep else None)
            return PlannedJob(
                refit=None,
                job=None,
                kind=kind,
                target=target,
                model=after,
                replaces=None if frozen or after == before else before,
                state=_PLANNED[frozen],
            )

        return [
            planned(stage.kind, target, frozen)
            for stage in stages
            for target, frozen in fits.targets(self.db, stage.subject or "store").items()
            if only in (None, target)
        ]

    def _target(self, what: str, name: str | None) -> str | None:
        match what, name:
            case "all" | "chains", None:
                return None
            case "domain", str():
                return find_domain(self.db, name)
            case "slice", str():
                return find_slice(self.db, parse_day(name))
        raise UsageError(
            "say `refit slice DATE`, `refit domain NAME`, `refit chains` or `refit all`"
        )

    def _request(self, what: str, plan: list[PlannedJob]) -> None:
        """Queue the plan as one re-fit, and fill in its ids."""
        now, live = time.time(), [row for row in plan if row["state"] != "frozen"]
        with self.db.transaction():
            for row in plan:
                backlog.try_again(self.db, row["target"])
            ids = [
                queue.request_job(self.db, r["kind"], r["target"], now, r["model"]) for r in live
            ]
            refit = refits.add(self.db, what, ids, now) if ids else None
        for row, job in zip(live, ids, strict=True):
            row["refit"], row["job"] = refit, job

    def _rebuild(self) -> None:
        from topicloom.daemon.jobs.layout import adopt_layout
        from topicloom.daemon.jobs.locks import sole_runner

        with sole_runner(self.path, "--rebuild"):
            adopt_layout(self.db, self.configured, rebuild=True)
