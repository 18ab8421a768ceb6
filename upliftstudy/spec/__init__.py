"""Specs and studies: their models, strict loading, and registration."""
