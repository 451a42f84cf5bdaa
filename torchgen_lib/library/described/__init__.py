"""The keys `results` and `checks`: their expressions, and the C++ and Python that they become."""
