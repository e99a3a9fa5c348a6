"""The slanted kinks and jumps of a target, along which boxes with sides parallel to the axes would be too many."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

from attnproof.spec.language.terms import Real, Term
from attnproof.verify.enclosure.cover.cells import Cell
from attnproof.verify.enclosure.cover.shears import Shear
from attnproof.verify.enclosure.ranges.normal_forms import linear_form
from attnproof.verify.enclosure.ranges.simplification import switch_terms


@lru_cache(maxsize=256)
def _slanted(target: Real) -> list[tuple[dict[Term, Fraction], Fraction]]:
    forms = map(linear_form, switch_terms(target))
    return [form for form in forms if form is not None and len(form[0]) > 1]


def across_a_kink(cell: Cell, sides: Mapping[int, tuple[Fraction, Fraction]]) -> Shear | None:
    """A shear that makes a coordinate of a linear kink in or near the cell. `sides` are those that are no points."""
    place = {x: j for j, x in enumerate(cell.box) if j in sides}
    for form, constant in (kink for f in cell.problem.target for kink in _slanted(f) if kink[0].keys() <= place.keys()):
        slopes = {place[x]: a for x, a in form.items()}
        middle = constant + sum(a * sum(sides[j]) / 2 for j, a in slopes.items())
        width = sum(abs(a) * (sides[j][1] - sides[j][0]) for j, a in slopes.items())
        unused = [j for j in slopes if all(shear.axis != j for shear in cell.shears)]
        if unused and abs(middle) < width:
            axis = max(unused, key=lambda j: abs(slopes[j]) * (sides[j][1] - sides[j][0]))
            return Shear(axis, {j: -a / slopes[axis] for j, a in slopes.items() if j != axis})
    return None
