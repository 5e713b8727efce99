// Finds optimized code that is invalidated without a trap, and the thread that is to blame.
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

// The current thread is doing something that may invalidate code. It asks `is_guilty` once that is done, and if so
// confesses: the name of a class is not worth fetching before.
class Suspect {
 public:
  // Only call sites and redefinitions can be seen to begin.
  explicit Suspect(bool is_beginning);
  Suspect(const Suspect&) = delete;
  Suspect& operator=(const Suspect&) = delete;
  ~Suspect();

  bool is_guilty() const;
  void confess(std::string_view cause, std::string_view class_name) const;

 private:
  bool has_begun_;
};

// Reports what nobody has confessed to since the last call.
void report_unexplained_invalidations();

}  // namespace hotseam::agent
