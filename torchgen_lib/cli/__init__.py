"""The commands, each imported on demand."""
