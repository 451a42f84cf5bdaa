"""Turns YAML into the model: reads the files, checks them, and derives the operators that they ask for."""
