"""Writes the first operator file of a library that is built already."""
