"""What a theme does to the rating. Needs no NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from topicloom.models.core.praise import LEAST_VOICES
from topicloom.models.ranking.types import PARAMS


class Effect(NamedTuple):
    """In stars."""

    rating: float  # the mean of the reviews that say the theme
    change: float  # that, less the mean of the others
    margin: float  # half the width of the change's 95% interval


@dataclass(frozen=True, eq=False)
class CountedTheme:
    """A theme in some reviews.

    >>> CountedTheme(0, 7, "hinge snapped", None, -1, 4, {1: 4}, {1: 4, 4: 8, 5: 8}).effect[:2]
    (1.0, -3.5)
    """

    number: int  # in its fit
    id: int
    label: str
    aspect: str | None
    side: int
    reviews: int  # that say it
    ratings: Mapping[float, int]  # how many of those give each rating
    all_ratings: Mapping[float, int]

    @cached_property
    def effect(self) -> Effect | None:
        """None if too few rated reviews say it, or too few do not."""
        (n, own), (n_all, every) = (
            (sum(counts.values()), sum(stars * n for stars, n in counts.items()))
            for counts in (self.ratings, self.all_ratings)
        )
        if min(n, n_all - n) < LEAST_VOICES:
            return None
        spread = sum(m * (stars - every / n_all) ** 2 for stars, m in self.all_ratings.items())
        margin = PARAMS.z * (spread / (n * (n_all - n))) ** 0.5
        return Effect(own / n, own / n - (every - own) / (n_all - n), margin)

    @property
    def stars(self) -> float:
        """That its reviews give or withhold in all, beside the others, in the way of its side."""
        return max(self.side * self.effect.change, 0) * self.reviews if self.effect else 0.0

    @property
    def doubt(self) -> float:
        """The margin of `stars`."""
        return self.effect.margin * self.reviews if self.effect else 0.0


def costly(themes: Sequence[CountedTheme]) -> list[CountedTheme]:
    """The complaints that are shown to cost stars, the costliest first."""
    shown = (theme for theme in themes if theme.side < 0 and theme.stars > theme.doubt)
    return sorted(shown, key=lambda theme: -theme.stars)
