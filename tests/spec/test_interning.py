"""Equal terms are one object, whichever thread makes them and whenever the table is swept."""

import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from attnproof.spec import real
from attnproof.spec.language import graph


def test_threads_that_make_one_term_get_one_object(monkeypatch):
    x, together, interval = real("x"), Barrier(4), sys.getswitchinterval()

    def made(_):
        together.wait()
        return [x * k + x for k in range(300)]

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            for _ in range(6):  # each round meets the keys of the last one's dead terms
                monkeypatch.setattr(graph, "_SWEEP_AT", [len(graph._INTERNED) + 200])
                first, *others = threads.map(made, range(4))
                assert all(s is t for other in others for s, t in zip(first, other, strict=True))
                del first, others
    finally:
        sys.setswitchinterval(interval)
