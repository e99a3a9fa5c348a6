"""Random formulas and contexts, and their values in mpmath, which shares no code with the engine."""

from fractions import Fraction

from attnproof import Context
from attnproof.impl.models.exact_context import SCORE
from attnproof.impl.numbers.multiprecision import Multiprecision
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.operators import FUNCTIONS

XP = Multiprecision(500)
SLACK = Fraction(1, 10**100)
ATTENTIONS = ["softmax"] * 6 + ["relu"] * 2 + ["tanh", "sigmoid", "exp", "gelu", "softplus", "erf", "sin"]
ATTENTIONS += ["t^2 + sin(t)", "max(t, t/10)", "sign(t)", "1/(1 + t^2)", "t if t > 0 else exp(t) - 1"]


def formula(rng, names, depth):
    """Constants are binary fractions, so that mpmath takes the right branch at the breakpoints too."""
    if depth == 0 or rng.random() < 0.1:
        return rng.choice([*names * 5, "1", "2", "0.5", "0.25", "3", "(-1)", "0", "10"])
    u, v = (formula(rng, names, depth - 1) for _ in "uv")
    kind = rng.random()
    if kind < 0.38:
        return f"({u} {rng.choice('+-+-***/')} {v})"
    if kind < 0.76:
        name = rng.choice(sorted(FUNCTIONS))
        tame = {"log": "(1/4 + abs({}))", "sqrt": "abs({})", "acosh": "(1 + {}^2)", "tan": "sin({})"}
        tame |= dict.fromkeys(("asin", "acos", "atanh"), "(tanh({})/2)")
        return f"{name}({tame.get(name, '{}').format(u) if rng.random() < 0.7 else u})"
    if kind < 0.85:
        return rng.choice([f"({u})^{rng.choice([2, 3, 7, -1, -2, 0])}", f"abs({u})^1.5", f"(2 + sin({u}))^({v})"])
    if kind < 0.91:
        return f"{rng.choice(['min', 'max'])}({u}, {v})"
    return f"({u} if {condition(rng, names)} else {v})"


def condition(rng, names):
    def atom():
        x, y = rng.choice(names), rng.choice(names)
        left = rng.choice([x, x, f"{x}^2", f"abs({x})", f"{x} + {y}", f"{x}*{y}", f"{x}^2 + {y}^2", f"-2*{x}"])
        relation = rng.choice(["<", "<=", ">", ">=", "<", ">", "==", "!="])
        return f"{left} {relation} {rng.choice([0, 0.25, 0.5, 1])}"

    return rng.choice([atom(), atom(), f"{atom()} and {atom()}", f"{atom()} or not {atom()}"])


def box(rng, names):
    sides = {}
    for name in names:
        low = Fraction(rng.randint(-16, 12), 8)
        sides[name] = (low, low + Fraction(rng.choice([0, 1, 1, 2, 3, 4, 8]), 2 ** rng.choice([1, 2, 3, 5, 9])))
    return sides


def context(rng, d, outputs):
    n, steep, large = rng.randint(1, 9), rng.choice([0.3, 1, 1, 4, 30, 1e4, 1e10]), rng.choice([1, 1, 1e4])
    attention = rng.choice(ATTENTIONS)
    steep = min(steep, 30) if "exp" in attention else steep
    keys = [[rng.gauss(0, steep) for _ in range(d + 1)] for _ in range(n)]
    values = [[rng.gauss(0, large) for _ in range(outputs)] for _ in range(n)]
    if rng.random() < 0.5:  # pairs that nearly cancel
        keys += [[a + rng.gauss(0, 1e-3) for a in key] for key in keys]
        values += [[-v for v in value] for value in values]
    return Context(keys, values, attention)


def points(rng, sides, count):
    for _ in range(count):
        steps = rng.choice([1, 2, 4, 8, 1024])
        yield [lo + (hi - lo) * Fraction(rng.randint(0, steps), steps) for lo, hi in sides.values()]


def value(term, variables, point):
    """A fraction; None where the term is undefined."""
    try:
        found = evaluate(term, XP, dict(zip(variables, map(XP.number, point), strict=True)))
    except (ArithmeticError, ValueError):
        return None
    return XP.fraction(found) if 1e-300 < abs(found) < 1e300 else Fraction(max(min(float(found), 1e300), -1e300))


def output(context, point):
    scores = [sum(a * x for a, x in zip(key, [*point, 1], strict=True)) for key in context.keys]
    if context.activation is None:
        weights = [XP.exp(XP.number(max(s - max(scores), -600))) for s in scores]
        weights = [XP.fraction(w / sum(weights)) for w in weights]
    else:
        weights = [value(context.activation, [SCORE], [s]) for s in scores]
    return [sum(w * v for w, v in zip(weights, column, strict=True)) for column in zip(*context.values, strict=True)]


def error(problem, point):
    """max |f − T| at a point; None where f is undefined."""
    targets = [value(f, problem.domain.variables, point) for f in problem.target]
    outputs = [0] * len(targets) if problem.context is None else output(problem.context, point)
    return None if None in targets else max(abs(f - t) for f, t in zip(targets, outputs, strict=True))
