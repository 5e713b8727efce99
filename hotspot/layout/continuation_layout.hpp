#pragma once

#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

// Where virtual threads are kept. VMStructs tells little of it.
struct ContinuationLayout {
  // In a continuation's entry: the record at the sp of enterSpecial, below which its frames begin.
  static constexpr Offset kParentEntry = 8;
  static constexpr Offset kEntryObject = 16;

  Offset entry = kAbsent;  // these three in a JavaThread
  Offset mounted_thread = 0;
  // Up to JDK 23 a virtual thread poses as its carrier while it sets a timer or wakes another. This still names it.
  Offset posing_thread = kAbsent;
  AddressRange stubs;      // that thaw frames
  Address enter_code = 0;  // these two point to the nmethods of Continuation.enterSpecial and doYield, once they exist
  Address yield_code = 0;
  Address outermost_method = 0;  // Continuation.enter

  Offset thread_id = 0;     // in a java.lang.Thread
  Offset newest_chunk = 0;  // in a Continuation
  Offset chunk_parent = 0;  // from here in a StackChunk. Its sizes and places are in words.
  Offset chunk_size = 0;
  Offset chunk_sp = 0;
  Offset chunk_bottom = kAbsent;  // or, in early builds of JDK 21,
  Offset chunk_arguments = 0;     // the size of what lies past that
  Offset chunk_frames = 0;
};

}  // namespace hotseam::hotspot
