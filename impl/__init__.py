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
    "gaussian_context",
    "network_to_context",
    "normalize",
    "printed_context",
    "ramp",
    "softmax_attention",
    "threshold",
    "threshold_layers",
]

if TYPE_CHECKING:
    from attnproof.impl.contexts import (
        anchor_shift,
        anchored_context,
        context_to_network,
        gaussian_context,
        network_to_context,
        printed_context,
        softmax_attention,
    )
    from attnproof.impl.mlp import append, normalize, ramp, threshold
    from attnproof.impl.numbers.balls import Balls
    from attnproof.impl.numbers.floats import Floats
    from attnproof.impl.numbers.multiprecision import Multiprecision
    from attnproof.impl.numbers.symbolic import Symbolic
    from attnproof.impl.relu import append_layers, threshold_layers
else:
    __getattr__ = on_demand(
        __name__,
        {
            "ramp": "mlp",
            "threshold": "mlp",
            "append": "mlp",
            "normalize": "mlp",
            "threshold_layers": "relu",
            "append_layers": "relu",
            "network_to_context": "contexts",
            "context_to_network": "contexts",
            "printed_context": "contexts",
            "anchored_context": "contexts",
            "anchor_shift": "contexts",
            "gaussian_context": "contexts",
            "softmax_attention": "contexts",
            "Floats": "numbers.floats",
            "Multiprecision": "numbers.multiprecision",
            "Balls": "numbers.balls",
            "Symbolic": "numbers.symbolic",
        },
    )
