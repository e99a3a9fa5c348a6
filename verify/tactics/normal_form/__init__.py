"""Normal forms, each with its proof: equal expressions become one term, and equal sums one unknown for Z3."""
