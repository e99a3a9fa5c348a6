"""A transformer's card: its layers by the names of its slots, its pictures, and its file of weights."""

import html
import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import attnproof as ap
from attnproof import impl, rasp
from attnproof.impl.constructions import pairs, programs
from attnproof.spec import Claim, Layer, Stream, Transformer, dimension, integer_vector, real
from attnproof.transformers import run

AUTHOR = """
from attnproof.spec import *

n, d, L = dimension("n"), dimension("d"), dimension("L")
w, X, W = integer_vector("w", n), matrix("X", n, d), matrices("W", L, d, d)
s = Stream(vote=1, mean=1, lead=1)
majority = Transformer(
    [Layer(s.head({"mean": s.vote}), s.feed_forward(lead=s.mean.relu()))],
    embedding=[s.vector(vote=-1), s.vector(vote=1)],
    readout=lambda xp, rows: s.column("lead", rows)[0],
)
Claim("My/claim", [n, w], hypotheses=[n >= 7, ((w == 0) | (w == 1)).all()], conclusion=majority(w) >= 0)

query = Affine([[1, 0], [0, 2]], [1, -1])
head = Attention(query, value=[[0, 1], [1, 1]], scale=0.5, mask="causal", kind="average-hard")
units = FeedForward([[1, -1]], [[2], [1]], tanh)
dense = Transformer([Layer(head, units, norm=LayerNorm(0.25, gain=[1, 2]), norm_first=True)], name="dense")
Y = matrix("Y", 3, 2)
Claim("dense", [Y], conclusion=dense(Y)[0, 0] == dense(Y)[0, 0])

deep = Transformer([Stack(L, lambda k: Layer(Attention(scores=W[k], value=W[k] / 9)))], name="deep")
Claim("deep", [n, d, L, W, X], hypotheses=[L <= 2], conclusion=deep(X)[0, 0] == deep(X)[0, 0])
"""

BARE = """
from attnproof.spec import *

n, d, L = dimension("n"), dimension("d"), dimension("L")
X, W, Y, Z, S = matrix("X", n, d), matrices("W", L, d, d), matrix("Y", n, 3), matrix("Z", 2, 3), matrix("S", n, n)
deep = Stack(L, lambda k: Layer(Attention(scores=W[k], mask="causal"), norm=LayerNorm(0.01)))
Claim("deep", [n, d, L, W, X], hypotheses=[L <= 2], conclusion=deep(X)[0, 0] == deep(X)[0, 0])

s, plain = Stream(x=1, mean=1, lead=1), Attention()
first, second = Layer(s.head({"mean": s.x})), Layer(feed_forward=s.feed_forward(lead=s.mean.relu()))
Claim("chain", [n, Y], conclusion=second(first(Y))[0, 2] >= Y[0, 2])
Claim("short", [Z], conclusion=Stack(2, lambda k: [first, second][k])(Z)[0, 2] <= Z[0, 2], expected="refuted")
Claim("head", [n, Y], conclusion=s.head({"mean": s.x})(Y)[0, 0] == 0)
Claim("weights", [n, Y], conclusion=plain.weights(Y)[0, 0] > 0)
for name, rows in [("sliced", second(first(Y)[:1])), ("turned", Layer(plain)(plain(S).T))]:
    Claim(name, [n, Y, S], conclusion=rows[0, 0] == rows[0, 0])
rows = Layer(plain)(plain.weights(S))
Claim("squared", [n, S], conclusion=rows[0, 0] == rows[0, 0])
"""


def section(folder, name):
    """The words of a card's first transformer, without white space."""
    card = re.search(rf'<article[^>]* id="{re.escape(name)}".*?</article>', (folder / "index.html").read_text(), re.S)[
        0
    ]
    return "".join(html.unescape(re.sub("<[^>]*>", "", re.search("<section.*?</section>", card, re.S)[0])).split())


def in_order(text, *parts):
    return re.search(".*".join(re.escape("".join(part.split())) for part in parts), text)


def value(formula, **variables):
    if isinstance(formula, list):
        return np.array([value(entry, **variables) for entry in formula], dtype=float)
    functions = {"sqrt": np.sqrt, "tanh": np.tanh, "relu": lambda t: np.maximum(t, 0)}
    return eval(formula.replace("^", "**"), functions | variables)


def mapped(weights, x):
    if isinstance(weights, dict):
        return mapped(weights["weight"], x) + weights["bias"]
    return x if weights is None else x @ np.array(weights).T


def applied(part, x):
    if isinstance(part, list):
        for each in part:
            x = applied(each, x)
        return x
    if part["is"] == "Layer":
        for parts, norm in zip([part["heads"], filter(None, [part["feed_forward"]])], part["norm"], strict=True):
            assert not norm or part["norm_first"]
            x = x + sum(applied(each, applied(norm, x) if norm else x) for each in parts)
        return x
    if part["is"] == "LayerNorm":
        return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + part["eps"]) * part["gain"]
    if part["is"] == "FeedForward":
        return mapped(part["output"], value(part["activation"], t=mapped(part["hidden"], x)))
    scores = np.where(part["mask"], mapped(part["query"], x) @ mapped(part["key"], x).T * (part["scale"] or 1), -np.inf)
    gaps = scores - scores.max(1, keepdims=True)
    masses = {"softmax": np.exp(gaps), "average-hard": gaps > -1e-9}[part["kind"]]
    return mapped(part["output"], masses / masses.sum(1, keepdims=True) @ mapped(part["value"], x))


def in_numpy(file):
    tokens = [token for token in (file["start"], *file["tokens"], file["end"]) if token is not None]
    if isinstance(file["embedding"][0], str):
        x = np.array([value(file["embedding"], x=token) for token in tokens])
    else:
        x = np.array(file["embedding"])[np.array(tokens, dtype=int)]
    x = applied(file["layers"], x + np.array(file["positions"] or 0))
    return x if file["readout"] is None else value(file["readout"], X=x)


def weights(folder, name):
    return json.loads((folder / f"{name}.weights.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "build", "arguments"),
    [
        ("transformer.parity", impl.parity_transformer, "c"),
        ("transformer.dyck", impl.dyck_transformer, ""),
        ("transformer.match2", impl.match2_transformer, "nM"),
        ("transformer.induction", impl.induction_transformer, "nV"),
        ("transformer.pairs", impl.pairs_transformer, "nℓtσ"),
        ("transformer.cosine", impl.cosine_transformer, "nℓabσ"),
        ("transformer.cosine.printed", pairs.printed_cosine, "nℓt"),
        ("program.reverse", lambda most: rasp.compile(programs.reverse(3), most), "L"),
        ("program.dyck", lambda most: rasp.compile(programs.dyck(), most), "L"),
    ],
)
def test_the_weights_give_the_models_answer_in_numpy(report, name, build, arguments):
    file = weights(report[1], name)
    model = build(*(int(file["values"][variable]) for variable in arguments))
    assert np.allclose(in_numpy(file), run(model, np.array(file["tokens"], dtype=int)), rtol=0, atol=1e-9)


def test_the_values_meet_the_hypotheses_and_an_erratums_are_its_witness(report):
    findings, folder = report
    files = {f.id: weights(folder, f.id) for f in findings if (folder / f"{f.id}.weights.json").exists()}
    assert files["transformer.cosine.printed"]["values"] == findings["transformer.cosine.printed"].witness
    assert in_numpy(files["transformer.cosine.printed"]) == pytest.approx(0.296, abs=1e-3)
    values, documents = files["transformer.cosine"]["values"], np.array(files["transformer.cosine"]["tokens"])
    assert 0 <= int(values["a"]) <= int(values["b"]) and set(documents.ravel()) == {0, 1} and documents.any(1).all()
    assert int(files["attention.lookup.exact"]["values"]["β"]) >= 2


def test_a_card_has_the_layers_in_order_by_the_names_of_the_slots(report):
    assert in_order(
        section(report[1], "transformer.parity"),
        "Slots: bit, start, position, sign, ones, unit, hit, logit.",
        "token 1 bit = 1",
        "Layer 1, head 1: unmasked uniform head",
        "value bit → ones start → unit",
        "relu(ones − position + unit) − 2·relu(ones − position) + relu(ones − position − unit) → hit",
        "Layer 2, head 1: unmasked softmax head query −c key sign value hit → logit",
        "Layer 2, head 2: unmasked softmax head query c key sign value −hit → logit",
        "The attention of layer 2, head 2",
    )
    assert "layer 2, head 2" in (report[1] / "transformer.parity-2-2.svg").read_text()
    induction = section(report[1], "transformer.induction")
    assert in_order(induction, "token (width V + 1)", "key (previous, first, position) mask j ≤ i value offer → copied")
    assert in_order(section(report[1], "program.dyck"), "opened = count(token == 0, causal)", "Slots:", "Layer 3")


def test_the_json_has_each_definition_that_the_statement_uses(findings):
    found = findings["transformer.parity"].to_json()
    assert {"PARITY", "embedding", "sublayer''", "attention''", "FFN", "softmax"} <= found["definitions"].keys()
    assert all(text.startswith(f"{name}(") for name, text in found["definitions"].items())
    assert findings["threshold"].to_json()["definitions"] == {}
    assert " with u1 = " in findings["transformer.pairs"].to_json()["definitions"]["PAIRS"]


@pytest.mark.slow
def test_an_authors_transformers_get_the_same_from_a_file_and_an_executor(tmp_path):
    (tmp_path / "mine.py").write_text(AUTHOR)
    with ThreadPoolExecutor(1) as executor:
        findings = ap.verify_claims(tmp_path / "mine.py", report=tmp_path, executor=executor)
    assert findings.exit_status == 0
    assert in_order(section(tmp_path, "My~2f~claim"), "vote → mean", "relu(mean) → lead", "n = 8", "layer 1, head 1")
    assert in_order(section(tmp_path, "dense"), "layer norm", "causal average-hard head", "tanh(t)", "layer 1, head 1")
    assert in_order(section(tmp_path, "deep"), "For k = 0", "Round k, layer 1, head 1", "L = 2", "layer 2, head 1")
    assert (tmp_path / "index.html").read_text().count("<summary>Definitions") == 3
    exec(AUTHOR, names := {})
    file = weights(tmp_path, "dense")
    assert np.allclose(in_numpy(file), run(names["dense"], file["tokens"]))
    file = weights(tmp_path, "deep")
    layers = [Layer(names["Attention"](scores=W, value=W / 9)) for W in value(file["values"]["W"])]
    assert np.allclose(in_numpy(file), run(Transformer(layers), file["tokens"]))


@pytest.mark.slow
def test_layers_outside_a_transformer_get_the_same_view(tmp_path):
    (tmp_path / "mine.py").write_text(BARE)
    assert ap.verify_claims(tmp_path / "mine.py", report=tmp_path).exit_status == 0
    assert in_order(section(tmp_path, "deep"), "The layers", "position X For k = 0", "causal softmax head", "norm")
    both = "Slots: x, mean, lead.", "Layer 1, head 1", "x → mean", "Layer 2: feed-forward", "relu(mean) → lead"
    assert in_order(section(tmp_path, "chain"), *both, "An example")
    assert in_order(section(tmp_path, "short"), *both, "At the witness")
    assert in_order(section(tmp_path, "head"), "Slots:", "no residual connection", "x → mean")
    assert in_order(section(tmp_path, "weights"), "Layer 1: unmasked softmax head", "query x key x")
    for cut in ("sliced", "turned", "squared"):  # the second part does not continue the first
        assert "Layer2" not in section(tmp_path, cut)
    assert (tmp_path / "index.html").read_text().count("<summary>The layers") == 3
    exec(BARE, names := {})
    file = weights(tmp_path, "chain")
    assert np.allclose(in_numpy(file), run(Transformer([names["first"], names["second"]]), file["tokens"]))


def test_the_catalogues_stacks_have_their_layers(report):
    assert in_order(section(report[1], "limits.symmetry"), "For k = 0", "softmax head", "layer norm", "feed-forward")
    assert in_order(section(report[1], "incontext.descent"), "position E For k = 0", "linear head", "mask j < N")


@pytest.mark.slow
def test_a_transformer_that_has_changed_since_or_cannot_be_run_is_not_passed_off(tmp_path):
    n, c, s, read = dimension("n"), real("c"), Stream(bit=1, mean=1), ["mean"]
    w, layers, table = integer_vector("w", n), [Layer(s.head({"mean": s.bit}))], [s.vector(bit=0), s.vector(bit=1)]
    late = Transformer(layers, embedding=table, readout=lambda _, rows: s.column(read[0], rows)[0])
    plain, bits = Transformer(layers, embedding=table), ((w == 0) | (w == 1)).all()
    claims = [
        Claim("late", [n, w], hypotheses=[bits], conclusion=late(w) == late(w)),
        Claim("far", [n, c, w], hypotheses=[bits, c > 100], conclusion=plain(w)[0, 0] == w[0]),
    ]
    read[0] = "bit"
    ap.verify_claims(claims, report=tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert page.count('class="transformer"') == 1 and not list(tmp_path.glob("*.weights.json"))
    assert in_order(section(tmp_path, "far"), "bit → mean", "It was not run on an example")
