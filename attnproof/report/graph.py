"""The dependency graph: facts on the left, claims in a column, and arcs between claims on the right."""

from collections.abc import Sequence
from dataclasses import dataclass

from attnproof.verify.findings import Finding

_ROW, _CHARACTER, _PADDING, _GAP, _ARCS = 30, 7.3, 18, 110, 110


@dataclass(frozen=True)
class Node:
    label: str
    kind: str  # a verdict, "fact", "assumed", or "elsewhere" for a claim that this run only used
    x: float
    y: float
    width: float


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[tuple[str, str]]  # an SVG path, and "uses", "cites" or "repair"
    width: float
    height: float


def layout(findings: Sequence[Finding]) -> Graph:
    kinds = {name: "elsewhere" for f in findings for name in f.uses if all(name != g.id for g in findings)}
    kinds |= {f.id: str(f.verdict) for f in findings}
    rests = {f.id: [*((n, "fact") for n in f.cites), *((n, "assumed") for n in f.assumed)] for f in findings}
    facts = list(dict.fromkeys(fact for cited in rests.values() for fact in cited))
    left = _width([name for name, _ in facts])
    x, width = left + _GAP * bool(facts), _width(list(kinds))
    claims = {name: Node(name, kind, x, _ROW * (k + 0.5), width) for k, (name, kind) in enumerate(kinds.items())}

    def level(fact: tuple[str, str]) -> float:
        heights = [claims[name].y for name, cited in rests.items() if fact in cited]
        return sum(heights) / len(heights)

    placed: dict[tuple[str, str], Node] = {}
    y = -_ROW / 2
    for fact in sorted(facts, key=level):
        y = max(y + _ROW, level(fact))
        placed[fact] = Node(*fact, 1, y, left - 1)
    edges = []
    for f in findings:
        here = claims[f.id].y
        for fact in rests[f.id]:
            there, middle = placed[fact].y, left + _GAP / 2
            edges.append(
                (f"M{left:.0f},{there:.0f} C{middle:.0f},{there:.0f} {middle:.0f},{here} {x:.0f},{here}", "cites")
            )
        arcs = [(claims[name].y, here, "uses") for name in f.uses]
        arcs += [(here, claims[name].y, "repair") for name in [f.repaired_by] if name in claims]
        for start, end, kind in arcs:
            edge, bulge = x + width, x + width + min(_ARCS, 25 + abs(end - start) / 3)
            edges.append(
                (f"M{edge:.0f},{start + 4} C{bulge:.0f},{start + 4} {bulge:.0f},{end - 4} {edge:.0f},{end - 4}", kind)
            )
    nodes = [*placed.values(), *claims.values()]
    return Graph(nodes, edges, x + width + _ARCS, max(node.y for node in nodes) + _ROW / 2)


def _width(labels: Sequence[str]) -> float:
    return max((len(label) * _CHARACTER + _PADDING for label in labels), default=1)
