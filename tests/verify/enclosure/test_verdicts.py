import json
import math
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import flint
import pytest

import attnproof as ap
from attnproof.formulas import read_domain, read_formulas
from attnproof.verify.enclosure.problem import Goal, Problem
from attnproof.verify.enclosure.supremum import supremum

CASES = Path(__file__).parents[2] / "cases"
LINE, UNIT, SQUARE, DISC = "x=-1:1", "x=0:1", "x=-1:1 y=-1:1", "x^2 + y^2 <= 1"


def encloses(result, sup):
    return result.lower <= sup * (1 + 1e-8) and sup * (1 - 1e-8) <= result.upper


@pytest.mark.parametrize("row", json.loads((CASES / "contexts.json").read_text()), ids=lambda row: row["file"])
def test_context_files(row):
    result = ap.check(CASES / row["file"])
    assert result.verdict in row["accept"]
    assert encloses(result, float(row["sup"]))
    assert result.upper < result.eps if result.verdict == "certified" else result.lower >= result.eps


@pytest.mark.parametrize("row", json.loads((CASES / "bounds.json").read_text()), ids=lambda row: row["kind"])
def test_formulas(row):
    result = ap.bound(row["formula"], row["domain"], eps=row.get("eps"))
    assert result.verdict in row["accept"]
    assert encloses(result, float(row["sup"])) if "sup" in row else result.upper == math.inf


@pytest.mark.parametrize(
    ("formula", "on", "assume", "sup"),
    [
        ("sqrt(x - 0.1)", "x=0.1:1.1", None, 1),
        ("sqrt(sin(x))", "x=0:pi", None, 1),
        ("sqrt(2 - x^2)", "x=-sqrt(2):sqrt(2)", None, math.sqrt(2)),
        ("sqrt(9*x^2 - 6*x + 1)", UNIT, None, 2),
        ("acos(x/0.3)", "x=-0.3:0.3", None, math.pi),
        ("cbrt(x) - x", LINE, None, 2 / 3**1.5),
        ("x*log(x) if x > 0 else 0", UNIT, None, 1 / math.e),
        ("x^x - 1", UNIT, None, 1 - math.exp(-1 / math.e)),
        ("exp(-1/(1 - x^2)) if abs(x) < 1 else 0", "x=-2:2", None, 1 / math.e),
        ("(1 - cos(x))/x^2 if x != 0 else 0", LINE, None, 0.5),
        ("sin(x)/(x - pi) if x != pi else 0", "x=3:4", None, 1),
        ("(x^2 - 1/9)/(x - 1/3) if x != 1/3 else 0", UNIT, None, 4 / 3),
        ("1/x - 1/sin(x) if x != 0 else 0", LINE, None, 1 / math.sin(1) - 1),
        ("sin(sqrt(x^2 + y^2))/sqrt(x^2 + y^2) if x^2 + y^2 > 0 else 0", SQUARE, None, 1),
        ("x^2*y/(x^2 + y^2) if x != 0 or y != 0 else 0", SQUARE, None, 0.5),
        ("5 if x^2 == 2 else 0", "x=0:2", None, 5),
        ("5 if x < 0.1 else 1", "x=0.1:1", None, 1),
        ("floor(x) + floor(-x)", "x=0:9", None, 1),
        ("max(x, y) - (x + y + abs(x - y))/2", SQUARE, None, 0),
        ("sin(x)^2 + cos(x)^2 - 1", "x=-3:3", None, 0),
        ("exp(-1e100*(x - 0.3)^2)", UNIT, None, 1),
        ("sin(x)", "x=-1e300:1e300", None, 1),
        ("x*y", "x=pi:pi y=0:1", None, math.pi),
        ("1/(1 + 1e-100 - 1) + x", UNIT, None, 1e100),
        ("gelu(x) - relu(x)", "x=-1e6:1e6", None, 0.16997120748),
        (" + ".join(f"x{j}*(1 - x{j})" for j in range(8)), " ".join(f"x{j}=0:0.9" for j in range(8)), None, 2),
        ("sqrt(1 - x^2 - y^2)", SQUARE, DISC, 1),
        ("sqrt(1 - x^2 - y^2)", SQUARE, "hypot(x, y) <= 1", 1),
        ("floor(1e6*x)/1e6 - x", UNIT, None, 1e-6),
        ("x + 2*y", SQUARE, DISC, math.sqrt(5)),
        ("x*y", SQUARE, "x^2 + y^2 == 1", 0.5),
        ("x*y*z", "x=0:1 y=0:1 z=0:1", "x + y + z <= 1", 1 / 27),
        ("1/x", LINE, "x <= -0.5 or x >= 0.25", 4),
        ("log(1.01 - x^2 - y^2)", SQUARE, DISC, math.log(100)),
        ("sqrt((x + y)*(2*y - 2*x + 1))", "x=0:2 y=0:1", "x < y + 0.4", math.sqrt(3.125)),
        ("(x - y)*tanh(1e3*(x - y)) - abs(x - y)", SQUARE, None, 2.784645428e-4),
    ],
)
def test_awkward_maxima(formula, on, assume, sup):
    result = ap.bound(formula, on.split(), assume=assume)
    assert result.verdict == "certified"
    assert encloses(result, sup)
    assert result.upper <= max(result.lower * Fraction(1001, 1000), Fraction(1, 10**50))
    assert result.domain.contains(result.point)


@pytest.mark.parametrize(
    ("formula", "on", "witness"),
    [
        ("(x - 1/3)/(x - 1/3)", UNIT, {"x": Fraction(1, 3)}),
        ("0/(x - 0.123456789)^2", UNIT, {"x": Fraction("0.123456789")}),
        ("sin(1/(x^2 - 2))", "x=0:2", {"x": "sqrt(2)"}),
        ("tan(x)", "x=0:3", {"x": "pi/2"}),
        ("sqrt(x - 1e-40)", UNIT, {"x": 0}),
        ("Piecewise((1, x < 0.3), (2, x > 0.3))", UNIT, {"x": Fraction(3, 10)}),
        ("sin(x)/x if x != 0.5 else 1", LINE, {"x": 0}),
        ("1/(x - y - 0.3)", SQUARE, {"x": Fraction(3, 10), "y": 0}),
    ],
)
def test_undefined_points_are_found_exactly(formula, on, witness):
    result = ap.bound(formula, on.split())
    assert (result.verdict, result.witness) == ("refuted", witness)


def test_a_pole_without_a_closed_form_is_bracketed():
    result = ap.bound("0/(x - cos(x))^2", UNIT)
    assert result.verdict == "refuted"
    assert float(result.witness["x"]) == pytest.approx(0.7390851332151607)


@pytest.mark.parametrize(
    "formula",
    [
        "sin(x)/x^2 if x != 0 else 1",  # the zeros differ in order
        "(sin(x) + 1e-40)/x if x != 0 else 1",  # only one side vanishes
        "x*log(abs(x))/x if x != 0 else 1",
    ],
)
def test_a_guard_does_not_hide_a_pole(formula):
    assert ap.bound(formula, LINE, eps=20).verdict == "refuted"


def test_a_pole_beside_a_value_too_large_to_write():
    result = ap.bound("1/(x + exp(-1e6*(x - 1)^2))", "x=-1:2")
    assert (result.verdict, result.upper) == ("refuted", math.inf)


def test_a_guarded_pole_along_a_line_passes_any_epsilon():
    assert ap.bound("(x - y)/(x + y) if x + y != 0 else 0", SQUARE.split(), eps=1e40).verdict == "refuted"


@pytest.mark.parametrize(("formula", "sup"), [("frac({})", 1), ("mod({}, 3)", 3), ("ceil({0}) - {0}", 1)])
def test_a_fractional_part_is_bounded_however_wild_its_argument(formula, sup):
    result = ap.bound(formula.format("exp(exp(x))"), "x=0:30", eps=4)
    assert (result.verdict, result.upper) == ("certified", sup)


@pytest.mark.parametrize("end", ["1", "pi"])
def test_a_context_at_one_point(end):
    result = ap.check(ap.Context([[1, 0], [-1, 0]], [1, -1]), target="tanh(x)", on=f"x={end}:{end}", eps=1e-30)
    assert result.verdict == "certified"


def test_a_gate_along_a_diagonal_takes_few_boxes():
    gain, gap = 2**20, Fraction(1, 2**10)
    keys = [[gain + gap, 0, 0], [gain - gap, 0, 0], [0, gain + gap, 0], [0, gain - gap, 0]]
    context = ap.Context(keys, [1 / gap, -1 / gap] * 2)
    found = supremum(Problem(read_formulas("max(x, y)"), read_domain(SQUARE.split()), context), Goal(Fraction("1e-6")))
    assert (found.verdict, found.boxes < 3000) == ("certified", True)


def test_many_pieces():
    saw = "Piecewise(" + ", ".join(f"({k} - x, x <= {k})" for k in range(1, 121)) + ")"
    assert ap.bound(saw, "x=0:120").verdict == "certified"
    assert ap.bound(saw, "x=0:120.5").reason == "no branch applies at the witness"


def test_a_jump_across_zero_is_no_pole():
    assert ap.bound("1/(1 if x < cos(x) else -1)", UNIT).verdict == "certified"


def test_an_empty_region_is_never_certified():
    with pytest.raises(ap.InputError, match="empty"):
        ap.bound("x", LINE, assume=["x > 0.5", "x < 0.5"], eps=9)
    assert ap.bound("x", LINE, assume="sin(x)^2 + cos(x)^2 > 1", eps=9, timeout=0.3).verdict == "undecided"


def test_reaching_epsilon_refutes_only_the_strict_claim():
    for formula, on, eps in [("x", "x=0:0.1", "0.1"), ("sin(x)", "x=0:3", "1"), ("x*(1 - x)", UNIT, "0.25")]:
        problem = Problem(read_formulas(formula), read_domain(on))
        assert supremum(problem, Goal(Fraction(eps))).verdict == "refuted"
        assert supremum(problem, Goal(Fraction(eps), strict=False)).verdict == "certified"
    assert ap.check(ap.Context([[1, 0]], ["0.1"]), target="0", on=UNIT, eps=0.1).verdict == "refuted"


def test_tolerances_tighten_the_bounds():
    result = ap.check(CASES / "contexts" / "sin3_1e-6.json", rtol="1e-30")
    assert encloses(result, 7.509280056e-7)
    assert result.upper - result.lower <= result.lower / 10**30


@pytest.mark.parametrize("gain", [1e3, 1e10])
def test_a_token_that_wins_only_on_a_sliver(gain):
    keys = [[gain, -gain * 0.25], [-gain, gain * 0.25], [0, 0]]
    result = ap.check(ap.Context(keys, [0, 0, 3]), target="0", on=LINE)
    assert result.verdict == "certified"
    assert encloses(result, 1)


def test_a_steep_gate_between_groups_that_cancel():
    keys = [[1e8 + 0.01, 0, 0], [1e8 - 0.01, 0, 0], [0, 1e8 + 0.01, 0], [0, 1e8 - 0.01, 0]]
    context = ap.Context(keys, [100, -100, 100, -100])
    assert ap.check(context, target="max(x, y)", on=SQUARE.split(), eps=0.3).verdict == "certified"


def test_cancellation_beyond_float64():
    context = ap.Context([["1e-30", 0], ["-1e-30", 0]], ["1e30", "-1e30"])  # 1e30·tanh(1e-30·x)
    assert ap.check(context, target="x", on=LINE, eps="3.4e-61").verdict == "certified"
    assert ap.check(context, target="x", on=LINE, eps="3.3e-61").verdict == "refuted"


def test_an_activation_must_be_defined_on_the_scores():
    assert ap.check(ap.Context([[1, "-0.1"]], [1], "sqrt"), target="0", on="x=0.1:1.1").verdict == "certified"
    assert ap.check(ap.Context([[1, "-0.1"]], [0], "sqrt"), target="0", on=UNIT).verdict == "refuted"


def test_the_time_limit_gives_sound_bounds():
    result = ap.bound("sin(1e9*x*y)^2 + cos(1e9*x*y)^2", SQUARE.split(), timeout=0.2)
    assert (result.verdict, "time limit" in result.reason, encloses(result, 1)) == ("undecided", True, True)


def test_the_time_limit_holds_while_a_file_is_read(tmp_path):
    content = json.loads((CASES / "contexts" / "anchored.json").read_text())
    (tmp_path / "long.json").write_text(json.dumps({**content, "keys": [[1, 0]] * 9000, "values": [[1]] * 9000}))
    result = ap.check(tmp_path / "long.json", timeout=1e-6)
    assert (result.verdict, result.to_json()["tokens"], "reading" in repr(result)) == ("undecided", None, True)


def test_threads_share_arb():
    def work(k):
        return ap.approximate("exp(x)", LINE, eps=f"1e-{20 + 9 * k}").verdict

    before = flint.ctx.prec
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(4))) == {"certified"}
    assert flint.ctx.prec == before


def test_the_precision_of_arb_is_left_alone():
    before = flint.ctx.prec, flint.ctx.cap
    assert ap.bound("exp(x) - 1 - x", "x=0:1e-40", atol=0).verdict == "certified"
    assert (flint.ctx.prec, flint.ctx.cap) == before


@pytest.fixture(params=["processes", "threads", "dask"])
def executor(request):
    if request.param == "dask":
        distributed = pytest.importorskip("dask.distributed")
        with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
            yield client.get_executor()
    else:
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(2, spawn) if request.param == "processes" else ThreadPoolExecutor(2) as pool:
            yield pool


def test_executors(executor, monkeypatch):
    rounds, submit = [], executor.submit
    monkeypatch.setattr(executor, "submit", lambda *args: rounds.append(None) or submit(*args))
    monkeypatch.setattr("attnproof.verify.enclosure.search.refining._ROUND", 4)
    path = CASES / "contexts" / "sincos_1e-2.json"
    for eps, verdict in (("0.0146", "certified"), ("0.01454", "refuted")):
        result = ap.check(path, eps=eps, executor=executor)
        assert result.verdict == verdict
        assert encloses(result, 0.01454277888)
    assert rounds
