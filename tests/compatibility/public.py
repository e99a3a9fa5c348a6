"""Where the manual describes each module, each class and each command's JSON."""

# A module, and the pages that show its names.
MODULES = {
    "attnproof": ["api"],
    "attnproof.spec": ["stating", "transformers", "api"],
    "attnproof.impl": ["api", "transformers"],
    "attnproof.verify": ["proving", "api", "transformers"],
    "attnproof.rasp": ["programs"],
    "attnproof.layers": ["layers"],
    "attnproof.transformers": ["transformers"],
    "attnproof.plots": ["commands"],
}

_ARITHMETIC = ("api", "To write a construction")
ARRAYS = [("stating", f"| {row}") for row in ("shape |", "indexing |", "along an", "building |", "row by row |")]
_RECORDS = ("stating", "| attention |")

# A class, and the passages that show its members: each is a page and the text that opens a line of it.
CLASSES = {
    "attnproof.Context": [("api", "| `Context(")],
    "attnproof.ContinuityResult": [("formulas", "### The result")],
    "attnproof.Findings": [("api", "| `Findings` |")],
    "attnproof.Result": [("api", "| `Result` |")],
    "attnproof.spec.Affine": [_RECORDS],
    "attnproof.spec.Arithmetic": [_ARITHMETIC],
    "attnproof.spec.Attention": [("transformers", "| `Attention(")],
    "attnproof.spec.Claim": [("stating", "`Claim(")],
    "attnproof.spec.FeedForward": [("transformers", "| `FeedForward(")],
    "attnproof.spec.Layer": [("transformers", "| `Layer(")],
    "attnproof.spec.LayerNorm": [("transformers", "| `LayerNorm(")],
    "attnproof.spec.Network": [_RECORDS],
    "attnproof.spec.Stack": [("transformers", "| `Stack(")],
    "attnproof.spec.Stream": [("transformers", "## Slots")],
    "attnproof.spec.Tokens": [_RECORDS],
    "attnproof.spec.Transformer": [("transformers", "| `Transformer(")],
    "attnproof.spec.Vec": ARRAYS,
    "attnproof.impl.Balls": [_ARITHMETIC, ("api", "| `Balls(")],
    "attnproof.impl.Floats": [_ARITHMETIC],
    "attnproof.impl.Multiprecision": [_ARITHMETIC, ("api", "| `Multiprecision(")],
    "attnproof.impl.Symbolic": [_ARITHMETIC],
    "attnproof.verify.Finding": [("api", "| `Finding` |")],
    "attnproof.verify.Proof": [("proving", "## Scripts")],
    "attnproof.verify.Theorem": [("proving", "| `Theorem`")],
    "attnproof.verify.Reading": [("transformers", "## Proving a claim about slots")],
    "attnproof.rasp.Program": [("programs", "## The language")],
    "attnproof.layers.Head": [("layers", "`Head("), ("layers", "`Head.from_attention("), ("layers", "`head.context(")],
    "attnproof.layers.Prompt": [("layers", "## Prompt a frozen head")],
}

# The manual shows these as results, and no call of them.
MADE_ONLY_BY_US = {
    "Argument",
    "ContinuityResult",
    "Finding",
    "Findings",
    "InputError",
    "Int",
    "Program",
    "Prompt",
    "Proof",
    "Prop",
    "Real",
    "Result",
    "Selector",
    "Theorem",
    "Unproved",
    "Verdict",
}

_KEYS = ("commands", "## JSON")

# A command, and the sections that show the keys of its JSON.
JSON = {
    "verify": [_KEYS],
    "approximate": [_KEYS, ("contexts", "## The context file")],
    "check": [_KEYS],
    "bound": [_KEYS],
    "continuity": [("formulas", "## Continuity")],
    "error": [_KEYS],
}
