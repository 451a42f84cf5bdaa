workspace(name = "rules_torchgen")

load("//rules:repositories.bzl", "torchgen_repositories")

torchgen_repositories()
