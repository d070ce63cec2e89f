"""Trains the voice head, and adds it to a `hissnet` model."""
