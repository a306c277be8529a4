"""Commands that match reviews to objects."""

from typing import Annotated

from topicloom.daemon.commands.command import Help, query
from topicloom.daemon.commands.session import Session
from topicloom.errors import UsageError
from topicloom.knowledge.domains import fold
from topicloom.knowledge.matching.matches import MatchedObject, candidates

_NO_MATCH = (
    "No object matches. If nothing is fitted yet, run `topicloom ingest objects FILE`, "
    "then `topicloom tick --flush`."
)


class MatchingCommands(Session):
    @query("match", when_empty=_NO_MATCH, computes=True)
    def match(
        self,
        text: Annotated[str, Help("A review")],
        *,
        domain: Annotated[str | None, Help("Leave out the objects of other domains")] = None,
        top: Annotated[int, Help("List this many candidates, up to 30")] = 5,
    ) -> list[MatchedObject]:
        """Which object a text is about: the likeliest, each with its chance of being right."""
        from topicloom.knowledge.matching.matchers import current_matcher
        from topicloom.models.matching.inputs import UNKNOWN
        from topicloom.models.matching.matcher import CANDIDATES

        if not text.strip():
            raise UsageError("the text to match is empty")
        if not 1 <= top <= CANDIDATES:
            raise UsageError(f"--top must be from 1 to {CANDIDATES}")
        stored = current_matcher(self.db)
        if stored is None:
            return []
        found = stored.matcher.match([text], [fold(domain or "")])
        real = found.objects[0] != UNKNOWN
        keys = stored.keys[found.objects[0, real]][:top].tolist()
        return candidates(self.db, keys, found.confidence[0, real].tolist(), stored.sure_at)
