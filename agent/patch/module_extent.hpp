#pragma once

#include <atomic>

#include "unwind/common/memory.hpp"

namespace hotseam::agent {

// Where a loaded module lies.
struct ModuleExtent {
  unwind::AddressRange whole;
  unwind::AddressRange variables;  // what stays writable once it is relocated

  // The address of the only word in `variables` whose value matches, or 0 if there are several or none. Up to
  // `extra_matches` more are allowed, and then any one of them is given.
  template <class Predicate>
  unwind::Address only_variable(Predicate matches, int extra_matches = 0) const {
    using unwind::kWord;
    unwind::Address found = 0;
    for (unwind::Address at = (variables.start + kWord - 1) / kWord * kWord; at + kWord <= variables.end; at += kWord) {
      if (!matches(std::atomic_ref(*reinterpret_cast<unwind::Address*>(at)).load(std::memory_order_relaxed))) continue;
      if (found != 0 && extra_matches-- == 0) return 0;
      found = at;
    }
    return found;
  }
};

ModuleExtent extent_of(const void* address_in_module);

}  // namespace hotseam::agent
