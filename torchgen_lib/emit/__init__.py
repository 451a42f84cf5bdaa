"""Pure functions from the model to text, one module for each family of outputs."""
