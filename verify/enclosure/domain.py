"""Where a bound is asked for: a box with exact ends, perhaps cut down by conditions."""

from collections.abc import Mapping
from dataclasses import dataclass

from attnproof.spec.errors import InputError
from attnproof.spec.language.terms import Prop, Real, Term, all_of
from attnproof.verify.enclosure.points import Enclosure, approximately, truth, value
from attnproof.verify.enclosure.ranges.ends import Box, as_end

MAX_VARIABLES = 8


@dataclass(frozen=True, eq=False)
class Domain:
    """The points of the closed box at which every condition is defined and true."""

    variables: tuple[Real, ...]
    ends: tuple[tuple[Real, Real], ...]
    conditions: tuple[Prop, ...] = ()

    def __post_init__(self) -> None:
        if len(self.variables) > MAX_VARIABLES:
            raise InputError(f"the box has {len(self.variables)} variables, past the limit of {MAX_VARIABLES}")
        for x, (low, high) in zip(self.variables, self.ends, strict=True):
            for end in (low, high):
                if end.free or not isinstance(value(end), Enclosure):
                    raise InputError(f"the end {end} of {x} is not a finite real number")
            ordered = truth(low <= high)
            if ordered is None:
                raise InputError(f"cannot tell whether {low} <= {high}; if they are equal, write them alike")
            if not ordered:
                raise InputError(f"the range of {x} is reversed: write {x}={high}:{low}")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(x.name for x in self.variables)

    @property
    def box(self) -> Box:
        return {x: (as_end(low), as_end(high)) for x, (low, high) in zip(self.variables, self.ends, strict=True)}

    @property
    def floats(self) -> list[tuple[float, float]]:
        """The ends, rounded to nearest, for sampling and drawing."""
        return [(approximately(low), approximately(high)) for low, high in self.ends]

    def contains(self, point: Mapping[Term, Real]) -> bool | None:
        sides = ((low <= x) & (x <= high) for x, (low, high) in zip(self.variables, self.ends, strict=True))
        return truth(all_of(*sides, *self.conditions), point)

    def __str__(self) -> str:
        sides = (f"{x} in [{low}, {high}]" for x, (low, high) in zip(self.variables, self.ends, strict=True))
        return ", ".join([*sides, *map(str, self.conditions)])
