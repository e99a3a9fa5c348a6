"""Certificates for a prompt in front of a trained attention head."""
