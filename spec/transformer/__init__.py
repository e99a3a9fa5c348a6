"""The parts of a transformer, each defined once over any number system."""
