#pragma once

#include "hotspot/threads/threads.hpp"

namespace hotseam::hotspot {

struct VirtualThread {
  uint64_t id;  // 0: none is mounted
  uint32_t name_size;
  std::array<char, kLongestThreadName> name;  // in modified UTF-8
};

// `thread` must be empty.
template <Memory M>
void read_virtual_thread_object(Reads<M>& in, const ThreadLayout& layout, Address object, VirtualThread& thread) {
  const uint64_t id = in.word(object + layout.continuations.thread_id);
  if (!in.ok()) return;
  thread.id = id;
  thread.name_size = read_java_name(in, layout, object, thread.name).value_or(0);
}

// The one whose code runs on `java_thread`. With `as_it_poses`, only if Thread.currentThread() gives it.
template <Memory M>
void read_virtual_thread(const M& memory, const VmLayout& vm, const ThreadLayout* layout, Address java_thread,
                         VirtualThread& thread, bool as_it_poses = false) {
  thread.id = thread.name_size = 0;
  if (layout == nullptr || java_thread == 0) return;
  const ContinuationLayout& continuations = layout->continuations;
  Reads in(memory);
  if (continuations.entry == kAbsent || in.word(java_thread + continuations.entry) == 0) return;
  const References references(in, layout->references);
  const Address carrier = references.in_handle(in.word(java_thread + vm.thread.object));
  for (const Offset place : {continuations.mounted_thread, as_it_poses ? kAbsent : continuations.posing_thread}) {
    const Address object = place != kAbsent ? references.in_handle(in.word(java_thread + place)) : 0;
    if (object != 0 && object != carrier) return read_virtual_thread_object(in, *layout, object, thread);
  }
}

}  // namespace hotseam::hotspot
