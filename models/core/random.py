"""The one generator for kernels: SplitMix64, with its state passed in."""

import numpy as np
from numpy.typing import NDArray

from topicloom.models.core.jit import inlined

State = NDArray[np.uint64]


def new_state(*seeds: int) -> State:
    """Each sequence of non-negative seeds, such as (seed, block), gives a stream of its own."""
    sequence = np.random.SeedSequence([len(seeds), *seeds])
    return sequence.generate_state(1, np.uint64).astype(np.uint64)


@inlined
def _next_bits(state: State) -> np.uint64:
    bits: np.uint64 = state[0] + np.uint64(0x9E3779B97F4A7C15)
    state[0] = bits
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def uniform(state: State) -> np.float32:
    """In [0, 1), and never rounded up to 1."""
    return np.float32(np.int32(_next_bits(state) >> np.uint64(40))) * np.float32(2.0**-24)


@inlined
def below(state: State, bound: int) -> np.int64:
    """A whole number in [0, bound), for a bound under 2**32."""
    return np.int64(((_next_bits(state) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))
