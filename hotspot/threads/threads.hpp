// Finds the JVM's record of the current thread, and its name, from a signal handler.
#pragma once

#include <pthread.h>

#include <array>
#include <optional>
#include <span>

#include "hotspot/heap/references.hpp"
#include "hotspot/layout/continuation_layout.hpp"
#include "hotspot/threads/kernel_name.hpp"

namespace hotseam::hotspot {

// What VMStructs does not tell. It is worked out from the main thread once the JVM has started.
struct ThreadLayout {
  pthread_key_t key = 0;  // under which the JVM keeps each thread's Thread
  Offset jni_env = 0;     // in a JavaThread
  Address jni_functions = 0;

  ReferenceLayout references;
  ContinuationLayout continuations;

  bool can_read_java_names = false;
  Address gc_is_active = 0;  // a flag that is set while a pause collects; 0 if there is none

  Offset thread_name = 0;   // in a java.lang.Thread
  Offset string_value = 0;  // in a String
  Offset string_coder = kAbsent;
  Offset array_length = 0;
  Offset array_elements = 0;
  uint8_t element_size = 1;
};

constexpr size_t kLongestThreadName = 1024;

struct ThreadName {
  std::array<char, kLongestThreadName> text;
  uint32_t size = 0;
};

template <Memory M>
int tid_of(const M& memory, const VmLayout& vm, Address thread) {
  Reads in(memory);
  return in.i32(in.word(thread + vm.thread.os_thread) + vm.thread.tid);
}

// Appends as much as fits of a character in modified UTF-8.
inline void append_character(std::span<char> text, uint32_t& size, uint16_t character) {
  const int following = character >= 0x800 ? 2 : character >= 0x80 || character == 0 ? 1 : 0;
  const int lead = following == 0 ? 0 : following == 1 ? 0xc0 : 0xe0;
  for (int i = following; i >= 0 && size < text.size(); --i) {
    text[size++] =
        static_cast<char>(i == following ? lead | character >> (6 * i) : 0x80 | (character >> (6 * i) & 0x3f));
  }
}

// Copies as much as fits of a java.lang.Thread's name, in modified UTF-8 as JVMTI has it, and gives the size. A
// collection leaves references that lead anywhere, so nothing is believed that was read during one.
template <Memory M>
std::optional<uint32_t> read_java_name(Reads<M>& in, const ThreadLayout& layout, Address object, std::span<char> text) {
  const References references(in, layout.references);
  const auto is_collecting = [&] { return layout.gc_is_active != 0 && in.u8(layout.gc_is_active) != 0; };
  if (!layout.can_read_java_names || object == 0 || is_collecting()) return std::nullopt;
  const Address string = references.in_field(object + layout.thread_name);
  const Address array = string == 0 ? 0 : references.in_field(string + layout.string_value);
  if (array == 0) return std::nullopt;
  const Address step = layout.string_coder == kAbsent || in.u8(string + layout.string_coder) != 0 ? 2 : 1;
  const Address start = array + layout.array_elements;
  const Address end = start + Address{in.u32(array + layout.array_length)} * layout.element_size;
  uint32_t size = 0;
  uint64_t word = 0;
  // By words, since a read may be a system call. Objects begin and end on them.
  for (Address at = start; at < end && size < text.size() && in.ok(); at += step) {
    if (at == start || at % kWord == 0) word = in.word(at - at % kWord);
    const auto character = static_cast<uint16_t>(word >> at % kWord * 8 & (step == 2 ? 0xffff : 0xff));
    if (character == 0) return std::nullopt;
    append_character(text, size, character);
  }
  const bool is_unmoved = references.in_field(object + layout.thread_name) == string &&
                          references.in_field(string + layout.string_value) == array;
  return is_unmoved && !is_collecting() && in.ok() ? std::optional(size) : std::nullopt;
}

template <Memory M>
class ThreadView {
 public:
  ThreadView(const M& memory, const VmLayout& vm, const ThreadLayout& layout, Address thread)
      : memory_(memory), vm_(vm), layout_(layout), thread_(thread) {}

  int tid() const { return tid_of(memory_, vm_, thread_); }

  bool is_java_thread() const { return Reads(memory_).word(thread_ + layout_.jni_env) == layout_.jni_functions; }

  // This is the only way to the full names of the collector's and the compilers' threads, which JVMTI hides.
  bool read_name(ThreadName& name) const {
    Reads in(memory_);
    if (in.word(thread_ + layout_.jni_env) == layout_.jni_functions) {
      if (!layout_.can_read_java_names) return false;
      const Address java_object = object(in);
      const std::optional<uint32_t> size = read_java_name(in, layout_, java_object, name.text);
      name.size = size.value_or(0);
      return size && object(in) == java_object && in.ok();
    }
    if (is_watcher()) return copy(kWatcherName, name);
    if (vm_.thread.name == kAbsent) return false;
    // Not every kind of thread has that field, so only printable ASCII is believed.
    const Address text = in.word(thread_ + vm_.thread.name);
    for (name.size = 0; name.size < name.text.size(); ++name.size) {
      const uint8_t character = in.u8(text + name.size);
      if (character < ' ' || character > '~') return character == 0 && name.size != 0 && in.ok();
      name.text[name.size] = static_cast<char>(character);
    }
    return false;
  }

  // Changes when a Java thread's name does, and takes fewer reads. 0 if that cannot be told. A string never changes,
  // and unless the collector moves objects concurrently, only a safepoint frees its address for another.
  uint64_t name_stamp() const {
    const VmLayout::Started* started = vm_.if_started();
    if (started == nullptr || started->safepoint_count == 0 || !layout_.can_read_java_names) return 0;
    if (layout_.references.collector != ReferenceLayout::Collector::updates_at_once || !is_java_thread()) return 0;
    Reads in(memory_);
    const Address java_object = object(in);
    if (java_object == 0) return 0;
    const uint64_t safepoints = in.word(started->safepoint_count);
    const Address name = References(in, layout_.references).in_field(java_object + layout_.thread_name);
    return in.ok() ? mix(mix(mix(0, thread_), name), safepoints) | 1 : 0;
  }

  // Its java.lang.Thread.
  Address object(Reads<M>& in) const {
    const References references(in, layout_.references);
    const Address holder = in.word(thread_ + vm_.thread.object);
    return vm_.thread.object_is_handle ? references.in_handle(holder) : references.current(holder);
  }

 private:
  bool is_watcher() const {
    constexpr uint32_t kWatcherKind = 5;
    Reads in(memory_);
    return vm_.thread.kind != kAbsent &&
           in.u32(in.word(thread_ + vm_.thread.os_thread) + vm_.thread.kind) == kWatcherKind;
  }

  static bool copy(std::string_view text, ThreadName& name) {
    for (name.size = 0; name.size < text.size(); ++name.size) name.text[name.size] = text[name.size];
    return true;
  }

  const M& memory_;
  const VmLayout& vm_;
  const ThreadLayout& layout_;
  Address thread_;
};

}  // namespace hotseam::hotspot
