// The cycles of threads that waited for each other's locks.
#pragma once

#include "analysis/spans/code_paths.hpp"

namespace hotseam::spans {

struct Deadlock {
  struct Member {
    std::string thread;
    std::string holds;  // the class of the lock that another member waits for
    CodePath at;        // where it waits itself
  };

  std::vector<Member> members;
  uint64_t first_ns = 0;
  uint64_t last_ns = 0;
};

std::vector<Deadlock> find_deadlocks(const Profile& profile);

}  // namespace hotseam::spans
