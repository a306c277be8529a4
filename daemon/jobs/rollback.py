"""Bringing back the fits that a job replaced."""

from topicloom.daemon.jobs.pipeline import STAGES, stages_of
from topicloom.errors import TopicloomError
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database
from topicloom.knowledge.jobs import JobRow


def roll_back(db: Database, job: JobRow, *, whole_tick: bool) -> list[fits.Undone]:
    """Put the job's slice or domain back as it stood before the job's tick."""
    name = "job {id} ({kind} {target})".format_map(job)
    if not (made := fits.fits_of_job(db, job["id"], whole_tick=whole_tick)):
        raise TopicloomError(f"{name} made no fit that is still current, so there is none to undo")
    subjects = {stage.kind: stage.subject for stage in STAGES}
    undone = []
    for fit in made:
        _, earlier = fits.fits_since(db, fit["kind"], fit["target"], fit["tick"])
        if earlier and (subject := subjects[fit["kind"]]):
            undone += _restore(db, subject, fit["target"], fit["tick"])
    if not undone:
        raise TopicloomError(f"{name} has no earlier fit to go back to")
    return undone


def _restore(db: Database, subject: fits.Subject, target: str, tick: int) -> list[fits.Undone]:
    if fits.changes(db, subject, target) is None:
        raise TopicloomError(f"{target} was pruned, and its fits are frozen")
    undone = []
    for stage in stages_of(subject):
        later, earlier = fits.fits_since(db, stage.kind, target, tick)
        if later:
            restored = earlier["id"] if earlier else None
            stage.switch(db, target, restored)
            fits.withdraw(db, later, restored)
            fits.drop_fits(db, stage.kind, target)
            undone.append(
                fits.Undone(
                    kind=stage.kind,
                    target=target,
                    job_undone=later["job"],
                    back_to_job=earlier["job"] if earlier else None,
                    model=earlier["model"] if earlier else None,
                )
            )
    return undone
