"""Which worker gets which claim."""

import math

from attnproof.api.scheduling import _Queue
from attnproof.api.selection import flat, select
from attnproof.spec import Claim, real


def test_each_worker_takes_its_own_stretch_and_then_the_end_of_another():
    x, told = real("x"), []
    claims = [Claim(name, [x], conclusion=x * x >= -k) for k, name in enumerate("abcdef")]
    queue = _Queue(select(list(flat(claims))), math.inf, 2, told.append)
    assert [queue.take(worker).name for worker in (0, 1, 1, 1, 1, 0)] == list("adefcb")
    assert queue.take(0) is None
    assert told[-1] == "6/6 b"
