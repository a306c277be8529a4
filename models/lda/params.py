"""How a fit searches for topics, and when it stops."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Params:
    spare: float = 1.2  # at least this many topics compete for each place
    heats: int = 2  # rounds of starting spare topics and dropping the least useful
    passes_to_grow: int = 4  # in each heat, before any topic is dropped
    passes_to_drop: int = 3  # over which a heat's surplus goes
    seed_words: int = 200  # drawn from one document to start a topic
    seed_weight: float = 1.0  # of a seed, against the tokens of an average topic
    compared_words: int = 4096  # the commonest, on which topics' overlap is measured
    twins: float = 0.55  # topics that overlap more than this are probably one
    twin_penalty: int = 8  # the power at which a topic's worth falls as it nears a twin
    exploring_alpha: float = 0.25  # the least priors of early passes; higher lets topics move
    exploring_beta: float = 0.04
    least_gain: float = 1e-3  # a pass that lowers perplexity by a smaller part is the last
    most_passes: int = 200
    shards_remembered: int = 4  # few let topics move, and keep a shard from confirming itself
    least_gain_of_epoch: float = 1e-2  # as `least_gain`, for a fit in shards
    most_epochs: int = 10


DEFAULTS = Params()
