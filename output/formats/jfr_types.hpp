// The types in our Flight Recorder files. jfr_types.cpp has their names and fields.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hotseam::output {

enum class JfrType : uint8_t {
  boolean,
  integer,
  long_integer,
  string,

  content_type,
  label,
  description,
  category,
  timestamp,
  timespan,
  data_amount,
  memory_address,
  is_unsigned,

  symbol,
  thread_group,
  thread,
  class_loader,
  module,
  package,
  java_class,
  method,
  frame_type,
  stack_frame,
  stack_trace,
  thread_state,
  compiler,
  bytecode,
  deopt_reason,
  deopt_action,

  execution_sample,
  allocation_sample,
  monitor_enter,
  thread_park,
  deoptimization,
  gc_pause,
  jvm_information,
  active_recording,
  active_setting,

  wall_sample,
  live_object,
  native_allocation,
  perf_sample,
  trapless_deopt,
  span,
  time_sample,
  caveat,
};
constexpr size_t kJfrTypeCount = static_cast<size_t>(JfrType::caveat) + 1;

// Such an event ends with a field for each key of the recording's labels.
constexpr bool has_labels(JfrType type) {
  return (type >= JfrType::execution_sample && type <= JfrType::deoptimization) ||
         (type >= JfrType::wall_sample && type < JfrType::caveat);
}

// The format keeps the lowest numbers for its own records.
constexpr uint64_t jfr_id(JfrType type) {
  return 20 + static_cast<uint64_t>(type);
}

}  // namespace hotseam::output
