// Describes the interpreter frames that a deoptimization is about to build: their locals, expressions and monitors.
#pragma once

#include <memory>
#include <span>

#include "hotspot/layout/vm_layout.hpp"
#include "hotspot/layout/vm_structs.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

struct ValueLayout;

class RebuiltFrames {
 public:
  // Makes no JNI call, and may run before the JVM's flags and heap are final.
  static Result<RebuiltFrames> create(const VmStructs& structs, const VmLayout& layout);

  struct Request {
    Address java_thread;
    Address nmethod;
    Address pc;  // the frame's original return address, which has a PcDesc
    bool with_fields;
  };

  struct Written {
    size_t size;
    bool layout_check_failed;
  };

  // For the deoptimizing thread, just after uncommon_trap or fetch_unroll_info. It neither allocates nor blocks.
  // Lines end in '\n'. Each begins with one byte that is not to be printed: 'v' for the tag set deoptimization, 'o' for
  // deoptimization+oops. If the room runs out, the last line says so.
  Written describe(const unwind::ProcessMemory& memory, const Request& request, std::span<char> room) const;

 private:
  explicit RebuiltFrames(std::shared_ptr<const ValueLayout> layout) : layout_(std::move(layout)) {}

  std::shared_ptr<const ValueLayout> layout_;
};

}  // namespace hotseam::hotspot
