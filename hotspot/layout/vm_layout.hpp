// Where things are in this JVM. The differences between JDKs end here: the walker sees no version number.
#pragma once

#include <array>
#include <cstdint>

#include "unwind/common/memory.hpp"

namespace hotseam::hotspot {

using unwind::Address;
using unwind::AddressRange;
using unwind::kWord;
using unwind::Memory;
using unwind::Reads;
using unwind::TextRef;

using Offset = int32_t;
constexpr Offset kAbsent = -1;

// A part of a code blob. JDKs keep its place as a pointer, as an offset from the blob, or as a pointer and an offset.
struct BlobPart {
  Offset pointer = kAbsent;
  Offset offset = kAbsent;
  Offset short_offset = kAbsent;  // 16 more bits to add

  template <Memory M>
  Address in_blob(Reads<M>& in, Address blob) const {
    return (pointer == kAbsent ? blob : in.word(blob + pointer)) + (offset == kAbsent ? 0 : in.i32(blob + offset)) +
           (short_offset == kAbsent ? 0 : in.u16(blob + short_offset));
  }
};

// Where generated code lies.
struct CodeExtent {
  struct Heap {
    Address address = 0;
    AddressRange range;
  };
  AddressRange range;
  AddressRange interpreter;
  Address call_stub_return = 0;
  std::array<Heap, 4> heaps{};
};

struct VmLayout {
  struct CodeCache {
    Address heaps = 0;  // points to a GrowableArray of CodeHeaps, or with `one_heap` to the only one
    bool one_heap = false;
    Offset array_length = 0;
    Offset array_data = 0;
    Offset reserved_start = 0;  // these four in a CodeHeap
    Offset reserved_end = 0;
    Offset segment_map = 0;
    Offset segment_bits = 0;
    Offset block_used = 0;  // from the blob, backwards
    Offset block_header_size = 0;
  } code_cache;

  struct Blob {
    Offset name = 0;
    Offset size = 0;
    Offset frame_words = 0;
    Offset frame_complete = 0;  // its low 16 bits are read: some JDKs have no more
    BlobPart code;
  } blob;

  struct Nmethod {
    Offset method = 0;
    Offset compile_id = 0;
    Offset tier = 0;
    Offset entry_bci = 0;
    Offset original_pc_slot = 0;
    BlobPart deopt_handler;
    BlobPart method_handle_deopt_handler;
    BlobPart pc_descs;
    BlobPart pc_descs_end;
    BlobPart scopes;
    BlobPart metadata;
    Offset pc_desc_size = 0;  // 0 if the scopes cannot be read
    Offset pc_desc_pc = 0;
    Offset pc_desc_scope = 0;
  } nmethod;

  struct Method {
    Offset const_method = 0;
    Offset constants = 0;  // from here in a ConstMethod
    Offset flags = 0;
    Offset code_size = 0;
    Offset name_index = 0;
    Offset signature_index = 0;
    Offset bytecodes = 0;
    uint16_t has_line_table = 0;
    Offset pool_holder = 0;  // from here in a ConstantPool
    Offset pool_length = 0;
    Offset pool_entries = 0;
    Offset source_file_index = kAbsent;  // in the pool, or with `source_file_in_class` in the class
    bool source_file_in_class = false;
    Offset class_name = 0;
    Offset symbol_length = 0;
    Offset symbol_body = 0;
  } method;

  struct Interpreter {
    Address code = 0;  // points to its StubQueue
    Offset buffer = 0;
    Offset buffer_size = 0;
    Offset bcp_slot = 0;             // from the frame pointer
    uint8_t caller_sp_register = 0;  // as a method is entered, where the processor's JDKs differ in that
    // How far an interpreted frame may reach into its caller's unused room for operands.
    uint32_t most_overlap = 0;

    // The sp to go on with, given the one that the frame at `fp` has saved for its caller. 0 if that cannot be.
    Address caller_sp(Address fp, Address saved) const {
      return saved > fp ? saved : fp - saved < most_overlap ? fp + 2 * kWord : 0;
    }

    Offset locals_slot() const { return static_cast<Offset>(bcp_slot + kWord); }
  } interpreter;

  struct Thread {
    Offset anchor = 0;
    Offset anchor_sp = 0;
    Offset anchor_pc = 0;
    Offset anchor_fp = 0;
    Offset call_wrapper_anchor = 0;
    Offset os_thread = 0;
    Offset tid = 0;         // in the OSThread
    Offset kind = kAbsent;  // there too; needed only where the kernel has no names for the JVM's threads
    Offset object = kAbsent;
    bool object_is_handle = false;
    Offset name = kAbsent;  // in a NamedThread
  } thread;

  // A JVM may lack each of the next four groups, which then stays as it is here.
  struct Deoptimizing {
    Offset array = kAbsent;  // in a JavaThread: its vframeArray, while it has one
    Offset frame_count = 0;  // from here in that
    Offset original = 0;
    Offset caller = 0;
  } deoptimizing;

  struct Compiler {
    Offset env = kAbsent;  // in a CompilerThread
    Offset task = 0;       // in that ciEnv
    Offset method = 0;     // from here in that CompileTask
    Offset level = 0;
    Offset osr_bci = 0;
  } compiler;

  struct Heap {
    Address narrow_base = 0;  // these point to the values, which are set as the JVM starts
    Address narrow_shift = 0;
  } heap;

  struct Flags {
    Address table = 0;  // these two point to the values
    Address count = 0;
    Offset size = 0;
    Offset name = 0;
    Offset value = 0;
    Offset origin = 0;
  } flags;

  Address call_stub_return = 0;  // points to the address
  uint8_t excluded_bytes = 0;    // in UNSIGNED5 numbers: 1 where they avoid the zero byte
  bool has_virtual_threads = false;
  bool may_invalidate_by_word = true;  // else the JVM flushes a range when it invalidates code, never a single word

  // What stays the same once the JVM has started. It only saves time.
  struct Started {
    CodeExtent code;
    Address safepoint_count = 0;  // 0 if there is none
  };
  bool has_started = false;
  Started started;

  const Started* if_started() const { return __atomic_load_n(&has_started, __ATOMIC_ACQUIRE) ? &started : nullptr; }
};

}  // namespace hotseam::hotspot
