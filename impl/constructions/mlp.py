"""The continuous maps of Lemmas D.1 to D.3."""

from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.literals import exact_arguments
from attnproof.spec.language.vectors import Vec


@exact_arguments
def ramp(xp: Arithmetic[S], t: S, a: S, b: S) -> S:
    """1 if t ≥ b, (t − a)/(b − a) if a ≤ t < b, and 0 if t < a."""

    def below_b() -> S:
        return xp.branch(a, "le", t, lambda: (t - a) / (b - a), lambda: xp.number(0))

    return xp.branch(b, "le", t, lambda: xp.number(1), below_b)


@exact_arguments
def threshold(xp: Arithmetic[S], x: Vec[S], a: S, b: S) -> S:
    """1 − Π(1 − ramp(xᵢ)): 1 once some coordinate reaches b, and 0 while all stay below a (Lemma D.1)."""
    return 1 - xp.prod(x.map(lambda t: 1 - ramp(xp, t, a, b)))


@exact_arguments
def blend(xp: Arithmetic[S], t: S, v: Vec[S], tau: S | None = None) -> Vec[S]:
    """g·(v, 1) + (1 − g)·(0, v), where g falls from 1 at t = 1 to 0 at t = τ. The default τ is 2."""
    zero, one = xp.number(0), xp.number(1)
    g = 1 - ramp(xp, t, one, xp.number(2) if tau is None else tau)
    return v.append(one).zip(v.prepend(zero), lambda low, high: g * low + (1 - g) * high)


@exact_arguments
def append(xp: Arithmetic[S], x: Vec[S], tau: S | None = None) -> Vec[S]:
    """(x, 1) if the last coordinate is at most 1, and (0, x) if it is at least τ (Lemma D.2, repaired)."""
    return blend(xp, x.last, x, tau)


@exact_arguments
def normalize(xp: Arithmetic[S], x: Vec[S], rho: S, tau: S | None = None) -> Vec[S]:
    """`append`, with x / max(‖x‖₁, ρ) in the output (Lemma D.3, repaired)."""
    size = xp.max(xp.sum(x.map(xp.abs)), rho)
    return blend(xp, x.last, x.map(lambda t: t / size), tau)
