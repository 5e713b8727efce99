// Finds optimized code that is invalidated without a trap, and the thread that caused it: the invalidator.
#pragma once

#include "agent/events/deopt/capture.hpp"

namespace hotseam::agent {

// The JVM has written to these cache lines of generated code. It does so to close an nmethod, and to install one.
void on_code_written(unwind::AddressRange lines);

// For the nmethods that were installed before the hook.
void watch_existing_nmethods();

// The methods, declared native, by which a call site gets a new target.
using CallSiteMethods = std::array<unwind::Address, 2>;
void set_call_site_methods(const CallSiteMethods& methods);

// An action of the current thread that may invalidate code. Afterwards, ask `has_invalidated_code` and, if so, call
// `report`. They are two steps because the name of a class is costly to fetch.
class InvalidationCause {
 public:
  // `is_beginning` is false for class loading, of which the agent learns only afterwards.
  explicit InvalidationCause(bool is_beginning);
  InvalidationCause(const InvalidationCause&) = delete;
  InvalidationCause& operator=(const InvalidationCause&) = delete;
  ~InvalidationCause();

  bool has_invalidated_code() const;
  void report(std::string_view cause, std::string_view class_name) const;

 private:
  bool has_begun_;
};

// For a frame that the current thread deoptimizes, because C1's code has asked the JVM to invalidate it.
void on_invalidated_by_itself(const DeoptView& view, unwind::Address thread, const unwind::Frame& frame,
                              unwind::Address nmethod, std::string_view cause);

// Reports the invalidations for which no cause has come since the last call, or as a run ends, all.
void report_unexplained_invalidations(bool is_last);

}  // namespace hotseam::agent
