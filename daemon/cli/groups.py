"""Which part of the `Store` has a command. Importing all of it takes longer than most commands."""

from pkgutil import resolve_name

from topicloom.daemon.commands.session import Session

# The first words of each group's commands.
FIRST_WORDS = {
    "evaluation:EvaluationCommands": "evaluate",
    "examples:ExampleCommands": "clause examples",
    "fields:FieldCommands": "fields",
    "intake:IntakeCommands": "ingest mappings rejections",
    "integration:IntegrationCommands": "integrate",
    "lifelong:LifelongCommands": "domains knowledge links topics",
    "matching:MatchingCommands": "match",
    "mentions:MentionCommands": "label mentions quotes review",
    "news:NewsCommands": "article chain chains corrections event events slice slices sources "
    "subject subjects timeline",
    "operations:OperationsCommands": "jobs settings sql status",
    "opinions:OpinionCommands": "aspects compare items transitions trends",
    "ranking:RankingCommands": "rank",
    "search:SearchCommands": "search",
    "signals:SignalCommands": "brief signal signals",
    "teaching:TeachingCommands": "aspect seeds",
    "themes:ThemeCommands": "summary themes",
    "upkeep:UpkeepCommands": "backup forget prune restore",
    "watches:WatchCommands": "alert alerts watch",
    "work:WorkCommands": "refit refits tick",
}


def group_for(first_word: str) -> type[Session]:
    """For any other word, such as `--help`, it is the whole `Store`."""
    names = (
        f"commands.{name}" for name, words in FIRST_WORDS.items() if first_word in words.split()
    )
    group: type[Session] = resolve_name(f"topicloom.daemon.{next(names, 'store:Store')}")
    return group
