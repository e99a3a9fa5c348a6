"""Reading what users give: formulas, conditions, boxes and tolerances."""

from attnproof.formulas.reading import (
    Formula,
    Quantity,
    Ranges,
    read_condition,
    read_conditions,
    read_constant,
    read_domain,
    read_formula,
    read_formulas,
    read_positive,
    read_timeout,
    split_ranges,
)

__all__ = [
    "Formula",
    "Quantity",
    "Ranges",
    "read_condition",
    "read_conditions",
    "read_constant",
    "read_domain",
    "read_formula",
    "read_formulas",
    "read_positive",
    "read_timeout",
    "split_ranges",
]
