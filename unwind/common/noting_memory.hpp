#pragma once

#include "unwind/common/memory.hpp"

namespace hotseam::unwind {

// Tells afterwards whether any read failed, for work that takes a failure for an absence, and whose result is kept.
template <Memory M>
class NotingMemory {
 public:
  explicit NotingMemory(const M& memory) : memory_(memory) {}

  template <class T>
  bool read(Address address, T& value) const {
    return noted(memory_.read(address, value));
  }
  bool copy(Address address, void* buffer, size_t size) const { return noted(memory_.copy(address, buffer, size)); }

  bool has_failed() const { return has_failed_; }

 private:
  bool noted(bool has_succeeded) const {
    has_failed_ |= !has_succeeded;
    return has_succeeded;
  }

  const M& memory_;
  mutable bool has_failed_ = false;
};

}  // namespace hotseam::unwind
