#pragma once

#include <iostream>

#include <executorch/runtime/core/event_tracer.h>

namespace executorch::runtime {

// Prints the events that a wrapper reports.
class Tracer : public EventTracer {
 public:
  Tracer() { set_event_tracer_debug_level(EventTracerDebugLogLevel::kIntermediateOutputs); }

  EventTracerEntry start_profiling(const char* name, ChainID, DebugHandle) override {
    std::cout << "tracer_start " << name << std::endl;
    return {};
  }
  Result<bool> log_evalue(const EValue& value, LoggedEValueType) override {
    std::cout << "tracer_output " << *value.toTensor().const_data_ptr<int>() << std::endl;
    return true;
  }
  void end_profiling(EventTracerEntry) override { std::cout << "tracer_end" << std::endl; }

  using Id = DelegateDebugIntId;
  void create_event_block(const char*) override {}
  EventTracerEntry start_profiling_delegate(const char*, Id) override { return {}; }
  void end_profiling_delegate(EventTracerEntry, const void*, size_t) override {}
  void log_profiling_delegate(const char*, Id, et_timestamp_t, et_timestamp_t, const void*, size_t) override {}
  void track_allocation(AllocatorID, size_t) override {}
  AllocatorID track_allocator(const char*) override { return 0; }
  Result<bool> log_intermediate_output_delegate(const char*, Id, const ::executorch::aten::Tensor&) override { return true; }
  Result<bool> log_intermediate_output_delegate(const char*, Id, ArrayRef<::executorch::aten::Tensor>) override { return true; }
  Result<bool> log_intermediate_output_delegate(const char*, Id, const int&) override { return true; }
  Result<bool> log_intermediate_output_delegate(const char*, Id, const bool&) override { return true; }
  Result<bool> log_intermediate_output_delegate(const char*, Id, const double&) override { return true; }
  void set_delegation_intermediate_output_filter(EventTracerFilterBase*) override {}
};

} // namespace executorch::runtime

using executorch::runtime::Tracer;
