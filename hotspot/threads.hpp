// Finds the JVM's record of the current thread, and its name, from a signal handler.
#pragma once

#include <pthread.h>

#include <array>

#include "hotspot/continuation_layout.hpp"
#include "hotspot/references.hpp"

namespace hotseam::hotspot {

// What VMStructs does not tell. It is worked out from the main thread once the JVM has started.
struct ThreadLayout {
  pthread_key_t key = 0;  // under which the JVM keeps each thread's Thread
  Offset jni_env = 0;     // in a JavaThread
  Address jni_functions = 0;

  ReferenceLayout references;
  ContinuationLayout continuations;

  bool can_read_java_names = false;

  Offset thread_name = 0;   // in a java.lang.Thread
  Offset string_value = 0;  // in a String
  Offset string_coder = kAbsent;
  Offset array_length = 0;
  Offset array_elements = 0;
  uint8_t element_size = 1;
  uint8_t character_size = 1;
};

struct ThreadName {
  std::array<char, 128> text;
  uint32_t size = 0;
};

constexpr std::string_view kWatcherName = "VM Periodic Task Thread";

// A few of the JVM's threads have their name only as a constant in its code, and in the kernel's 15 bytes.
constexpr std::string_view complete_kernel_name(std::string_view name) {
  for (const std::string_view whole : {kWatcherName, {"ArchiveWorkerThread"}, {"JFR Sampler Thread"}}) {
    if (name == whole.substr(0, 15)) return whole;
  }
  return name;
}

template <Memory M>
int tid_of(const M& memory, const VmLayout& vm, Address thread) {
  Reads in(memory);
  return in.i32(in.word(thread + vm.thread.os_thread) + vm.thread.tid);
}

template <Memory M>
class ThreadView {
 public:
  ThreadView(const M& memory, const VmLayout& vm, const ThreadLayout& layout, Address thread)
      : memory_(memory), vm_(vm), layout_(layout), thread_(thread) {}

  int tid() const { return tid_of(memory_, vm_, thread_); }

  bool is_java_thread() const { return Reads(memory_).word(thread_ + layout_.jni_env) == layout_.jni_functions; }

  // This is the only way to the full names of the collector's and the compilers' threads, which JVMTI hides. The
  // collector may move a name while it is read, so only printable ASCII that reads the same twice is believed.
  bool read_name(ThreadName& name) const {
    Reads in(memory_);
    const bool is_java = in.word(thread_ + layout_.jni_env) == layout_.jni_functions;
    if (!is_java && is_watcher()) return copy(kWatcherName, name);
    if (is_java ? !layout_.can_read_java_names : vm_.thread.name == kAbsent) return false;
    const TextRef text =
        is_java ? java_name(in) : in.c_string(in.word(thread_ + vm_.thread.name), name.text.size() + 1);
    const uint32_t step = is_java ? layout_.character_size : 1;
    name.size = text.size / step;
    if (name.size == 0 || name.size > name.text.size()) return false;
    for (uint32_t i = 0; i < name.size; ++i) {
      const uint16_t character = step == 2 ? in.u16(text.address + i * step) : in.u8(text.address + i);
      if (character < ' ' || character > '~') return false;
      name.text[i] = static_cast<char>(character);
    }
    return (!is_java || java_name(in).address == text.address) && in.ok();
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

  TextRef java_name(Reads<M>& in) const {
    const References references(in, layout_.references);
    const Address string = references.in_field(object(in) + layout_.thread_name);
    const Address array = references.in_field(string + layout_.string_value);
    // A compact String that needs two bytes a character is not ASCII.
    if (layout_.string_coder != kAbsent && in.u8(string + layout_.string_coder) + 1 != layout_.character_size)
      in.fail();
    return {array + layout_.array_elements, in.u32(array + layout_.array_length) * layout_.element_size};
  }

  const M& memory_;
  const VmLayout& vm_;
  const ThreadLayout& layout_;
  Address thread_;
};

}  // namespace hotseam::hotspot
