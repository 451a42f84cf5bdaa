"""Follows one operator from its declaration to the code that runs."""
