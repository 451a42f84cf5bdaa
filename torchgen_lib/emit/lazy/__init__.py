"""A lazy backend: its IR nodes, and the kernels that build them. A backend may subclass these generators."""
