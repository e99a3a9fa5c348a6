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
    from attnproof.impl.constructions.contexts import (
        anchor_shift,
        anchored_context,
        context_to_network,
        gaussian_context,
        network_to_context,
        printed_context,
        softmax_attention,
    )
    from attnproof.impl.constructions.languages import dyck_transformer, first_transformer, parity_transformer
    from attnproof.impl.constructions.mlp import append, normalize, ramp, threshold
    from attnproof.impl.constructions.pairs import cosine_transformer, pairs_transformer
    from attnproof.impl.constructions.relu import append_layers, threshold_layers
    from attnproof.impl.constructions.retrieval import induction_transformer, match2_transformer
    from attnproof.impl.numbers.balls import Balls
    from attnproof.impl.numbers.floats import Floats
    from attnproof.impl.numbers.multiprecision import Multiprecision
    from attnproof.impl.numbers.symbolic import Symbolic
else:
    __getattr__ = on_demand(
        __name__,
        {
            "ramp": "constructions.mlp",
            "threshold": "constructions.mlp",
            "append": "constructions.mlp",
            "normalize": "constructions.mlp",
            "threshold_layers": "constructions.relu",
            "append_layers": "constructions.relu",
            "network_to_context": "constructions.contexts",
            "context_to_network": "constructions.contexts",
            "printed_context": "constructions.contexts",
            "anchored_context": "constructions.contexts",
            "anchor_shift": "constructions.contexts",
            "gaussian_context": "constructions.contexts",
            "softmax_attention": "constructions.contexts",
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
