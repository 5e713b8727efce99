#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace hotseam::agent {

// The names that JVMTI gives to generated code. They are finer than the blobs' own: one blob holds all intrinsics.
class StubNames {
 public:
  void add(uint64_t start, uint64_t size, std::string name) {
    const std::lock_guard lock(mutex_);
    stubs_[start] = {start + size, std::move(name)};
  }

  std::string name_at(uint64_t pc, std::string_view blob_name) {
    const std::lock_guard lock(mutex_);
    auto stub = stubs_.upper_bound(pc);
    // Other blobs hold one stub, and may lie where a stub that was freed had been.
    const bool holds_many = blob_name.starts_with("StubRoutines") || blob_name.ends_with("table chunks");
    if (!holds_many || stub == stubs_.begin() || pc >= (--stub)->second.end) return std::string(blob_name);
    return stub->second.name;
  }

 private:
  struct Stub {
    uint64_t end;
    std::string name;
  };

  std::mutex mutex_;
  std::map<uint64_t, Stub> stubs_;
};

}  // namespace hotseam::agent
