"""Generates lazy backends, which record each call as a node of a graph."""
