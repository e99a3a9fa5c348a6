"""Everyday lemmas get their expected verdict with no script."""

from pathlib import Path

import pytest

import attnproof as ap

CASES = sorted((Path(__file__).parents[2] / "cases" / "claims").glob("*.py"))


@pytest.mark.slow
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_each_claim_of_the_file(path):
    ap.assert_claim(path, timeout=900)


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("sums", ["centred", "swapped", "one_hot", "cauchy_schwarz"]),
        ("attention", ["shift", "dispersed"]),
        ("integers", ["lookup", "doubling"]),
    ],
)
def test_one_of_each_method(file, names):
    ap.assert_claim(CASES[0].with_stem(file), *names, timeout=900)
