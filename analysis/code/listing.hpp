// Machine code with its samples, and its hottest regions.
#pragma once

#include "analysis/code/loops.hpp"
#include "analysis/deopt/analysis.hpp"

namespace hotseam::code {

struct Row {
  Instruction instruction;
  uint64_t samples = 0;  // that found the thread about to run it
  uint64_t called = 0;   // in what it calls, but not in that one's callees
  uint32_t scope = 0;
  LoopPlace loop;
  const MachineCode::Target* target = nullptr;
  const JitNote* note = nullptr;  // why its call was not inlined
};

struct Region {
  size_t first = 0;  // rows
  size_t end = 0;
  uint64_t samples = 0;
};

// It points into the profile.
struct Listing {
  const MachineCode* code = nullptr;
  std::vector<Function> functions;  // as the code numbers them
  uint64_t samples = 0;
  std::vector<Row> rows;
  std::vector<Region> regions;  // the hottest first

  // From the innermost.
  std::vector<deopt::Place> places_of(uint32_t scope) const;
};

struct Listings {
  Event event = Event::cpu;
  uint64_t whole = 0;
  size_t left_out = 0;       // pieces of code that have samples too
  std::vector<Listing> all;  // the hottest first
};

struct Wanted {
  std::string method;  // a pattern for it, or for one that is inlined into it; empty for any
  size_t most = 0;
  bool is_whole = false;  // one region with all of it
};

Result<Listings> list_code(const Profile& profile, const Wanted& wanted);

}  // namespace hotseam::code
