import json
from pathlib import Path

import pytest

import attnproof as ap
from attnproof.cli import run
from attnproof.spec import (
    TERMS,
    Claim,
    continuous,
    dimension,
    dot,
    every,
    exists,
    exp,
    greatest,
    implies,
    log,
    norm,
    reals,
    relu,
    sigmoid,
    sin,
    softmax,
    sqrt,
    tanh,
    total,
    vector,
    where,
)

EXAMPLES = Path(__file__).parents[2] / "examples"
x, y, delta = reals("x y delta")
n = dimension("n")
v, w, long = vector("v", n), vector("w", n), vector("long", 100)
HEADER = "from attnproof.spec import *\nfrom attnproof.verify import proves\nx, y = reals('x y')\n"


def huber(slope):
    return lambda t: where(abs(t[0]) <= delta, t[0] ** 2 / 2, slope * (abs(t[0]) - delta / 2))


@pytest.mark.parametrize(
    ("variables", "hypotheses", "conclusion", "verdict"),
    [
        ([x, y], [], 2 * x * y <= x**2 + y**2, "proved"),
        ([x, y], [], 2 * x * y < x**2 + y**2, "refuted"),
        ([x], [x > 0], 1 - 1 / x < x, "proved"),
        ([x], [x > 0], abs(1 - 1 / x) < x, "refuted"),
        ([x], [x > 0], x * x != 2, "refuted"),
        ([x], [], exp(x) >= 1 + x, "proved"),
        ([x], [], exp(x) >= 1 + x + x**2 / 2, "refuted"),
        ([x, y], [], exp(x + y) == exp(x) * exp(y), "proved"),
        ([x], [], (sigmoid(x) > 0) & (sigmoid(x) < 1), "proved"),
        ([x], [], sigmoid(x) + sigmoid(-x) == 1, "proved"),
        ([x], [], sigmoid(x) == 1 / (1 + exp(-x)), "proved"),
        ([x], [], sigmoid(x) == 1 / (1 + exp(x)), "refuted"),
        ([x], [x >= 0], exp(-x) <= 1 / (1 + x), "proved"),
        ([x, y], [x > 0, y > 0], log(x * y) == log(x) + log(y), "proved"),
        ([x, y], [x * y > 0], log(x * y) == log(x) + log(y), "refuted"),
        ([x, y], [abs(x) <= 1], abs(sin(x) - x) <= 0.16, "certified"),
        ([x, y], [abs(x) <= 1], abs(sin(x) - x) <= 0.16 + y**2, "certified"),
        ([n, v], [], total(softmax(TERMS, v)) == 1, "proved"),
        ([n, v], [], total(v.map(lambda t: t / total(v))) == 1, "refuted"),
        ([x, y], [x >= 0, y >= 0], x**y > 0, "refuted"),
        ([x, y], [y == exp(x)], y > 0, "proved"),
        ([x], [], x / x == x / x, "refuted"),
        ([x], [], 0 * log(x) == 0, "refuted"),
        ([x], [x >= 0], sqrt(x) ** 2 == x, "proved"),
        ([x], [exp(x) < 0], x == 1, "undecided"),
        ([x], [], implies(x * x < 0, x == 1), "undecided"),
        pytest.param([x], [x != 0], exists([y], 1 / y == x), "undecided", marks=pytest.mark.slow),
        ([x], [abs(x) <= 1], abs(sin(x) - x) <= 0.16, "certified"),
        ([x], [abs(x) <= 1], abs(sin(x) - x) <= 0.158, "refuted"),
        ([x], [x >= 0.1, x < 3], tanh(x) < x, "certified"),
        ([x], [x >= 0, x <= 1], exp(-1e14 * (x - 0.3141) ** 2) < 0.5, "refuted"),
        ([x], [x >= -1, x <= 1, log(x) < -1], sin(x) < 0.5, "refuted"),
        ([n, v], [], dot(v, v) >= 0, "proved"),
        ([n, v], [], total(v) <= n * greatest(v), "proved"),
        ([n, v], [], abs(total(v)) <= total(v.map(abs)), "proved"),
        ([n, v], [], total(v.map(abs)) <= 6 * norm(v), "refuted"),
        ([n, v, w], [], dot(v, w) == dot(w, v), "proved"),
        ([n, v], [], every(n, lambda i: softmax(TERMS, v)[i] <= 1), "proved"),
        ([n, v], [], v[n] == v[n], "refuted"),
        ([long], [], total(long.map(relu)) >= 0, "proved"),
        ([delta], [delta > 0], continuous(1, huber(delta)), "proved"),
        ([delta], [delta > 0], continuous(1, huber(1)), "refuted"),
        ([], [], continuous(1, lambda t: where(t[0] > 0, t[0], exp(t[0]) - 1)), "proved"),
        ([], [], continuous(1, lambda t: where(t[0] >= 1, 1 / t[0], t[0])), "proved"),
        ([], [], continuous(1, lambda t: 1 / t[0]), "refuted"),
        ([], [], continuous(2, lambda t: where((t[0] > 0) & (t[1] > 0), t[0] * t[1], 0)), "proved"),
    ],
    ids=lambda value: str(value)[:60] if not isinstance(value, list) else "",
)
def test_a_claim_without_a_script(variables, hypotheses, conclusion, verdict):
    (finding,) = ap.verify_claims(Claim("mine", variables, hypotheses=hypotheses, conclusion=conclusion))
    assert finding.verdict == verdict, finding
    assert (finding.witness is not None) == (verdict == "refuted")


@pytest.mark.parametrize(
    ("name", "verdict"), [("max_relu", "proved"), ("hardmax", "proved"), ("gelu_tanh", "certified")]
)
def test_the_examples(name, verdict):
    assert [f.verdict for f in ap.verify_claims(EXAMPLES / f"{name}.py")] == [verdict, "refuted"]


@pytest.fixture
def verify(tmp_path, capsys):
    def verify(source, *flags, encoding="utf-8"):
        (tmp_path / "lemma.py").write_text(source, encoding=encoding)
        return run(["verify", str(tmp_path / "lemma.py"), *flags]), *capsys.readouterr()

    return verify


def test_a_false_claim_exits_1_with_its_witness(verify):
    status, out, _ = verify(HEADER + "print('noise')\nc = Claim('c', [x], conclusion=(x - 3) ** 2 > 0)", "--json")
    assert (status, json.loads(out)["claims"][0]["witness"]) == (1, {"x": "3"})


def test_no_claim_is_lost_for_want_of_a_name(verify):
    source = "Claim('a', [x], conclusion=x == x)\nfor k in (1, 2):\n    c = Claim(f'b{k}', [x], conclusion=x + k > x)\n"
    status, out, _ = verify((HEADER + source).replace("\n", "\r\n"), "--json", encoding="utf-8-sig")
    assert (status, [claim["id"] for claim in json.loads(out)["claims"]]) == (0, ["a", "b1", "b2"])


@pytest.mark.parametrize(
    "place",
    [
        "def state():\n    {}\nstate()",
        "if False:\n    pass\nelse:\n    {}",
        "try:\n    c = {}\n    c = None\nfinally:\n    pass",
        "class Lemmas:\n    c = {}",
        "sections = dict(one=[[{}]])",
        "{},",
    ],
)
def test_a_false_claim_is_found_wherever_it_stands(verify, place):
    source = "Claim('true', [x], conclusion=x == x)\n" + place.format("Claim('false', [x], conclusion=x > 0)")
    assert verify(HEADER + source)[0] == 1


ASSUMING = HEADER + (
    "@proves(Claim('[bold]c', [x], conclusion=sin(x) ** 2 <= x**2))\n"
    "def proof(p):\n"
    "    return p.apply(p.assume('sine is short', forall([y], abs(sin(y)) <= abs(y))), x)\n"
)


def test_assumed_facts_are_shown_and_exit_3(verify):
    status, out, _ = verify(ASSUMING)
    assert status == 3
    assert "[bold]c: proved, ON YOUR ASSUMPTIONS" in out
    assert "sine is short: ∀y. abs(sin(y)) <= abs(y)" in out
    status, out, _ = verify(ASSUMING, "--allow-assumed", "--json")
    assert (status, json.loads(out)["claims"][0]["assumes"]) == (0, ["ASSUMED: sine is short"])


def test_an_assumption_carries_over_to_what_uses_it(verify):
    source = ASSUMING + "d = proves(Claim('d', [], conclusion=sin(2) ** 2 <= 4))(lambda p: p.lemma(proof, 2))\n"
    status, out, _ = verify(source, "d", "--json")
    (claim,) = json.loads(out)["claims"]
    assert (status, claim["assumes"], claim["uses"]) == (3, ["ASSUMED: sine is short"], ["[bold]c"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("c = Claim('c', [x], conclusion=x >)", "lemma.py:4: SyntaxError"),
        ("c = Claim('c', [x], conclusion=z > 0)", "lemma.py:4: NameError"),
        ("c = Claim('c', [x], conclusion=x > y)", "lemma.py:4: c speaks of y"),
        ("c = Claim('c', [x], conclusion=0 < x < 1)", "lemma.py:4: TypeError: a symbolic term has no truth value"),
        ("c = Claim('c', [x], conclusion=(1 if x == 0 else 2) > x)", "no truth value"),
        ("c = Claim('c', [x], conclusion=True)", "lemma.py:4: c needs a symbolic proposition"),
        ("c = Claim('c', [x + 1], conclusion=x > 0)", "lemma.py:4: TypeError: x + 1 is not a variable"),
        ("c = Claim('c', [x], conclusion=vector('v', 2) > x)", "lemma.py:4: c: Vec([x < v[0], x < v[1]]) is an array"),
        ("from attnproof.spec import exists\nc = exists(x, x > 0)", "lemma.py:5: TypeError: exists() takes a list"),
        ("c = vector('v', 2)[0, 1]", "too many indices for an array of the shape 2"),
        ("import math\nc = math.exp(x)", "lemma.py:5: TypeError"),
        ("@proves(Claim('c', [x], conclusion=x == x))\ndef s(p):\n    p.shwo(x)", "lemma.py:6: AttributeError"),
        ("raise SystemExit(0)", "lemma.py:4: SystemExit"),
        ("", "states no claim"),
        ("a = Claim('c', [x], conclusion=x == x)\nb = Claim('c', [y], conclusion=y <= y)", "two claims are called c"),
    ],
)
def test_a_mistake_points_at_its_line(verify, source, message):
    status, _, err = verify(HEADER + source)
    assert status == 2
    assert message in err
    assert "Traceback" not in err


@pytest.mark.slow
def test_a_step_that_fails_points_at_its_line(verify):
    status, out, _ = verify(
        HEADER + "@proves(Claim('c', [x], conclusion=x == x))\ndef s(p):\n    p.show(x > 0)", "--json"
    )
    assert status == 3
    assert "lemma.py:6: could not show 0 < x" in json.loads(out)["claims"][0]["reason"]


def test_assert_claim_shows_the_witness():
    ap.assert_claim(Claim("true", [x], conclusion=relu(x) >= x))
    with pytest.raises(AssertionError, match="x = 5"):
        ap.assert_claim(Claim("false", [x], conclusion=x != 5))
