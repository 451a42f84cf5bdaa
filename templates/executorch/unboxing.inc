namespace runtime = ::executorch::ET_RUNTIME_NAMESPACE;
using ::executorch::runtime::Error;
using ::executorch::runtime::EValue;
using Context = runtime::KernelRuntimeContext;
using Stack = ::executorch::runtime::Span<EValue*>;
using runtime::Kernel;

// A program gives every argument, those with defaults too, and then the place of the result.
[[maybe_unused]] bool has_size(Context& context, Stack stack, size_t size, [[maybe_unused]] const char* name) {
  if (stack.size() != size) {
    ET_LOG(Error, "%s takes %u values, not %u", name, static_cast<unsigned>(size), static_cast<unsigned>(stack.size()));
    context.fail(Error::InvalidProgram);
  }
  return stack.size() == size;
}
