"""Steering for `certify_negative`: orders that adapt, cuts at edges, and points at which something exact may happen."""

from attnproof.verify.enclosure.arithmetic.intervals import Interval
from attnproof.verify.enclosure.arithmetic.rationals import middle, simplest
from attnproof.verify.enclosure.arithmetic.rounding import ball, log2
from attnproof.verify.enclosure.inequality import Advice, Attempt
from attnproof.verify.enclosure.ranges.ends import End, same
from attnproof.verify.enclosure.search import candidates


def adaptive(attempt: Attempt) -> Advice:
    """Advice that finds ties, such as that of x·exp(−x) ≤ exp(−1) at 1, and undefined points with a closed form."""
    box, depth, order, bits = attempt.box, attempt.depth, attempt.order, attempt.bits + 2
    sides = {j: ends for j, side in enumerate(box.values()) if (ends := candidates.inner(side))}
    edges = [edge for edge in attempt.edges if edge.free <= {v for x in box for v in x.free}]
    points = [candidates.centre(box)]
    if attempt.peak is not None:
        at = iter(attempt.peak.at)
        points.append(candidates.toward(box, [0 if same(*side) else next(at) for side in box.values()]))
        if log2(attempt.peak.remainder) > log2(attempt.upper) - 2:
            order = min(order + 1, 24 if len(sides) < 2 else 8)
        elif log2(attempt.peak.remainder) < log2(attempt.upper) - 6:
            order = max(order - 1, 3)
    rounds, turn = divmod(depth, max(len(sides), 1))
    if rounds % 4 == 0 and turn == 0:
        points += [*zip(*box.values(), strict=True), *candidates.special(box, edges)]
    if not sides:
        return Advice(points, None, order, 2 * bits)
    j = list(sides)[turn]
    lo, hi = sides[j]
    cut: End = middle(lo, hi)
    if rounds % 4 == 3:
        simple = [q for q in simplest(Interval(ball(lo).upper(), ball(hi).lower())) if lo < q < hi]
        cut = next(candidates.telling_cuts(box, j, edges), simple[0] if simple else cut)
    return Advice(points, (list(box)[j], cut), order, bits)
