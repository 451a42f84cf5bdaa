"""Generates out-of-tree backends, which serve ATen's operators on another device."""
