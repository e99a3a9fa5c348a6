"""Certificates for real layers: a prompt in front of a trained attention head, and a ReLU network in floats."""
