"""What is built: the constructions, and the number systems that they run on."""

from typing import TYPE_CHECKING

from attnproof.spec.lazy import on_demand

__all__ = [
    "Balls",
    "Floats",
    "Multiprecision",
    "Symbolic",
    "anchor_shift",
    "anchored_context",
    "append",
    "append_layers",
    "context_to_network",
    "cosine_transformer",
    "dyck_transformer",
    "first_transformer",
    "gaussian_context",
    "induction_transformer",
    "match2_transformer",
    "network_to_context",
    "normalize",
    "pairs_transformer",
    "parity_transformer",
    "printed_context",
    "ramp",
    "softmax_attention",
    "threshold",
    "threshold_layers",
]

if TYPE_CHECKING:
    from attnproof.impl.constructions.append import append, append_layers
    from attnproof.impl.constructions.direct import gaussian_context
    from attnproof.impl.constructions.elementwise import context_to_network, network_to_context
    from attnproof.impl.constructions.languages import dyck_transformer, first_transformer, parity_transformer
    from attnproof.impl.constructions.normalize import normalize
    from attnproof.impl.constructions.pairs import cosine_transformer, pairs_transformer
    from attnproof.impl.constructions.retrieval import induction_transformer, match2_transformer
    from attnproof.impl.constructions.softmax import anchor_shift, anchored_context, printed_context, softmax_attention
    from attnproof.impl.constructions.threshold import ramp, threshold, threshold_layers
    from attnproof.impl.numbers.balls import Balls
    from attnproof.impl.numbers.floats import Floats
    from attnproof.impl.numbers.multiprecision import Multiprecision
    from attnproof.impl.numbers.symbolic import Symbolic
else:
    __getattr__ = on_demand(
        __name__,
        {
            "ramp": "constructions.threshold",
            "threshold": "constructions.threshold",
            "append": "constructions.append",
            "normalize": "constructions.normalize",
            "threshold_layers": "constructions.threshold",
            "append_layers": "constructions.append",
            "network_to_context": "constructions.elementwise",
            "context_to_network": "constructions.elementwise",
            "printed_context": "constructions.softmax",
            "anchored_context": "constructions.softmax",
            "anchor_shift": "constructions.softmax",
            "gaussian_context": "constructions.direct",
            "softmax_attention": "constructions.softmax",
            "pairs_transformer": "constructions.pairs",
            "cosine_transformer": "constructions.pairs",
            "first_transformer": "constructions.languages",
            "parity_transformer": "constructions.languages",
            "dyck_transformer": "constructions.languages",
            "match2_transformer": "constructions.retrieval",
            "induction_transformer": "constructions.retrieval",
            "Floats": "numbers.floats",
            "Multiprecision": "numbers.multiprecision",
            "Balls": "numbers.balls",
            "Symbolic": "numbers.symbolic",
        },
    )
