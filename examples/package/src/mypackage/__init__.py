from mypackage._ops import leaky

__all__ = ["leaky"]
