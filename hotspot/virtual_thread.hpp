#pragma once

#include "hotspot/threads.hpp"

namespace hotseam::hotspot {

struct VirtualThread {
  static constexpr uint32_t kLongestName = 128;

  uint64_t id;  // 0: none is mounted
  uint32_t name_size;
  std::array<char, 3 * kLongestName> name;  // in modified UTF-8

  void append(uint16_t character) {
    const int following = character >= 0x800 ? 2 : character >= 0x80 || character == 0 ? 1 : 0;
    const int lead = following == 0 ? 0 : following == 1 ? 0xc0 : 0xe0;
    name[name_size++] = static_cast<char>(lead | character >> (6 * following));
    for (int i = following - 1; i >= 0; --i)
      name[name_size++] = static_cast<char>(0x80 | (character >> (6 * i) & 0x3f));
  }
};

// `thread` must be empty.
template <Memory M>
void read_virtual_thread_object(Reads<M>& in, const ThreadLayout& layout, Address object, VirtualThread& thread) {
  const References references(in, layout.references);
  const uint64_t id = in.word(object + layout.continuations.thread_id);
  if (!in.ok()) return;
  thread.id = id;
  if (!layout.can_read_java_names) return;

  const Address string = references.in_field(object + layout.thread_name);
  const Address array = references.in_field(string + layout.string_value);
  const bool is_utf16 = in.u8(string + layout.string_coder) != 0;
  const uint32_t length =
      std::min(in.u32(array + layout.array_length) >> (is_utf16 ? 1 : 0), uint32_t{VirtualThread::kLongestName});
  const Address text = array + layout.array_elements;
  for (Address i = 0; i < length && in.ok(); ++i) thread.append(is_utf16 ? in.u16(text + 2 * i) : in.u8(text + i));
  if (!in.ok()) thread.name_size = 0;
}

// What Thread.currentThread() gives on `java_thread`, if that is not the carrier itself.
template <Memory M>
void read_virtual_thread(const M& memory, const VmLayout& vm, const ThreadLayout* layout, Address java_thread,
                         VirtualThread& thread) {
  thread.id = thread.name_size = 0;
  if (layout == nullptr || java_thread == 0) return;
  const ContinuationLayout& continuations = layout->continuations;
  Reads in(memory);
  if (continuations.entry == kAbsent || in.word(java_thread + continuations.entry) == 0) return;
  const References references(in, layout->references);
  const Address object = references.in_handle(in.word(java_thread + continuations.mounted_thread));
  if (object == references.in_handle(in.word(java_thread + vm.thread.object))) return;
  read_virtual_thread_object(in, *layout, object, thread);
}

}  // namespace hotseam::hotspot
