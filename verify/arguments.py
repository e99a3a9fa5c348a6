"""A claim together with the reasons offered for or against it. None of them is believed unchecked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from attnproof.spec.claim import Claim
from attnproof.spec.errors import InputError
from attnproof.verify.tactics.scripts import Script


@dataclass(frozen=True, eq=False)
class Argument:
    """`values` name some of the claim's variables: where its hypotheses hold, or where it fails."""

    claim: Claim
    script: Script | None = None
    against: bool = False
    values: Mapping[str, object] = field(default_factory=dict)
    remark: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.claim, Claim):
            raise InputError(f"expected a Claim, as in @proves(claim), not {self.claim!r}")


def proves(claim: Claim, example: Mapping[str, object] | None = None) -> Callable[[Script], Argument]:
    """Decorate a proof script. It starts with the claim's variables fixed and its hypotheses supposed.

    `example` gives values that meet the hypotheses, in case none are found unaided.
    """
    Argument(claim)
    return lambda script: Argument(claim, script, values=example or {})


def refutes(claim: Claim, witness: Mapping[str, object], remark: str = "") -> Callable[[Script], Argument]:
    """Decorate a script whose goal is the claim's negation. `witness` is the object that it turns on."""
    Argument(claim)
    return lambda script: Argument(claim, script, True, witness, remark)


def counterexample(claim: Claim, values: Mapping[str, object], remark: str = "") -> Argument:
    """Offer values, by the names of the variables, at which the claim fails."""
    return Argument(claim, None, True, values, remark)
