import json
import math
import pickle
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
from support import oracle

import attnproof as ap
from attnproof import files

FORMAT_1 = Path(__file__).parent / "data" / "format1.json"
GOOD = {"format": "attnproof/1", "target": ["x"], "domain": [["x", "0", "1"]], "keys": [[0, 0]], "values": [[0.5]]}


def test_a_file_of_the_first_format_is_still_read():
    stated = files.read_context_file(FORMAT_1)
    assert stated.context.keys == ((0, 0), (1, -10))
    assert stated.context.values[1] == (Fraction(22026.465794806718), Fraction(1, 3))
    assert (stated.eps, stated.dtype, str(stated.domain)) == (Fraction(1, 1000), "float64", "x in [0, pi/3], x <= 1")
    result = ap.check(FORMAT_1)
    assert result.verdict == "certified"
    assert result.upper > 3.354e-4  # the bound stored in the file is not believed


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "c.json").write_bytes(FORMAT_1.read_text().replace("\n", "\r\n").encode(encoding))
    assert files.read_context_file(tmp_path / "c.json").to_json() == files.read_context_file(FORMAT_1).to_json()


def test_bare_numbers_are_binary_as_weights_and_as_typed_elsewhere(tmp_path):
    text = json.dumps(GOOD | {"domain": [["x", 0, 0.1]], "epsilon": "E", "keys": [[0.1, 2**53 + 1]]})
    (tmp_path / "c.json").write_text(text.replace('"E"', "0.10000000000000000001"))
    stated = files.read_context_file(tmp_path / "c.json")
    assert stated.context.keys == ((Fraction(0.1), 2**53),)
    assert (stated.domain.ends[0][1].value, stated.eps) == (Fraction(1, 10), Fraction(1, 10) + Fraction(1, 10**20))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"format": "attnproof/2"}, "unknown format"),
        ({"keys": [[math.nan, 0]]}, "finite"),
        ({"keys": [["1e99999999999", 0]]}, "limit"),
        ({"keys": [[True, 0]]}, "finite"),
        ({"keys": [["1/0", 0]]}, "finite"),
        ({"keys": [["0,5", 0]]}, "point"),
        ({"keys": [[0, 0], [0]], "values": [[1], [1]]}, r"keys\[1\] has 1 entries"),
        ({"keys": [], "values": []}, "at least one token"),
        ({"keys": [[0, 0, 0]]}, "needs 2 entries"),
        ({"values": [[1], [2]]}, "1 keys but 2 values"),
        ({"values": [[1, 2]]}, "1 formulas"),
        ({"values": None}, "'values' is missing"),
        ({"epsilon": "0"}, "positive"),
        ({"attention": "sofmax"}, "attention must be"),
        ({"attention": "t + 9^9^9"}, "limit"),
        ({"dtype": "float16"}, "float32 or float64"),
        ({"target": ["y"]}, "unknown name"),
        ({"domain": [["x", "1", "0"]]}, "reversed"),
    ],
)
def test_bad_files_are_refused(tmp_path, change, said):
    (tmp_path / "c.json").write_text(json.dumps(GOOD | change))
    with pytest.raises(ap.InputError, match=said):
        ap.check(tmp_path / "c.json")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "empty"),
        (b"{\n,", "line 2"),
        (b"\x80\x04\x95", "UTF-8"),
        (b"[" * 10**5, "deeply"),
        (b'{"a":1,"a":2}', "twice"),
    ],
    ids=range(5),
)
def test_files_that_are_not_json(tmp_path, content, said):
    (tmp_path / "c.json").write_bytes(content)
    with pytest.raises(ap.InputError, match=said):
        ap.check(tmp_path / "c.json")


def test_limits(tmp_path):
    with (tmp_path / "c.json").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(ap.InputError, match="256 MB"):
        ap.check(tmp_path / "c.json")
    with pytest.raises(ap.InputError, match="1,000,000"):
        ap.Context([[0, 0]] * 1_000_001, [0])


@pytest.mark.parametrize(
    ("typed", "meant"), [("eps", "epsilon"), ("Epsilon", "epsilon"), ("dtyp", "dtype"), ("assumptions", "assume")]
)
def test_an_unknown_field_is_an_error(tmp_path, typed, meant):
    (tmp_path / "c.json").write_text(json.dumps(GOOD | {typed: "1e-9"}))
    with pytest.raises(ap.InputError, match=f"unknown field '{typed}'; the nearest is '{meant}'"):
        ap.check(tmp_path / "c.json")


def test_no_epsilon_beside_a_nested_context_is_ignored(tmp_path):
    path, output = tmp_path / "c.json", {"verdict": "certified", "epsilon": "1", "context": GOOD | {"epsilon": "1"}}
    path.write_text(json.dumps(output))
    assert ap.check(path).eps == 1
    for content, said in [(output | {"epsilon": "1e-9"}, "differs"), ({"eps": "1e-9", "context": GOOD}, "missing")]:
        path.write_text(json.dumps(content))
        with pytest.raises(ap.InputError, match=said):
            ap.check(path)


def test_saving_loses_nothing(tmp_path):
    weights = [
        0.1,
        "0.1",
        "-1/3",
        Fraction(-(2**200) - 1, 2**190),
        10**400,
        "1e-400",
        mpmath.mpf(-3) / 7,
        np.float32(0.1),
    ]
    context = ap.Context([[0, w] for w in weights], weights, "max(t, t/10)")
    before = ap.check(
        context, target="1 if x < 1/3 else undefined", on={"x": ("-sqrt(2)", 0.1)}, assume="x != 0", eps="1/3"
    )
    before.save(tmp_path / "c.json")
    after = ap.check(tmp_path / "c.json")
    assert (after.context, after.to_json(), str(after.domain)) == (context, before.to_json(), str(before.domain))
    assert pickle.loads(pickle.dumps(before)).to_json() == before.to_json()


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    files.write(tmp_path / "out", "old")
    with pytest.raises(KeyboardInterrupt), files.atomic(tmp_path / "out") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]
    with pytest.raises(ap.InputError, match="does not exist"):
        files.write(tmp_path / "no" / "out", "new")


def test_a_result_is_frozen_and_has_no_truth_value():
    result = ap.bound("1/3 if x < 2 else 0", "x=0:1")
    with pytest.raises(TypeError, match="verdict"):
        bool(result)
    with pytest.raises(AttributeError):
        result.upper = 0
    assert "x &lt; 2" in result._repr_html_()
    assert Fraction(result.to_json()["lower"]) < Fraction(1, 3) < Fraction(result.to_json()["upper"])


def test_printed_bounds_stay_on_their_side_of_epsilon():
    shown = ap.bound("1 - 1e-30 + 0*x", "x=0:1", eps=1).to_json()
    assert shown["verdict"] == "certified"
    assert Fraction(shown["upper"]) < 1


@pytest.mark.parametrize("attention", ["softmax", "relu", "gelu", "t^2 if t > 0 else 1"])
@pytest.mark.parametrize("gain", [1, 10**5, 10**40])
def test_calling_a_context_survives_cancellation(attention, gain):
    step = Fraction(1, gain)
    context = ap.Context([[1 + step, 2, "1/3"], [1, 2, "1/3"], [-1, 0, 1]], [[gain, 1], [-gain, 2], [1, 3]], attention)
    queries = np.random.default_rng(0).uniform(-1, 1, (5, 2))
    expected = [list(map(float, oracle.output(context, list(map(Fraction, q))))) for q in queries]
    np.testing.assert_allclose(context(queries), expected, rtol=0, atol=1e-11)


def test_shapes_of_queries():
    context = ap.Context([[1e4, 0], [-1e4, 0]], [1, -1])
    assert context([-1, 1]).tolist() == [-1, 1]
    assert (context(0.5).shape, context(np.zeros((3, 1))).shape, context([]).shape) == ((), (3, 1), (0,))
    with pytest.raises(ap.InputError, match="shape"):
        ap.Context([[0, 0, 0]], [1])(np.zeros((4, 3)))
