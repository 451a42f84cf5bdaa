#pragma once
// Defines a library's operators through the stable ABI.
//
// That ABI cannot give a schema all the tags that torch.compile goes by. So the Python module withdraws each schema, and
// defines it again with its tags. The kernels stay registered meanwhile.

#include <torchgen_lib/detail/run_module.h>
#include <torchgen_lib/stable/types.h>

#include <map>
#include <memory>

// Each shared library has its own table.
#pragma GCC visibility push(hidden)

namespace torchgen_lib::stable {

// The schemas of one source.
class Schemas {
 public:
  struct Schema {
    std::string op; // As in `myops::scale.out`.
    const char* text;
  };

  explicit Schemas(std::initializer_list<Schema> schemas) {
    for (const auto& [op, text] : schemas) {
      TorchLibraryHandle library = nullptr;
      const auto its_namespace = op.substr(0, op.find(':'));
      TORCH_ERROR_CODE_CHECK(aoti_torch_library_init_fragment(its_namespace.c_str(), __FILE__, __LINE__, &library));
      libraries().emplace(op, Library(library, &aoti_torch_delete_library_object));
      TORCH_ERROR_CODE_CHECK(aoti_torch_library_def(library, text));
    }
  }

  static bool withdraw(const char* op) { return libraries().erase(op) > 0; }

 private:
  // Destroying it removes the schema.
  using Library = std::unique_ptr<TorchLibraryOpaque, decltype(&aoti_torch_delete_library_object)>;

  static std::map<std::string, Library>& libraries() {
    static std::map<std::string, Library> by_operator;
    return by_operator;
  }
};

} // namespace torchgen_lib::stable

#pragma GCC visibility pop

// Each source that defines operators has this, and the linker keeps one copy. A schema is all that can be withdrawn
// here, and has the key "". The generated kernels, which give way to Python's, are in the glue.
extern "C" bool torchgen_lib_withdraw(const char* op, const char* key) noexcept;
extern "C" __attribute__((weak, visibility("default")))
bool torchgen_lib_withdraw(const char* op, const char* key) noexcept {
  return *key == '\0' && torchgen_lib::stable::Schemas::withdraw(op);
}
