#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hotseam {

// The memory limits of a process's control groups and of their ancestors, at which the kernel kills a process.
class CgroupMemory {
 public:
  // `groups` is the text of /proc/PID/cgroup. A group that may swap has no such limit.
  CgroupMemory(std::string_view groups, const std::string& mount_point, bool machine_has_swap);

  bool is_limited() const { return !limited_.empty(); }
  // The bytes that are left under the nearest limit, with what the kernel would reclaim. UINT64_MAX if there is none.
  uint64_t room() const;

 private:
  struct Group {
    std::string folder;
    bool is_version_1;

    uint64_t limit() const;
    uint64_t held() const;
  };

  std::vector<Group> limited_;
};

}  // namespace hotseam
