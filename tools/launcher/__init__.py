"""What `tools/bazel` and `tools/test` run. It imports only the standard library, as it runs before set-up."""
