"""Universal approximation by networks with one hidden layer, as the note quotes it and as it can be cited."""

from attnproof.spec.claim import Claim
from attnproof.spec.language.analysis import compact, continuous, locally_bounded, piecewise_continuous, polynomial
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.folds import distance
from attnproof.spec.language.quantifiers import exists, forall
from attnproof.spec.language.terms import Prop, Real, implies, real
from attnproof.spec.language.variables import dimension, function, matrix, subset, vector, vector_field
from attnproof.spec.language.vectors import Vec
from attnproof.spec.transformer.attention import Network, Tokens, network, query

d, d_out, n = dimension("d"), dimension("d'"), dimension("n")
eps, sigma, K, f = real("ε"), function("σ"), subset("K"), vector_field("f", d_out)
a, b, c, x = matrix("a", n, d), vector("b", n), matrix("c", n, d_out), vector("x", d)
keys, values = matrix("key", n, d + 1), matrix("value", n, d_out)
net, context, q = Network(a, b, c), Tokens(keys, values), query(TERMS, x)
N = network(TERMS, sigma, net, x)

TARGET = [compact(d, K), continuous(d, f, K), eps > 0]
PRINTED_ACTIVATION = [~polynomial(sigma), locally_bounded(sigma), piecewise_continuous(sigma)]
CONTINUOUS_ACTIVATION = [~polynomial(sigma), continuous(1, lambda t: sigma(t[0]))]


def approximates(g: Vec[Real]) -> Prop:
    """‖f(x) − g(x)‖ < ε for all x in K."""
    return forall([x], implies(K(x), distance(f(x), g) < eps))


LESHNO_PRINTED = Claim(
    "leshno.printed",
    [sigma, d, d_out, K, f, eps],
    hypotheses=[*PRINTED_ACTIVATION, *TARGET],
    conclusion=exists([n, a, b, c], approximates(N)),
    says="For any non-polynomial, locally bounded, piecewise continuous σ, networks with one hidden layer "
    "approximate every continuous f on a compact K.",
    source="note, theorem as quoted",
    expected="refuted",
    repaired_by="leshno",
    notation={"N": N},
)

LESHNO = Claim(
    "leshno",
    [sigma, d, d_out, K, f, eps],
    hypotheses=[*CONTINUOUS_ACTIVATION, *TARGET],
    conclusion=exists([n, a, b, c], approximates(N)),
    says="For any continuous non-polynomial σ, networks with one hidden layer approximate every continuous f "
    "on a compact K.",
    source="Leshno et al. 1993",
    expected="cited",
    notation={"N": N},
)
