"""Diagnostics, text templates and output files."""
