#pragma once

#include "unwind/arch.hpp"

namespace hotseam::unwind {

// The frame of one of our own functions, while that runs.
struct OwnFrame {
  const Address* record;  // the caller's frame pointer and the return address, which need not be at the frame's end
  const void* end;

  Frame caller() const { return calling_frame(record[1], reinterpret_cast<Address>(end), record[0]); }
};

// That of the function that calls this.
[[gnu::always_inline]] inline OwnFrame own_frame() {
  return {static_cast<const Address*>(__builtin_frame_address(0)), __builtin_dwarf_cfa()};
}

}  // namespace hotseam::unwind
