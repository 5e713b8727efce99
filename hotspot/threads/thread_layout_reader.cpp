#include "hotspot/threads/thread_layout_reader.hpp"

#include <unistd.h>

#include "hotspot/heap/heap_layout_reader.hpp"
#include "hotspot/threads/thread_status.hpp"

namespace hotseam::hotspot {
namespace {

jfieldID find_field(JNIEnv* jni, const char* class_name, const char* name, const char* type) {
  jclass holder = jni->FindClass(class_name);
  jfieldID field = holder != nullptr ? jni->GetFieldID(holder, name, type) : nullptr;
  jni->ExceptionClear();
  if (holder != nullptr) jni->DeleteLocalRef(holder);
  return field;
}

// An instance field's id is its offset above two flag bits. With -Xcheck:jni a hash of the class may be on top.
Offset offset_of(jfieldID field) {
  const auto id = reinterpret_cast<uintptr_t>(field);
  return field == nullptr ? kAbsent : static_cast<Offset>(id >> 2 & ((id & 1) != 0 ? 0x7f : 0xffff));
}

// Arrays' headers differ with the JDK and several flags. The layout that gives the name
// which we know is the right one.
void find_name_layout(const unwind::ProcessMemory& memory, const VmLayout& vm, Address thread, std::string_view known,
                      ThreadLayout& layout) {
  // How references are stored is told by flags.
  if (vm.thread.object == kAbsent || vm.flags.count == 0) return;
  layout.can_read_java_names = true;
  for (const auto& [length, elements] : {std::pair(12, 16), {8, 12}, {16, 24}, {16, 20}}) {
    layout.array_length = length;
    layout.array_elements = elements;
    ThreadName name;
    if (ThreadView(memory, vm, layout, thread).read_name(name) &&
        known == std::string_view(name.text.data(), name.size))
      return;
  }
  layout.can_read_java_names = false;
}

}  // namespace

Address java_thread_of(JNIEnv* jni, jobject thread) {
  static jfieldID eetop = find_field(jni, "java/lang/Thread", "eetop", "J");
  return eetop != nullptr ? jni->GetLongField(thread, eetop) : 0;
}

Result<ThreadLayout> read_thread_layout(const unwind::ProcessMemory& memory, const VmStructs& structs,
                                        const VmLayout& vm, JNIEnv* jni, jobject thread, std::string_view name) {
  const Address java_thread = java_thread_of(jni, thread);
  ThreadLayout layout{.references = read_reference_layout(memory, structs, vm)};
  // musl has fewer keys than glibc, and does not check one.
  const auto keys = static_cast<pthread_key_t>(sysconf(_SC_THREAD_KEYS_MAX));
  while (layout.key < keys && reinterpret_cast<Address>(pthread_getspecific(layout.key)) != java_thread) {
    ++layout.key;
  }
  if (java_thread == 0 || layout.key == keys) return Error{"cannot find where this JVM keeps its threads"};
  layout.jni_env = static_cast<Offset>(reinterpret_cast<Address>(jni) - java_thread);
  layout.jni_functions = reinterpret_cast<Address>(jni->functions);

  layout.thread_name = offset_of(find_field(jni, "java/lang/Thread", "name", "Ljava/lang/String;"));
  layout.string_coder = offset_of(find_field(jni, "java/lang/String", "coder", "B"));
  const bool has_bytes = layout.string_coder != kAbsent;
  layout.string_value = offset_of(find_field(jni, "java/lang/String", "value", has_bytes ? "[B" : "[C"));
  layout.element_size = has_bytes ? 1 : 2;
  find_name_layout(memory, vm, java_thread, name, layout);
  const auto heap = structs.find(VmStructs::Kind::address, "Universe::_collectedHeap");
  for (const char* flag : {"CollectedHeap::_is_gc_active", "CollectedHeap::_is_stw_gc_active"}) {
    const auto offset = structs.find(VmStructs::Kind::offset, flag);
    if (heap && offset) layout.gc_is_active = Reads(memory).word(*heap) + *offset;
  }
  return layout;
}

StatusLayout read_status_layout(JNIEnv* jni) {
  const Offset holder = offset_of(find_field(jni, "java/lang/Thread", "holder", "Ljava/lang/Thread$FieldHolder;"));
  const char* owner = holder == kAbsent ? "java/lang/Thread" : "java/lang/Thread$FieldHolder";
  return {holder, offset_of(find_field(jni, owner, "threadStatus", "I"))};
}

int tid_of(const unwind::ProcessMemory& memory, const VmLayout& vm, JNIEnv* jni, jobject thread) {
  Reads in(memory);
  const Address java_thread = java_thread_of(jni, thread);
  const int tid = in.i32(in.word(java_thread + vm.thread.os_thread) + vm.thread.tid);
  // The thread may have ended meanwhile, and its memory been freed.
  return in.ok() && java_thread_of(jni, thread) == java_thread ? tid : 0;
}

}  // namespace hotseam::hotspot
