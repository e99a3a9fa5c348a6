"""Prompts for frozen heads, against the definition of a head in spec/. Nothing here needs PyTorch."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.layers import CASES, fitted, random_head

import attnproof as ap
from attnproof import layers
from attnproof.formulas import read_domain, read_formulas
from attnproof.impl.models.frozen_heads import PromptedHead
from attnproof.impl.models.matrices import exact, product
from attnproof.impl.numbers.balls import Balls
from attnproof.spec.language.vectors import Vec
from attnproof.spec.transformer import attention
from attnproof.verify.heads.certificate import PromptedLayer
from attnproof.verify.heads.head_roundoff import roundoff

XP = Balls(400)
SIN = CASES / "sin3_1e-3.json"


def balls(array):
    return Vec.of(balls(row) if np.ndim(row) else XP.number(Fraction(row)) for row in array)


def defined(prompted, x, self_attention, scale=None):
    """The read-out of the whole layer, head by head, from the definition."""
    head = prompted.head
    u = product(prompted.embedding, exact(np.array([*x, 1], object)))
    seen = balls([*prompted.tokens, *[u] * self_attention])
    total = [XP.number(0)] * len(prompted.readout)
    for j in range(head.heads):
        qk, v = head.share(len(head.w_q), j), head.share(len(head.w_v), j)
        pairs = [(head.w_q[qk], head.b_q[qk]), (head.w_k[qk], head.b_k[qk]), (head.w_v[v], head.b_v[v])]
        pairs.append((head.w_o[:, v], head.b_o * (j == 0)))
        maps = [attention.Affine(balls(w), balls(b)) for w, b in pairs]
        weights = attention.Projections(*maps, XP.number(Fraction(head.scale)) if scale is None else scale)
        written = attention.head(XP, weights, seen, balls(u))
        total = [t + XP.dot(balls(row), written) for t, row in zip(total, prompted.readout, strict=True)]
    return total


def attended(context, x):
    tokens = attention.Tokens(balls(context.keys), balls(context.values))
    return list(attention.t_softmax(XP, tokens, balls([*x, 1])))


def distance(us, vs):
    return max(XP.abs(u - v).upper for u, v in zip(us, vs, strict=True))


def random_steering(seed, heads, size=1.0):
    rng = np.random.default_rng(seed)
    head = random_head(seed, 6, heads)
    return PromptedHead(head, *(size * rng.normal(size=shape) for shape in [(3, 6), (6, 3), (2, 6)]))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=6, max_size=6))
def test_products_are_exact(entries):
    a, b = np.reshape(entries[:4], (2, 2)), np.array(entries[4:])
    thirds = exact(b) / 3
    assert list(product(a, b)) == list(exact(a) @ exact(b))
    assert list(product(a, a, thirds)) == list(exact(a) @ exact(a) @ thirds)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_the_context_of_a_prompt_is_the_head(seed):
    prompted = random_steering(seed, 3)
    context = prompted.head.context(prompted.tokens, prompted.embedding, prompted.readout)
    x = [Fraction(1, 3), Fraction(-5, 7)]
    alone = replace(prompted, head=prompted.head.alone())
    assert distance(defined(alone, x, False), attended(context, x)) < 1e-100


def test_the_model_that_a_layer_is_run_against_is_the_definition():
    head, tokens = random_head(0, 6, 3), np.random.default_rng(0).normal(size=(3, 6))
    embedding = np.column_stack([np.zeros(6), tokens[0]])
    exact_output = defined(PromptedHead(head, tokens, embedding, np.eye(6)), [Fraction(0)], False)
    assert list(head._self_attention(tokens)[0]) == pytest.approx([float(y.lower) for y in exact_output], abs=1e-12)


def test_without_an_embedding_the_query_token_is_x_and_check_takes_the_context(tmp_path):
    head = layers.Head([[2.0]], [[1.0]], [[1.0]], [[0.1]], b_k=[7.0], scale=0.25)
    context = head.context([[2.0], [-2.0]])
    assert context.keys == ((Fraction(9, 2), 0), (Fraction(5, 2), 0))
    assert context.values == ((2 * Fraction(0.1),), (-2 * Fraction(0.1),))
    result = ap.check(context, target="tanh(x)/5", on="x=-2:2", eps=1e-16)
    assert result.verdict == "certified"
    result.save(tmp_path / "head.json")
    assert ap.check(tmp_path / "head.json", eps=1e-18).verdict == "refuted"  # the float 0.1 is not 1/10


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from([1, 2, 3]), st.booleans(), st.sampled_from([0.1, 1.0]))
def test_the_departures_cover_any_prompt(seed, heads, self_attention, size):
    prompted = random_steering(seed, heads, size)
    bound = sum(PromptedLayer(prompted, read_domain(["x=-1:2", "y=0:pi"]), self_attention).error_terms.values())
    root = 1 / XP.apply("sqrt", XP.number(6 // heads))
    for x in ([-1, 0], [2, 3], [Fraction(1, 2), 1]):
        assert distance(defined(prompted, x, self_attention, root), attended(prompted.context, x)) <= bound


def test_the_self_attention_bound_is_reached():
    head = layers.Head([[1.0, 0]], [[1.0, 0]], [[0, 1.0]], [[1.0]])
    prompted = PromptedHead(head, np.array([[12.0, 1]]), np.array([[1.0, 1], [0, -1]]), np.eye(1))
    bound = PromptedLayer(prompted, read_domain("x=1:1"), True).error_terms["own token"]
    moved = distance(defined(prompted, [1], True), attended(prompted.context, [1]))
    assert moved <= bound < 1.001 * moved


@pytest.mark.parametrize("self_attention", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_prompt_computes_the_target(self_attention, dtype):
    head = random_head(1, 12, 2, dtype)
    made = layers.prompt(head, SIN, self_attention=self_attention)
    assert (made.result.verdict, made.tokens.dtype, made.tokens.shape) == ("certified", dtype, (6, 12))
    prompted = PromptedHead(head, *(part.astype(float) for part in (made.tokens, made.embedding, made.readout)))
    at = made.result.witness["x"]
    error = distance(defined(prompted, [at], self_attention), [XP.apply("sin", XP.number(3 * at))])
    assert made.result.lower <= error <= made.result.approximation < 1.5e-3
    assert made.result.upper == made.result.approximation + made.roundoff
    assert ("own token" in made.result.info) == self_attention


def test_vectors_two_variables_and_a_box_far_from_zero():
    context = fitted(lambda x, y: [x * y, x - y], [(-1, 1)] * 2, 3)
    made = layers.prompt(random_head(2, 16, 2), context, target=["x*y", "x - y"], on=["x=-1:1", "y=-1:1"], eps=0.1)
    assert made.result.verdict == "certified"
    far = fitted(np.log, [(1000, 1001)], 4)
    made = layers.prompt(random_head(3, 8, 1), far, target="log(x)", on="x=1000:1001", eps=1e-5)
    assert made.result.verdict == "certified"


def test_rounding_the_tokens_can_lose_the_bound():
    source = CASES / "sin3_1e-10.json"
    head = random_head(4, 8, 1, "float32")
    assert layers.prompt(head, source).result.verdict == "refuted"
    assert layers.prompt(head, source, dtype="float64").result.verdict == "certified"


def test_a_query_that_is_not_drowned_is_not_certified():
    made = layers.prompt(random_head(5, 8, 1), SIN, self_attention=False)
    exposed = replace(made._layer, self_attention=True)
    assert exposed.certify(made.result.target, made.result.eps, 60).verdict == "undecided"


def test_an_undefined_target_is_refuted():
    made = layers.prompt(random_head(5, 8, 1), SIN, target="sin(3*x)*x/x")
    assert made.result.verdict == "refuted"


def test_a_zero_context_and_no_epsilon():
    made = layers.prompt(random_head(6, 8, 2), ap.Context([[0, 0]], [0]), target="0", on="x=0:0")
    assert made.result.verdict == "certified"
    assert made.result.upper < 1e-12


@pytest.mark.parametrize(
    ("w_q", "w_k", "w_v", "b_q", "complaint"),
    [
        ([1, 1, 0], [1, 1, 0], [9, 1, 1], None, None),
        ([1, 1, 9], [1, 1, 9], [0, 0, 1], None, None),
        ([1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 0], None),
        ([1, 0, 0], [1, 1, 1], [1, 1, 1], None, "query and key matrices together have rank 1"),
        ([1, 1, 0], [0, 1, 1], [1, 1, 1], None, "query and key matrices together have rank 1"),
        ([1, 1, 1], [1, 1, 1], [0, 0, 0], None, "value and output matrices together have rank 0"),
        ([1, 1, 0], [1, 1, 0], [1, 1, 0], None, "too few directions"),
    ],
)
def test_a_head_is_refused_exactly_when_its_rank_is_too_low(w_q, w_k, w_v, b_q, complaint):
    head = layers.Head(np.diag(w_q), np.diag(w_k), np.diag(w_v), np.eye(3), b_q=b_q)
    if complaint is None:
        assert layers.prompt(head, SIN).result.verdict == "certified"
    else:
        with pytest.raises(ap.InputError, match=f"rank-deficient.*{complaint}"):
            layers.prompt(head, SIN)


def test_a_head_that_the_others_drown_out_works_alone():
    head = layers.Head(np.eye(6), np.eye(6), np.eye(6), np.ones((1, 6)), heads=2)
    with pytest.raises(ap.InputError, match=r"head\.alone"):
        layers.prompt(head, SIN)
    assert layers.prompt(head.alone(), SIN).result.verdict == "certified"


def test_round_off_is_infinite_where_a_score_could_overflow():
    prompted = random_steering(0, 1, 1e25)
    layer = PromptedLayer(prompted, read_domain(["x=0:1", "y=0:1"]), True)
    assert roundoff(layer, "float32") == math.inf
    assert roundoff(layer, "float64") < math.inf
    assert layer.certify(read_formulas(["0", "0"]), Fraction(1), 1).verdict != "certified"


def test_a_head_is_frozen():
    weights = np.eye(3)
    head = layers.Head(weights, weights, weights, weights)
    weights[0, 0] = 5
    assert head.w_q[0, 0] == 1
    with pytest.raises(ValueError, match="read-only"):
        head.w_q[0, 0] = 2


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"w_k": np.eye(2)}, r"w_k has shape \(2, 2\), but must have shape \(3, 3\)"),
        ({"w_q": [[1, 2], [3]]}, "rectangular"),
        ({"w_q": np.eye(3) * 1j}, "real numbers"),
        ({"w_v": np.full((3, 3), np.nan)}, "not finite"),
        ({"b_o": [Fraction(1, 3), 0, 0]}, "would round"),
        ({"b_o": [2**53 + 1, 0, 0]}, "would round"),
        ({"heads": 2}, "cannot share"),
        ({"index": 1}, "no head 1"),
        ({"scale": math.inf}, "not finite"),
    ],
)
def test_bad_weights(change, complaint):
    with pytest.raises(ap.InputError, match=complaint):
        layers.Head(**dict.fromkeys(["w_q", "w_k", "w_v", "w_o"], np.eye(3)) | change)


def test_bad_requests():
    head = random_head(0, 4, 1)
    with pytest.raises(ap.InputError, match="relu attention"):
        layers.prompt(head, ap.Context([[1, 0]], [1], "relu"), target="x", on="x=0:1")
    with pytest.raises(ap.InputError, match="would round the head"):
        layers.prompt(head, SIN, dtype="float32")
    with pytest.raises(ap.InputError, match="expected a Head"):
        layers.prompt(None, SIN)
    with pytest.raises(ap.InputError, match="too large for float32"):
        layers.prompt(random_head(0, 4, 1, "float32"), ap.Context([[1e60, 0], [0, 0]], [1, 1]), target="1", on="x=0:1")


def test_a_domain_without_a_known_point_is_not_certified():
    head = layers.Head(*np.random.default_rng(0).standard_normal((4, 8, 8)))
    tanh, nowhere = ap.Context([[1, 0], [-1, 0]], [1, -1]), "sin(x)^2 + cos(x)^2 < 1"
    result = layers.prompt(head, tanh, target="tanh(x)", on="x=-1:1", assume=nowhere, eps=1e-3, timeout=1).result
    assert (result.verdict, result.witness) == ("undecided", None)
