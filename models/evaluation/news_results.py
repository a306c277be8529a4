"""What the news studies report. Naming these imports no NumPy."""

from typing_extensions import TypedDict


class MeasureTrial(TypedDict):
    measure: str
    rise_per_token: float  # in negative log-likelihood
    p_value: float | None
    against_js: str | None
    slice_pairs: int


class WindowEffect(TypedDict):
    window: int
    chains: int
    long_chains: int
    mean_slices: float
    largest_share: float
    links: int
    gaps: int
    forks: int
    merges: int
