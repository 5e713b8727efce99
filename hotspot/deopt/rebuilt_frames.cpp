#include "hotspot/deopt/rebuilt_frames.hpp"

#include "hotspot/deopt/frame_lines.hpp"

namespace hotseam::hotspot {

Result<RebuiltFrames> RebuiltFrames::create(const VmStructs& structs, const VmLayout& layout) {
  const Result<ValueLayout> values = read_value_layout(structs, layout);
  if (!values) return values.error();
  if (layout.deoptimizing.array == kAbsent || layout.nmethod.pc_desc_size == 0) {
    return Error{"this JVM does not describe the frames that it rebuilds"};
  }
  return RebuiltFrames(std::make_shared<const ValueLayout>(*values));
}

RebuiltFrames::Written RebuiltFrames::describe(const unwind::ProcessMemory& memory, const Request& request,
                                               std::span<char> room) const {
  return FrameLines(memory, *layout_, request, room).write();
}

}  // namespace hotseam::hotspot
