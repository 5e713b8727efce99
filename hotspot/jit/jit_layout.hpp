// Where this JVM keeps what tells of the JIT's choices, and the flags that they go by.
#pragma once

#include "hotspot/jit/compile_commands.hpp"
#include "hotspot/jit/inlining.hpp"
#include "hotspot/layout/deopt_layout.hpp"
#include "hotspot/layout/local_symbols.hpp"
#include "hotspot/layout/value_layout.hpp"

namespace hotseam::hotspot {

struct JitLayout {
  ValueLayout values;
  DeoptLayout deopt;

  // One or more bits in a Method.
  struct Bits {
    Offset word = 0;
    uint32_t mask = 0;
  };
  Bits dont_inline, is_queued, is_not_compilable, is_not_osr_compilable;

  Offset code = 0;  // these three in a Method
  Offset profile = 0;
  Offset counters = 0;
  Offset profile_size = 0;  // these two in a MethodData
  Offset profile_entries = 0;
  Offset counter_masks = kAbsent;    // in a MethodCounters
  Offset stubs = 0;                  // in an nmethod: where its instructions end
  Offset uncounted_bytes = kAbsent;  // there too: those of barriers and the like, which inlining does not go by
  Offset committed_end = 0;          // in a CodeHeap

  InliningLimits limits;
  uint32_t huge_bytes = 0;  // 0 if there is no limit
  bool has_c2 = false;
  bool has_c1 = false;
  Address use_compiler = 0;      // the JVM turns this flag off when it gives up on a full code cache
  uint32_t bytes_kept_free = 0;  // of the code cache, by JDK 8
  LoadedLibrary libjvm;
  CompileCommands commands;
};

// For the JVM of this process, once it has settled its flags. Fails with the name of the first field that it lacks.
Result<JitLayout> read_jit_layout(const VmStructs& structs, const VmLayout& layout);

}  // namespace hotseam::hotspot
