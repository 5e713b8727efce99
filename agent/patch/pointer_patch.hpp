#pragma once

#include <atomic>

#include "unwind/common/memory.hpp"

namespace hotseam::agent {

// Puts a function of ours in one of the JVM's function pointers. It must never be freed, since calls may come at any
// time.
template <class Function>
class PointerPatch {
 public:
  void apply(unwind::Address place, Function* replacement) {
    if (place_ != nullptr) return;
    place_ = reinterpret_cast<Function**>(place);
    replacement_ = replacement;
    original_ = *place_;
    std::atomic_ref(*place_).store(replacement);
  }

  // If another tool has patched it since, that one calls ours, which then has to stay.
  void restore() {
    Function* expected = replacement_;
    if (place_ != nullptr && std::atomic_ref(*place_).compare_exchange_strong(expected, original_)) place_ = nullptr;
  }

  Function* original() const { return original_; }

 private:
  Function** place_ = nullptr;
  Function* replacement_ = nullptr;
  std::atomic<Function*> original_ = nullptr;
};

}  // namespace hotseam::agent
