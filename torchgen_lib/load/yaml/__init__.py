"""Reads a YAML file as nodes that know their line and column."""
