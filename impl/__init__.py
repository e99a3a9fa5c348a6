"""What is built: the constructions, and the number systems that they run on."""
