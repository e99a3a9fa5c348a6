"""Programs mean what a plain interpreter says, and so do their transformers."""

import pickle
import random
import runpy
import tracemalloc
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from support.rasp_programs import LETTERS, random_program

from attnproof import InputError, rasp
from attnproof.spec import dimension, vector
from attnproof.spec.rasp import meaning
from attnproof.transformers import attention, run

PROGRAMS = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "programs.py"))["PROGRAMS"]
w = rasp.tokens(3)


def is_balanced(word, opens, closes):
    depths = np.cumsum([(t == opens) - (t == closes) for t in word])
    return depths[-1] == 0 and depths.min() >= 0


def after_the_last_copy(word):
    copies = [j for j in range(len(word) - 1) if word[j] == word[-1]]
    return word[copies[-1] + 1] if copies else -1


OF_A_PREFIX = {
    "majority": (2, lambda x: x.count(1) > x.count(0)),
    "parity": (2, lambda x: sum(x) % 2),
    "dyck": (2, lambda x: is_balanced(x, 0, 1)),
    "shuffle-dyck": (4, lambda x: is_balanced(x, 0, 1) and is_balanced(x, 2, 3)),
    "abc": (3, lambda x: x == sorted([0, 1, 2] * (len(x) // 3))),
    "shift": (3, lambda x: [-1, *x][-2]),
    "pattern": (3, lambda x: x[-3:] == [0, 1, 2]),
    "induction": (3, after_the_last_copy),
}
PURPOSES = {
    **{
        name: (letters, lambda x, f=f: [f(x[: i + 1]) for i in range(len(x))])
        for name, (letters, f) in OF_A_PREFIX.items()
    },
    "reverse": (3, lambda x: x[::-1]),
    "palindrome": (3, lambda x: [x == x[::-1]] * len(x)),
    "histogram": (3, lambda x: [x.count(t) for t in x]),
    "double-histogram": (3, lambda x: [list(Counter(x).values()).count(x.count(t)) for t in x]),
    "most-frequent": (3, lambda x: [max(range(3), key=x.count)] * len(x)),
    "sort": (3, sorted),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_example_meets_its_purpose(name):
    (letters, purpose), program = PURPOSES[name], PROGRAMS[name]
    words = [list(word) for n in (1, 2, 3) for word in product(range(letters), repeat=n)] + [
        [0, 0, 1, 1, 2 % letters] * 2
    ]
    assert [program(word) for word in words] == [purpose(word) for word in words]
    assert np.allclose(run(rasp.compile(program, 10), words[-1]), purpose(words[-1]), rtol=0, atol=1e-8)


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 40))])
def test_random_programs_against_a_plain_interpreter(seed):
    draws = random.Random(seed)
    pair = random_program(draws, 8)
    model = rasp.compile(pair.program, 9)
    for n in (1, 4, 9):
        word = [draws.randrange(LETTERS) for _ in range(n)]
        assert pair.program(word) == pair.plain(word)
        assert np.allclose(run(model, word), pair.plain(word), rtol=0, atol=1e-7)


def test_size_does_not_depend_on_the_length_and_independent_steps_share_a_layer():
    small, large = (rasp.compile(PROGRAMS["shuffle-dyck"], length) for length in (5, 10**9))
    assert list(small.stream.slots) == list(large.stream.slots)
    assert len(small.layers) == len(large.layers) == len(rasp.compile(PROGRAMS["dyck"], 5).layers)
    assert list(attention(rasp.compile(PROGRAMS["histogram"], 5), "012")) == [(0, 0)]


def test_names_and_the_listing():
    ones = rasp.count(w == 1, "causal").named("ones")
    model = rasp.compile(rasp.count(ones > 2).named("head"), 5)
    assert {"ones", "2 < ones", "head′"} <= set(model.stream.slots)
    assert repr(ones % 2 == 0) == "ones = count(token == 1, causal)\n(ones % 2) == 0"
    assert pickle.loads(pickle.dumps(ones)).step is ones.step


def test_integers_do_not_overflow():
    assert (rasp.indices * 2**31 * 2**31 * 4)([0, 0]) == [0, 2**64]


def test_a_default_may_be_a_program_and_a_factor_finite():
    program = rasp.at(w, rasp.indices + 2, w + 5) + w * rasp.indices
    assert program("2101") == [0, 2, 5, 9] == run(rasp.compile(program, 4), "2101").round().tolist()


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda: rasp.count(w == 0) / rasp.length, r"count\(token == 0\) / n cannot be compiled exactly: a mean"),
        (lambda: rasp.at(rasp.indices, 0, 0), r"at\(i\) cannot .*values that it copies"),
        (lambda: rasp.indices * rasp.count(w == 1), r"i \* count\(token == 1\) cannot .*product of two integers"),
        (lambda: rasp.select(rasp.indices, w, lambda key, query: key < query), "its keys .*use a mask"),
        (lambda: rasp.indices.map(abs), "at most 256 values"),
        (lambda: rasp.indices % rasp.length, "a divisor is a constant"),
        (lambda: w % 0, "a divisor is a constant"),
        (lambda: w + 0.5, "integers"),
        (lambda: w.map(str), "integers"),
        (lambda: w & (w == 1), "& takes truth values"),
        (lambda: rasp.count(w), "count takes truth values"),
        (lambda: 0 < w < 2, "no truth value"),
        (lambda: rasp.count(w == 1, "future"), "mask"),
        (lambda: rasp.width(w), r"what select\(\) gives"),
        (lambda: rasp.tokens(0), "from 1 to 256"),
        (lambda: rasp.compile(w + rasp.tokens(2), 5), "one input"),
        (lambda: rasp.compile(rasp.select(w, w, max), 5), "expected a program"),
        (lambda: rasp.compile(w, 0), "max_length must be a positive integer"),
        (lambda: rasp.compile(rasp.indices // 16 % 16, 5), "two divisors"),
        (lambda: run(rasp.compile(w, 2), "012"), "compiled for up to 2 tokens"),
        (lambda: run(rasp.compile(w, 5), "03"), "no token 3"),
        (lambda: w([0, 3]), "letters 0 to 2"),
        (lambda: w([-1]), "letters 0 to 2"),
        (lambda: w([]), "one or more"),
        (lambda: w(vector("x", dimension("n"))), "integer_vector"),
        (lambda: sum([w] * 600), "500 steps deep"),
    ],
)
def test_refusals_name_the_step_and_the_reason(write, cause):
    with pytest.raises(InputError, match=cause):
        write()


def test_a_program_is_no_key():
    with pytest.raises(TypeError, match="unhashable"):
        _ = w in {0, 1}


@pytest.mark.parametrize("mask", [None, "causal", "before"])
def test_a_selector_is_read_a_few_rows_at_a_time(monkeypatch, mask):
    selector = rasp.select(w, w, lambda key, query: key < query, mask)
    programs = [rasp.width(selector), rasp.leftmost(selector, w, -1), rasp.rightmost(selector, w, -1)]
    word = random.Random(0).choices(range(3), k=1001)
    at_once = [program(word) for program in programs]
    monkeypatch.setattr(meaning, "_PAIRS", 30_000)
    tracemalloc.start()
    in_blocks = [program(word) for program in programs]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert in_blocks == at_once and peak < len(word) ** 2
