"""The steps that the Bazel and Buck2 rules run. They are private to the rules."""
