// Finds one way from a method's entry to a bytecode, in a fixed amount of memory.
#pragma once

#include <algorithm>
#include <array>

#include "hotspot/code/bytecodes.hpp"
#include "hotspot/code/method_tables.hpp"

namespace hotseam::hotspot {

template <Memory M>
class BytecodePath {
 public:
  BytecodePath(Reads<M>& in, const MethodTables<M>& method) : in_(in), method_(method), code_(in, method.bytecodes()) {}

  // Calls `execute` for each bytecode on a way to `goal`, without that one, and `caught` where the way enters an
  // exception handler. False if it finds none.
  template <class Execute, class Caught>
  bool follow(uint32_t goal, Execute execute, Caught caught) {
    const uint16_t last = search(goal);
    if (last == kNone) return false;
    // Turns the links round.
    uint16_t after = kNone;
    for (uint16_t run = last; run != kNone;) {
      const uint16_t parent = runs_[run].link;
      runs_[run].link = after;
      after = run;
      run = parent;
    }

    for (uint16_t run = 0; run != kNone && in_.ok(); run = runs_[run].link) {
      if (runs_[run].is_handler) caught();
      const uint32_t stop = run == last ? goal : runs_[runs_[run].link].parent_stop;
      uint32_t bci = runs_[run].start;
      while (bci < stop && in_.ok()) {
        const Bytecode code = code_.at(bci);
        execute(code);
        bci = code.next;
      }
      if (bci != stop) in_.fail();
    }
    return in_.ok();
  }

 private:
  static constexpr uint16_t kMostRuns = 512;
  static constexpr uint16_t kNone = kMostRuns;

  // Bytecodes that run one after the other as long as no jump is taken.
  struct Run {
    uint16_t start;
    uint16_t end;          // equal to `start` until it is walked
    uint16_t parent_stop;  // how far the run that leads here is executed
    uint16_t link : 15;    // that run
    uint16_t is_handler : 1;
  };

  // The run that holds the goal.
  uint16_t search(uint32_t goal) {
    count_ = 0;
    add(0, kNone, 0, false);
    for (uint16_t run = 0; run < count_ && in_.ok(); ++run) {
      if (walk(run, goal)) return run;
      if (run + 1 == count_) add_handlers();
    }
    return kNone;
  }

  bool walk(uint16_t run, uint32_t goal) {
    uint32_t bci = runs_[run].start;
    if (walked_run_with(bci) != kNone) return false;
    uint32_t limit = code_.size();
    for (uint16_t i = 0; i < run; ++i) {
      if (runs_[i].start > bci) limit = std::min<uint32_t>(limit, runs_[i].start);
    }
    while (bci < limit && in_.ok()) {
      if (bci == goal) return true;
      const Bytecode code = code_.at(bci);
      if (code.next > code_.size()) in_.fail();
      runs_[run].end = bci = code.next;
      code_.for_each_target(code, [&](uint32_t target) { add(target, run, code.next, false); });
      if (!code.goes_on()) break;
    }
    return false;
  }

  void add_handlers() {
    for (uint32_t i = 0; i < std::min<uint32_t>(method_.handler_count(), kMostRuns) && in_.ok(); ++i) {
      const ExceptionHandler handler = method_.handler(i);
      const uint16_t parent = walked_run_with(handler.covers_from);
      if (parent != kNone) add(handler.bci, parent, handler.covers_from, true);
    }
  }

  void add(uint32_t start, uint16_t parent, uint16_t parent_stop, bool is_handler) {
    if (start >= code_.size()) return in_.fail();
    const auto is_known = [&](const Run& run) { return start == run.start || (start > run.start && start < run.end); };
    if (count_ == kMostRuns || std::any_of(runs_.begin(), runs_.begin() + count_, is_known)) return;
    const auto bci = static_cast<uint16_t>(start);
    runs_[count_++] = {bci, bci, parent_stop, parent, is_handler};
  }

  uint16_t walked_run_with(uint32_t bci) const {
    for (uint16_t i = 0; i < count_; ++i) {
      if (bci >= runs_[i].start && bci < runs_[i].end) return i;
    }
    return kNone;
  }

  Reads<M>& in_;
  const MethodTables<M>& method_;
  Bytecodes<M> code_;
  std::array<Run, kMostRuns> runs_;
  uint16_t count_ = 0;
};

}  // namespace hotseam::hotspot
