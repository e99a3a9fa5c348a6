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
    "boolean_layer",
    "cancel_residual",
    "clip_context",
    "context_to_network",
    "cosine_transformer",
    "descent_layers",
    "dyck_transformer",
    "first_transformer",
    "gaussian_context",
    "if_layer",
    "induction_transformer",
    "layer_norm_hash",
    "lookup_transformer",
    "match2_transformer",
    "mean_head",
    "minmax_layer",
    "network_to_context",
    "normalize",
    "normalize_layers",
    "pairs_transformer",
    "parity_transformer",
    "pieces_layer",
    "printed_context",
    "ramp",
    "select_head",
    "softmax_attention",
    "solved_prompt",
    "square_stack",
    "step_layer",
    "threshold",
    "threshold_layers",
    "zero_test_layer",
]

if TYPE_CHECKING:
    from attnproof.impl.constructions.append import append, append_layers
    from attnproof.impl.constructions.direct import gaussian_context
    from attnproof.impl.constructions.division import normalize_layers
    from attnproof.impl.constructions.elementwise import context_to_network, network_to_context
    from attnproof.impl.constructions.gadgets import (
        boolean_layer,
        cancel_residual,
        if_layer,
        minmax_layer,
        step_layer,
        zero_test_layer,
    )
    from attnproof.impl.constructions.heads import lookup_transformer, mean_head, select_head
    from attnproof.impl.constructions.languages import dyck_transformer, first_transformer, parity_transformer
    from attnproof.impl.constructions.layernorm import layer_norm_hash
    from attnproof.impl.constructions.learning import clip_context, descent_layers
    from attnproof.impl.constructions.normalize import normalize
    from attnproof.impl.constructions.pairs import cosine_transformer, pairs_transformer
    from attnproof.impl.constructions.pieces import pieces_layer, square_stack
    from attnproof.impl.constructions.prompts import solved_prompt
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
            "boolean_layer": "constructions.gadgets",
            "cancel_residual": "constructions.gadgets",
            "if_layer": "constructions.gadgets",
            "minmax_layer": "constructions.gadgets",
            "step_layer": "constructions.gadgets",
            "zero_test_layer": "constructions.gadgets",
            "pieces_layer": "constructions.pieces",
            "square_stack": "constructions.pieces",
            "normalize_layers": "constructions.division",
            "solved_prompt": "constructions.prompts",
            "network_to_context": "constructions.elementwise",
            "context_to_network": "constructions.elementwise",
            "printed_context": "constructions.softmax",
            "anchored_context": "constructions.softmax",
            "anchor_shift": "constructions.softmax",
            "gaussian_context": "constructions.direct",
            "clip_context": "constructions.learning",
            "descent_layers": "constructions.learning",
            "layer_norm_hash": "constructions.layernorm",
            "lookup_transformer": "constructions.heads",
            "mean_head": "constructions.heads",
            "select_head": "constructions.heads",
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
