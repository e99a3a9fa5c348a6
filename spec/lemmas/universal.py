"""The note's corollary for softmax attention again, to be proved without Leshno's theorem."""

from dataclasses import replace

from attnproof.spec.lemmas.softmax import SOFTMAX_UNIVERSAL

UNIVERSAL_DIRECT = replace(
    SOFTMAX_UNIVERSAL,
    id="softmax.universal.direct",
    says="The corollary for T_softmax again, by Gaussian contexts and with no theorem on networks.",
    source="note, corollary, by another proof",
)
