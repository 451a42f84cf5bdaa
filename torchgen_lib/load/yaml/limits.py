"""The limits on what a YAML file can cost."""

MAX_VALUES = 200_000
MAX_ANCHORS = 20_000
MAX_TEXT = 20_000
MAX_DEPTH = 32
