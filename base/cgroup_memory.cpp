#include "base/cgroup_memory.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam {
namespace {

// Version 1 gives a number above this for no limit.
constexpr uint64_t kNoLimit = uint64_t{1} << 60;

std::string text_of(const std::string& path) {
  const Result<std::string> text = read_file(path, kMebibyte);
  return text ? *text : "";
}

uint64_t number_in(std::string_view text, uint64_t otherwise) {
  const Result<uint64_t> number = parse_number(trim(text), 0, kNoLimit);
  return number ? *number : otherwise;
}

}  // namespace

CgroupMemory::CgroupMemory(std::string_view groups, const std::string& mount_point, bool machine_has_swap) {
  for (const std::string_view line : split(groups, '\n')) {
    const bool is_version_1 = line.substr(line.find(':') + 1).starts_with("memory:/");
    if (!is_version_1 && !line.starts_with("0::/")) continue;
    // A container may have its own group mounted as the root, and then only that one is found.
    for (std::string_view path = line.substr(line.find('/'));; path = path.substr(0, path.rfind('/'))) {
      Group group{std::string(mount_point).append(is_version_1 ? "/memory" : "").append(path), is_version_1};
      const bool may_swap = machine_has_swap && number_in(text_of(group.folder + "/memory.swap.max"), kNoLimit) != 0;
      if (path != "/" && !may_swap && group.limit() != kNoLimit) limited_.push_back(std::move(group));
      if (path.empty()) break;
    }
  }
}

uint64_t CgroupMemory::room() const {
  uint64_t least = UINT64_MAX;
  for (const Group& group : limited_) {
    const uint64_t limit = group.limit();
    least = std::min(least, limit - std::min(limit, group.held()));
  }
  return least;
}

uint64_t CgroupMemory::Group::limit() const {
  return number_in(text_of(folder + (is_version_1 ? "/memory.limit_in_bytes" : "/memory.max")), kNoLimit);
}

// It starts from the total, since the figures in memory.stat lag behind on a large machine.
uint64_t CgroupMemory::Group::held() const {
  const uint64_t total = number_in(text_of(folder + (is_version_1 ? "/memory.usage_in_bytes" : "/memory.current")), 0);
  // Version 1 does not say how much of the kernel's memory is caches.
  uint64_t reclaimable = is_version_1 ? number_in(text_of(folder + "/memory.kmem.usage_in_bytes"), 0) : 0;
  const std::string prefix = is_version_1 ? "total_" : "";
  const std::string figures = text_of(folder + "/memory.stat");
  for (const std::string_view line : split(figures, '\n')) {
    for (const char* name : {"active_file ", "inactive_file ", "slab_reclaimable "}) {
      if (line.starts_with(prefix + name)) reclaimable += number_in(line.substr(line.find(' ')), 0);
    }
  }
  return total - std::min(total, reclaimable);
}

}  // namespace hotseam
