"""How close the tanh form of GELU is. Run: attnproof verify examples/gelu_tanh.py"""

from attnproof.spec import Claim, gelu, pi, real, sqrt, tanh

x = real("x")
error = abs(gelu(x) - x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))))

close = Claim(
    "gelu.tanh",
    [x],
    hypotheses=[x >= -10, x <= 10],
    conclusion=error < 5e-4,
    says="The tanh form of GELU is within 5e-4 of GELU on [−10, 10].",
)

closer = Claim(
    "gelu.tanh.closer",
    [x],
    hypotheses=[x >= -10, x <= 10],
    conclusion=error < 4.7e-4,
    says="It is within 4.7e-4.",
    expected="refuted",
    repaired_by="gelu.tanh",
)
