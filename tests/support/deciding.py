"""Findings with their theorems, which a worker keeps to itself."""

from attnproof.api.dockets import flat, select
from attnproof.verify.deciding import Run


def with_theorems(*claims):
    docket = select(list(flat(claims)))
    run = Run(docket.named, 600, list(docket.own.values()))
    return [run.decide(docket[name]) for name in docket.chosen]
