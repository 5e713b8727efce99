#include "hotspot/rebuilt_frames.hpp"

namespace hotseam::hotspot {

Result<RebuiltFrames> RebuiltFrames::create(const VmStructs&, const VmLayout&) {
  return RebuiltFrames(nullptr);
}

RebuiltFrames::Written RebuiltFrames::describe(const unwind::ProcessMemory&, const Request&, std::span<char>) const {
  return {0, false};
}

}  // namespace hotseam::hotspot
