"""The proof kernel, the facts it may cite, and the tactics that drive it."""
