import doctest

import pytest

from attnproof.verify.enclosure import inequality, points


@pytest.mark.parametrize("module", [inequality, points])
def test_the_examples_in_the_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert (failed, attempted > 0) == (0, True)
