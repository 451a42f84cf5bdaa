[[maybe_unused]] constexpr c10::DispatchKeySet kBelowTracer(c10::DispatchKeySet::FULL_AFTER, c10::DispatchKey::Tracer);

// One call's node in the trace. It is false while nothing is traced.
class Trace {
 public:
  // `functional_name` is for a trace that has been told to write no tensor.
  explicit Trace(const char* name, const char* functional_name = nullptr) {
    if (jit::tracer::isTracing()) {
      state_ = jit::tracer::getTracingState();
      const char* chosen = functional_name && state_->force_outplace ? functional_name : name;
      node_ = state_->createNode(c10::Symbol::fromQualString(chosen), /*num_outputs=*/0);
      jit::tracer::recordSourceLocation(node_);
    }
  }

  explicit operator bool() const { return node_ != nullptr; }

  template <class T>
  void input(const char* name, const T& value) {
    jit::tracer::addInputs(node_, name, value);
  }

  // A trace that writes no tensor has the functional form, which takes no out= argument.
  void destination(const char* name, const Tensor& out) {
    if (!state_->force_outplace) {
      input(name, out);
    }
  }

  // In such a trace, a factory takes its options from the tensor that it would have written.
  void options_of(const Tensor& out) {
    if (state_->force_outplace) {
      options("out", c10::optTypeMetaToScalarType(out.options().dtype_opt()), out.options());
    }
  }

  // The further arguments of the `*_like` factory that stands for a fill.
  void default_options() {
    if (state_->force_outplace) {
      options("options", std::nullopt, TensorOptions());
      input("memory_format", std::optional(MemoryFormat::Preserve));
    }
  }

  // The operators that the kernel calls are not recorded.
  void start() {
    state_->insertNode(node_);
    jit::tracer::setTracingState(nullptr);
  }

  void start_writing(const char* name, const Tensor& written) {
    state_->insertNode(node_);
    jit::tracer::ensureUniqueIfOutOfPlaced(name, written);
    jit::tracer::setTracingState(nullptr);
  }

  template <class... Outputs>
  void finish(const Outputs&... outputs) {
    jit::tracer::setTracingState(std::move(state_));
    (jit::tracer::addOutput(node_, outputs), ...);
  }

 private:
  void options(const char* name, std::optional<ScalarType> dtype, const TensorOptions& rest) {
    input(name, dtype);
    input(name, rest.layout());
    input(name, rest.device());
    input(name, rest.pinned_memory());
  }

  std::shared_ptr<jit::tracer::TracingState> state_;
  jit::Node* node_ = nullptr;
};
