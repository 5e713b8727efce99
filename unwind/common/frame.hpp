#pragma once

#include <cstdint>

#include "base/stack.hpp"
#include "unwind/common/memory.hpp"

namespace hotseam::unwind {

// A place in code: the next instruction of an interrupted thread, or where a call will return to.
class CodeAddress {
 public:
  CodeAddress() = default;
  static CodeAddress interrupted_at(Address pc) { return {pc, false}; }
  static CodeAddress returning_to(Address pc) { return {pc, true}; }

  Address value() const { return value_; }
  bool is_return_address() const { return is_return_address_; }
  // A byte of the instruction at work. A return address may already belong to the next line or function.
  Address instruction() const { return is_return_address_ ? value_ - 1 : value_; }
  // Tells the two kinds apart in a cache.
  uint64_t key() const { return value_ << 1 | (is_return_address_ ? 1 : 0); }

 private:
  CodeAddress(Address value, bool is_return_address) : value_(value), is_return_address_(is_return_address) {}

  Address value_ = 0;
  bool is_return_address_ = false;
};

struct Frame {
  CodeAddress pc;
  Address sp = 0;
  Address fp = 0;
  Address context = 0;  // an interrupted frame's ucontext_t, which has the other registers
};

// Names a module, method or site that has been defined. 0 is none.
using Id = uint64_t;

// What one step found: the site of the frame, if it has one, and then either its caller or the end of the walk.
struct Step {
  Id site = 0;
  std::optional<Frame> caller;
  WalkEnd end = WalkEnd::whole;

  static Step to(Id site, const std::optional<Frame>& caller, WalkEnd otherwise) { return {site, caller, otherwise}; }
  static Step stop(Id site, WalkEnd end) { return {site, std::nullopt, end}; }
};

}  // namespace hotseam::unwind
