// Why the slow spans of each name took longer than the typical ones.
#pragma once

#include "analysis/spans/code_paths.hpp"
#include "analysis/spans/distribution.hpp"
#include "analysis/spans/time_kinds.hpp"

namespace hotseam::spans {

struct Culprit {
  enum class Role : uint8_t { holds, wakes, runs_task, delays, invalidates, traps };

  Role role = Role::holds;
  std::string thread;
  bool is_one_of_several = false;  // threads, of which none did it for most of the time
  std::string through;             // the thread that had the lock, and waited for this one
  Kind doing = Kind::unknown;
  CodePath at;
};

struct Cause {
  Kind kind = Kind::unknown;
  double share = 0;     // of the time by which a slow span exceeds a typical one
  std::string subject;  // the class of the lock as the JVM spells it, or the operation that asked for the safepoint
  bool is_parked = false;
  CodePath at;
  std::optional<Culprit> culprit;
};

struct Explanation {
  std::string name;
  Distribution all;
  uint64_t slow_samples = 0;
  uint64_t open = 0;  // spans that had not ended, as far as samples tell
  uint64_t longest_open_ns = 0;
  std::vector<Cause> causes;  // the largest first; none unless there is a tail
};

// The names with a tail come first, by the time that it costs.
std::vector<Explanation> explain(const Profile& profile, const deopt::Analysis& deopts);

}  // namespace hotseam::spans
