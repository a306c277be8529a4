"""Three graphs, each laid out in columns. x is a percentage of the width, and y is in pixels."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from topicloom.knowledge.database import Row
from topicloom.knowledge.news.results import ChainTopic, Shift
from topicloom.knowledge.opinions.results import Transition

HUES = 8
MOST_SENSES, SENSE_WORDS, CANNOT_WORDS = 5, 5, 14
MOST_ASPECTS, TURNS_EACH = 16, 2
MOST_LANES = 6
_LINE, _LANE, _TOPIC_WIDTH = 24, 100, 96


@dataclass(frozen=True)
class Node:
    key: str
    x: float
    y: float
    lines: Sequence[str]
    side: Literal["left", "right", "below", "above"]  # where its label stands
    title: str = ""
    style: str = ""
    radius: float = 5


@dataclass(frozen=True)
class Edge:
    start: Node
    end: Node
    width: float
    style: str
    rise: int = 0  # so that it passes over the nodes between its ends

    @property
    def path(self) -> str:
        a, b = self.start, self.end
        middle = (a.x + b.x) / 2
        bends = (f"{middle:.2f} {node.y - self.rise}" for node in (a, b))
        return f"M{a.x:.2f} {a.y}C{' '.join(bends)} {b.x:.2f} {b.y}"


@dataclass
class Graph:
    nodes: list[tuple[Node, Row | None]] = field(default_factory=list)  # and their links
    edges: list[Edge] = field(default_factory=list)
    least_width: int = 0

    def add(self, node: Node, link: Row | None = None) -> Node:
        self.nodes.append((node, link))
        return node

    @property
    def height(self) -> int:
        bottoms = (
            n.y + (n.radius + 15 * len(n.lines)) * (n.side == "below") for n, _ in self.nodes
        )
        return round(max(bottoms, default=0)) + 20


def word_graph(word: str, links: Sequence[Row]) -> Graph:
    """Cannot-links on the left; must-links on the right, gathered into their senses."""
    senses = defaultdict(list)
    for link in links:
        if link["kind"] == "must":
            senses[link["sense"]].append(link)
    groups = [group[:SENSE_WORDS] for group in senses.values()][:MOST_SENSES]
    apart = [link for link in links if link["kind"] == "cannot"][:CANNOT_WORDS]
    right = sum(len(group) + 0.5 for group in groups) - 0.5
    height = _LINE * max(right, len(apart), 4)
    most = max([1, *(link["support"] for link in links if link["kind"] == "must")])
    graph = Graph()
    centre = graph.add(Node("", 46, 8 + height / 2, [word], "above", style="centre", radius=9))

    def partner(link: Row, x: float, y: float, side: Literal["left", "right"], style: str) -> Node:
        other, title = link["other"], f"{link['kind']}-link, support {link['support']}"
        node = Node(f"{link['kind']} {other}", x, y, [other], side, title, style)
        return graph.add(node, {"word": other})

    y = 20 + (height - _LINE * right) / 2
    for hue, group in enumerate(groups):
        for link in group:
            node = partner(link, 73, y, "right", f"hue-{hue}" + " lead" * (link is group[0]))
            graph.edges.append(Edge(centre, node, _width(link["support"], most, 6), f"hue-{hue}"))
            y += _LINE
        y += _LINE / 2
    for i, link in enumerate(apart):
        y = centre.y + _LINE * (i - (len(apart) - 1) / 2)
        graph.edges.append(Edge(centre, partner(link, 25, y, "left", "hollow"), 1.2, "dashed"))
    return graph


def transition_graph(turns: Sequence[Transition]) -> Graph:
    """Each aspect on the left, and on the right those that follow it most beyond chance."""
    leaving, arriving = Counter[str](), Counter[str]()
    for turn in turns:
        leaving[turn["source"]] += turn["count"]
        arriving[turn["target"]] += turn["count"]

    def surprise(turn: Transition) -> float:
        """By count alone, every aspect would lead to the few that are most spoken of."""
        open_to = arriving.total() - arriving[turn["source"]]
        expected = leaving[turn["source"]] * arriving[turn["target"]] / max(open_to, 1)
        return float(turn["count"] - expected) / math.sqrt(expected + 1)

    graph, sources, targets = Graph(), {}, {}
    for i, (name, _) in enumerate((leaving + arriving).most_common(MOST_ASPECTS)):
        y, hue, link = 20 + 36 * i, f"hue-{i % HUES}", {"aspect": name}
        sources[name] = graph.add(Node(f"from {name}", 27, y, [name], "left", style=hue), link)
        targets[name] = graph.add(Node(f"to {name}", 73, y, [name], "right", style=hue), link)
    most, drawn = max([1, *(turn["count"] for turn in turns)]), Counter[str]()
    for turn in sorted((t for t in turns if surprise(t) >= 0), key=surprise, reverse=True):
        source, target = sources.get(turn["source"]), targets.get(turn["target"])
        if source and target and drawn[source.key] < TURNS_EACH:
            drawn[source.key] += 1
            graph.edges.append(Edge(source, target, _width(turn["count"], most, 10), source.style))
    return graph


def chain_graph(
    topics: Sequence[ChainTopic], links: Sequence[Shift], places: dict[str, int]
) -> Graph:
    """A column for each slice. A topic keeps its closest forerunner's lane, if that is free."""
    by_slice, into = defaultdict(list), defaultdict(list)
    for topic in topics:
        by_slice[topic["starts"]].append(topic)
    for link in links:
        if (then := link["earlier_starts"]) and (
            earlier_topic := link["earlier_topic"]
        ) is not None:
            into[link["starts"], link["topic"]].append((then, earlier_topic))
    column = {starts: i for i, starts in enumerate(by_slice)}
    most = max([1, *(topic["n_articles"] for topic in topics)])
    uses = Counter(word for topic in topics for word in topic["words"])
    usual = {word for word, n in uses.items() if n > max(1, len(topics) / 2)}
    graph = Graph(least_width=_TOPIC_WIDTH * len(column))
    placed: dict[tuple[str, int], tuple[Node, int]] = {}
    for starts, held in by_slice.items():
        free, x = list(range(MOST_LANES)), 100 * (column[starts] + 0.5) / len(column)
        for topic in held[:MOST_LANES]:
            key, size = (starts, topic["topic"]), topic["n_articles"]
            earlier = [(before[0], *placed[before]) for before in into[key] if before in placed]
            wanted = earlier[0][2] if earlier and topic is not held[0] else 0
            free.remove(lane := min(free, key=lambda lane: abs(lane - wanted)))
            title = f"Topic {topic['topic']}, {size:,} articles: {', '.join(topic['words'])}"
            y, radius = 28 + _LANE * lane, 4 + _width(size, most, 12)
            # The first word, then two that set the topic apart from the rest of its chain.
            lines = topic["words"][:1] + sorted(topic["words"][1:], key=usual.__contains__)[:2]
            node = Node(f"{starts} {key[1]}", x, y, lines, "below", title, radius=radius)
            placed[key] = graph.add(node, {"day": starts}), lane
            graph.edges += [
                Edge(before, node, 1.2, "dashed", 30 * (column[starts] - column[then] > 1))
                if places[starts] - places[then] > 1
                else Edge(before, node, min(before.radius, radius), "")
                for then, before, _ in earlier
            ]
            if into[key] and not earlier:  # its forerunner is not drawn
                graph.edges.append(Edge(replace(node, x=x - 48 / len(column)), node, 3, ""))
    return graph


def _width(amount: float, most: float, widest: float) -> float:
    return max(1, round(widest * math.sqrt(amount / most), 1))
