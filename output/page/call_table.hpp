#pragma once

#include <string>
#include <vector>

#include "base/index_table.hpp"
#include "base/packed_table.hpp"

namespace hotseam::output::page {

// Which frames follow which. A frame has few callees, so a callee's place among them is far shorter than its number.
// Frames have their numbers in the page, and the root has the one after the last.
class CallTable {
 public:
  explicit CallTable(uint32_t frame_count) : callers_(frame_count + 1) {}

  // 0 if it is the callee that this caller had last, or its first ever. Else its place among the callees, plus one.
  uint32_t code_of(uint32_t caller, uint32_t callee) {
    Caller& known = callers_[caller];
    if (known.last == callee) return 0;
    if (known.count == 0) {
      known = {1, callee, callee};
      calls_.push_back({caller, callee});
      return 0;
    }
    return code_of_other(caller, callee);
  }

  // For each frame and then the root: how many callees it has, and which.
  std::string encode() &&;

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Caller {
    uint32_t count = 0;
    uint32_t last = kNone;
    uint32_t first = kNone;  // most have no more than these two, and need no search
    uint32_t second = kNone;
  };
  struct Call {
    uint32_t caller = 0;
    uint32_t callee = 0;

    static constexpr std::tuple kMembers{&Call::caller, &Call::callee};
  };

  uint32_t code_of_other(uint32_t caller, uint32_t callee);

  std::vector<Caller> callers_;
  PackedTable<Call> calls_;  // in the order in which they were first seen
  IndexTable places_;        // by caller and callee, from the third on
};

}  // namespace hotseam::output::page
