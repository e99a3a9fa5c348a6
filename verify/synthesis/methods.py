"""The three methods, behind the checks that can show each of them to be hopeless."""

import itertools
import time
from collections.abc import Iterator

from attnproof.impl.search.proposals import Proposal, Search
from attnproof.spec.errors import InputError
from attnproof.spec.verdict import Verdict
from attnproof.verify.synthesis import obstacles
from attnproof.verify.synthesis.anchoring import anchored, exp_network, networks
from attnproof.verify.synthesis.fitting import Strategy, fitted
from attnproof.verify.synthesis.task import Outcome, Task

METHODS = ("shortest", "network", "direct")


def grids(search: Search) -> Iterator[Proposal]:
    return itertools.chain(search.constant(), search.grid())


def synthesize(task: Task, method: str) -> Outcome:
    if method not in METHODS:
        raise InputError(f"the method must be shortest, network or direct, not {method!r:.40}")
    if method == "direct" and task.activation is not None:
        raise InputError(
            f"the method direct builds a softmax context; for {task.attention:.40} use shortest or network"
        )
    patience = task.after(1 / 5)
    extent = obstacles.extent(task)
    stuck = extent.verdict != Verdict.CERTIFIED and time.monotonic() < patience
    if hopeless := obstacles.undefined(task, extent) or obstacles.jump(task) or obstacles.polynomial(task):
        return hopeless
    if stuck:
        return task.unfinished(f"the target is not known to be bounded: {extent.reason or 'it exceeds 10^10000'}")
    if method == "network" and task.activation is None:
        return anchored(task, exp_network(task, hint=extent.point))
    strategies: dict[str, Strategy] = {"shortest": Search.shortest, "network": networks, "direct": grids}
    return fitted(task, strategies[method], extent.point)
