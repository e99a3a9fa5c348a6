import html
import re
from collections import Counter

import pytest
from latex2mathml.converter import convert_to_element

from attnproof.report.formulas import assignment, formula
from attnproof.report.graph import layout
from attnproof.report.links import anchor
from attnproof.report.prose import typeset
from attnproof.report.table import escaped
from attnproof.spec import Claim, Real, exp, implies, integer, matrix, real, sin, vector
from attnproof.spec.language.binders import substitute
from attnproof.spec.syntax.parser import parse
from attnproof.spec.syntax.printer import latex


def read_out(markup):
    """What a reader sees, with the marks of plain text for scripts and fraction bars."""
    for tag, mark in {"<sub>": "_", "<sup>": "^", '<span class="below">': "/"}.items():
        markup = str(markup).replace(tag, mark)
    return html.unescape(re.sub("<[^>]*>", "", markup))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<x_ℓ> in ℝ^ℓ", "&lt;x[ℓ]&gt; in ℝ(ℓ)"),
        ("T_relu, t·e_ℓ and x_max.", "T[relu], t·e[ℓ] and x[max]."),
        ("e^{−γ}, 2^(n + 1), x^2.5 and x^2.", "e(−γ), 2(n + 1), x(2.5) and x(2)."),
        ("first_exact.py, a_b_c, x^2y, x^2.5y, x^f(t)", "first_exact.py, a_b_c, x^2y, x^2.5y, x^f(t)"),
        ("x^y^z", "x^y(z)"),
        ("x_{i}^{2}, x^{2}_{i} and {0, 1}^n", "x[i](2), x(2)[i] and {0, 1}(n)"),
        (r"If $x_i^2 < e^{-n}$ then y_j", r"If $x_i^2 &lt; e^{-n}$ then y_j"),
        (r"\sum_{i} x_i^2 and \(y_j\)", r"\sum_{i} x_i^2 and \(y_j\)"),
    ],
)
def test_scripts_are_typeset_only_where_their_extent_is_plain(text, expected):
    assert typeset(text, html.escape, "[{}]", "({})") == expected


@pytest.mark.parametrize("name", ["my_name", "a}b{c", "a\\b", "<b>&amp;", "50% ~ $1^"])
def test_a_name_is_shown_as_it_was_written(name):
    assert read_out(formula(latex(real(name) + 1))).replace("`", "") == f"{name}+1"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("-1/3", "x=−1/3"),
        ([["1", "log(4)"], ["0", "pi/4"]], "x=((1,log(4)),(0,π/4))"),
        ("t ↦ 1 if t == 0 else 0", "x=t↦{1if t=00otherwise"),
        ("{t : t <= 1}", "x={t : t ≤ 1}"),
        ("1e-100", "x=1·10^−100"),
    ],
)
def test_a_witness_is_typeset(value, expected):
    assert read_out(assignment("x", value, ["x"])) == expected


def test_breaking_a_statement_into_boxes_keeps_its_symbols_in_order(findings):
    for tex in {tex for f in findings if f.claim for _, tex in f.claim.lines(True) if r"\_" not in tex}:
        symbols = html.unescape("".join(convert_to_element(tex).itertext()))
        shown = html.unescape(re.sub("<[^>]*>", "", str(formula(tex))))
        assert re.sub(r"[\s()√]", "", shown) == re.sub(r"[\s()]", "", symbols)
        assert shown.count("(") == shown.count(")") >= symbols.count("(")


def test_two_names_in_a_product_of_matrices_stand_apart():
    key, q = matrix("key", 2, 2), vector("q", 2)
    _, tex = Claim("c", [key, q], conclusion=(key @ q)[0] > 0).lines(True)[-1]
    assert re.search(r"key\sq", read_out(formula(tex)))


def test_quotation_marks_open_and_close_in_latex():
    assert escaped('"Min" and ("Max")') == "``Min'' and (``Max'')"


def test_no_two_names_share_an_anchor():
    names = ["a b", "a+b", "a~2b~b", "fact:a", "a", "ℓ₁", "%61"]
    assert len({anchor(name, kind) for name in names for kind in ("", "fact")}) == 2 * len(names)


def test_following_the_lanes_of_the_graph_gives_exactly_the_dependencies(findings):
    rows, read = layout(findings.claims).rows, set()
    for k, row in enumerate(rows):
        assert max(Counter(lane.x for lane in row.lanes).values(), default=1) == 1
        for start in row.leaving:
            lanes = {j: lane for j, other in enumerate(rows) for lane in other.lanes if lane.x == start.x}
            first = last = k
            while lanes[first].top == 0:
                first -= 1
            while lanes[last].bottom is None:
                last += 1
            ends = [other for other in rows[first : last + 1] if any(s.x == start.x for s in other.arriving)]
            read |= {(row.node.name, end.node.name, start.kind) for end in ends}
    expected = {(name, f.id, "uses") for f in findings for name in (*f.uses, *f.cites) if name != f.id}
    assert read == expected | {(f.id, f.repaired_by, "repair") for f in findings if f.repaired_by}


def test_a_word_is_a_subscript_unless_it_could_be_an_index():
    assert read_out(formula(latex(real("x") <= real("x_max")))) == "x≤x_max"
    assert "<sub>" in formula(latex(real("x") <= real("x_max")))
    assert "<sub>" not in formula(latex(real("x") + real("top") <= real("x_top")))


def test_a_hypothesis_that_a_declaration_states_takes_nothing_from_the_conclusion():
    k, t = integer("k"), real("t")
    assert Claim("c", [k], hypotheses=[k >= 1], conclusion=(k > 5) & (k > 0)).lines() == [
        ("for all", "k ∈ ℤ⁺"),
        ("then", "5 < k"),
        ("and", "0 < k"),
    ]
    assert Claim("c", [k], hypotheses=[k >= 0, k < 9], conclusion=k < 10).lines()[-1] == ("then", "k < 10")
    assert Claim("c", [t], hypotheses=[t > 1], conclusion=implies(t > 2, t > 0)).lines()[1] == ("if", "1 < t")


def test_the_named_parts_of_a_long_definition_add_up_to_it():
    value = u1 = real("u1")
    for k in range(2, 6):
        value = sin(value + k) * exp(value) - value / (k + u1)
    lines = Claim("c", [u1], conclusion=value < 1, notation={"N": value}).lines()[2:]
    assert [word for word, _ in lines] == ["where", "with", "with", "with"]
    assert max(len(line) for _, line in lines) < 60
    (_, whole), *parts = (line.split(" = ") for _, line in lines)
    rebuilt = parse(whole, Real)
    for name, part in parts:
        rebuilt = substitute(rebuilt, {real(name): parse(part, Real)})
    assert rebuilt is value


def test_an_entry_of_a_name_that_ends_in_a_subscript_has_brackets():
    shown = [read_out(formula(latex(vector(name, 3)[integer("k")]))) for name in ("b₂", "b_V", "b")]
    assert [text.startswith("(") for text in shown] == [True, True, False]
