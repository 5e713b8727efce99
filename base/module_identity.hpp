// How the agent tells the command line which file a module was.
#pragma once

#include <string_view>

namespace hotseam {

// A module with no build-id is recorded with these bytes and a digest in its place (unwind/common/module_digest.hpp).
constexpr std::string_view kDigestMark = "digest1:";

constexpr bool is_digest(std::string_view recorded_id) {
  return recorded_id.starts_with(kDigestMark);
}

// Empty if the linker gave it none.
constexpr std::string_view linkers_build_id(std::string_view recorded_id) {
  return is_digest(recorded_id) ? std::string_view() : recorded_id;
}

// For the converter that the agent runs: paths, with ':' between them, of copies of libraries that have left the disk.
constexpr const char* kRescuedFilesVariable = "HOTSEAM_RESCUED_FILES";

}  // namespace hotseam
