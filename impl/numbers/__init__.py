"""The number systems: one small adapter for each library."""
