// Unwinds a copy of a stack with libunwind, in another process and at any later time. For the command line only:
// libunwind is not safe inside a JVM.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "unwind/common/frame.hpp"

namespace hotseam::unwind {

// A module as it was loaded when the stack was copied.
struct MappedFile {
  std::string path;      // "[vdso]" stands for the running kernel's
  std::string build_id;  // a file with another one is not used
  Address bias = 0;
  AddressRange range;
};

struct UnwoundFrame {
  size_t file = 0;
  CodeAddress pc;
  Address sp = 0;
  Address fp = 0;
};

struct UnwoundStack {
  std::vector<UnwoundFrame> frames;  // from the innermost
  // `whole` if it reached the snapshot's Java code or, where there is none, the thread's first frame.
  WalkEnd end = WalkEnd::whole;
  Frame last_caller;  // where it stood at the end
};

class ElfImage;

// Keeps the files open from one stack to the next.
class CopiedStackUnwinder {
 public:
  CopiedStackUnwinder();
  ~CopiedStackUnwinder();

  UnwoundStack unwind(const StackSnapshot& start, std::string_view stack, std::span<const MappedFile> files,
                      size_t most_frames = 16384);

 private:
  const ElfImage* image_of(const MappedFile& file);

  std::map<std::pair<std::string, std::string>, std::unique_ptr<ElfImage>> images_;
};

}  // namespace hotseam::unwind
