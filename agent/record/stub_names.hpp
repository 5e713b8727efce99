#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace hotseam::agent {

// The names that JVMTI gives to generated code. They are finer than the blobs' own: one blob holds all intrinsics.
class StubNames {
 public:
  void add(uint64_t start, uint64_t size, std::string_view name) {
    const std::lock_guard lock(mutex_);
    stubs_[start] = {start, start + size, std::string(plain(name))};
  }

  struct Stub {
    uint64_t start;
    uint64_t end;
    std::string name;
  };

  // Empty unless its blob holds many. Other blobs hold one stub, and may lie where a stub that was freed had been.
  std::optional<Stub> stub_at(uint64_t pc, std::string_view blob_name) {
    const std::lock_guard lock(mutex_);
    auto stub = stubs_.upper_bound(pc);
    const bool holds_many = blob_name.starts_with("StubRoutines") || blob_name.ends_with("table chunks");
    if (!holds_many || stub == stubs_.begin() || pc >= (--stub)->second.end) return std::nullopt;
    return stub->second;
  }

  std::string name_at(uint64_t pc, std::string_view blob_name) {
    return stub_at(pc, blob_name).value_or(Stub{.name = std::string(blob_name)}).name;
  }

 private:
  // What JDK 25 calls call_stub is "Stub Generator call_stub_stub" in 26, and "call_stub_stub (stub gen)" in 27.
  static std::string_view plain(std::string_view name) {
    using Affixes = std::pair<std::string_view, std::string_view>;
    for (const auto& [before, after] : {Affixes{"Stub Generator ", "_stub"}, Affixes{"", "_stub (stub gen)"}}) {
      if (!name.starts_with(before) || !name.ends_with(after)) continue;
      return name.substr(before.size(), name.size() - before.size() - after.size());
    }
    return name;
  }

  std::mutex mutex_;
  std::map<uint64_t, Stub> stubs_;
};

}  // namespace hotseam::agent
