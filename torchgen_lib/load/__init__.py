"""YAML to model: every check, and the derived operators."""
