"""What has served its time expires, and an upgraded store gives back the room that it freed."""

from functools import partial

from topicloom.daemon.jobs.stage import Direct, Stage, Tick
from topicloom.knowledge import upkeep
from topicloom.knowledge.fits import WHOLE_STORE
from topicloom.knowledge.queue import Job

DAY = 86400
EVERY_SECONDS = 3600


class Retention(Stage):
    kind = "retention"

    def due(self, tick: Tick) -> list[str]:
        return [WHOLE_STORE] if tick.now - tick.db.fact("expired_at", 0) >= EVERY_SECONDS else []

    def gather(self, tick: Tick, job: Job) -> Direct:
        kept = tick.settings.retention
        ages = kept.rejection_days * DAY, kept.job_days * DAY
        return Direct(partial(upkeep.expire, tick.db, tick.now, *ages))


class Compaction(Stage):
    kind = "compact"

    def due(self, tick: Tick) -> list[str]:
        return [WHOLE_STORE] if upkeep.may_compact(tick.db) else []

    def gather(self, tick: Tick, job: Job) -> Direct:
        return Direct(partial(upkeep.compact, tick.db))
