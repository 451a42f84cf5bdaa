bcr_test_module:
  module_path: e2e
  matrix:
    platform: [ubuntu2404]
    bazel: [7.x, 8.x, 9.x]
  tasks:
    run_test_module:
      name: Build and test with torch from a pip hub
      platform: ${{ platform }}
      bazel: ${{ bazel }}
      build_targets: ["//..."]
      test_targets: ["//..."]
