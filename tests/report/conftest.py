from functools import reduce

import pytest

import attnproof as ap
from attnproof.spec import Claim, real, where

HOSTILE = "</p><script>alert(1)</script> & \\input{secret} $x_1^2$ 100% ~#{ é 漢"


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """The report of an author whose text is markup, and whose names and formulas are very long."""
    folder, x, t = tmp_path_factory.mktemp("hostile"), real(HOSTILE.replace("#", "")), real("t")
    fraction = reduce(lambda below, k: k + t * t / below, range(2, 8), 1 + t * t)
    steps = reduce(lambda inner, k: 2 * where(t < k, inner, t * t + k), range(4), t * t)
    ap.verify_claims(
        Claim("[" + HOSTILE, [x], conclusion=x > 0, says=HOSTILE, source=HOSTILE),
        Claim("averyveryverylongidentifier" * 3, [t], conclusion=sum(k * t * t for k in range(1, 40)) > -(7**90)),
        Claim("nested", [t], conclusion=(fraction > 0) & (steps >= 0), repaired_by="nowhere"),
        report=folder,
    )
    return folder
