#include "hotspot/threads/owner_reader.hpp"

#include <algorithm>

#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {
namespace {

// The owner locked it before it was contended, and has not yet noticed that it has become a monitor.
constexpr Address kAnonymousOwner = 1;
constexpr Address kDeflaterMark = 2;
constexpr uint32_t kMostStackedLocks = 8;

LockOwner owned_by(LockOwner owner, const WaiterPlace& place) {
  const bool is_there = place.state != WaiterPlace::State::unknown && place.state != WaiterPlace::State::gone;
  owner.kind = is_there ? LockOwner::Kind::found : LockOwner::Kind::unknown;
  owner.place = place;
  return owner;
}

}  // namespace

Result<OwnerLayout> read_owner_layout(const VmStructs& structs, const VmLayout& vm) {
  VmLookup lookup(structs);
  const auto optional = [&](std::string_view name) { return lookup.has(name) ? lookup.offset({name}) : kAbsent; };
  OwnerLayout layout{.owner = lookup.offset({"ObjectMonitor::_owner"}),
                     .stack_locker = optional("ObjectMonitor::_stack_locker"),
                     .stack_base = lookup.offset({"JavaThread::_stack_base", "Thread::_stack_base"}),
                     .stack_size = lookup.offset({"JavaThread::_stack_size", "Thread::_stack_size"}),
                     .state = lookup.offset({"JavaThread::_thread_state"}),
                     .owner_id = optional("JavaThread::_monitor_owner_id"),
                     .mirror = lookup.offset({"Klass::_java_mirror"})};
  if (const Offset stack = optional("JavaThread::_lock_stack"); stack != kAbsent) {
    layout.lock_stack_top = stack + lookup.offset({"LockStack::_top"});
    layout.lock_stack_base = stack + lookup.offset({"LockStack::_base[0]"});
  }
  if (const Result<JdkClasses> classes = JdkClasses::of(structs, vm)) layout.classes = *classes;
  return lookup.if_complete(layout);
}

bool OwnerReader::is_unsafe(Address java_thread) const {
  constexpr uint32_t kInVm = 6, kLeavingJava = 9;
  const uint32_t state = Reads(reader_.memory()).u32(java_thread + layout_.state);
  return state >= kInVm && state <= kLeavingJava;
}

bool OwnerReader::has_on_stack(Address java_thread, Address address) const {
  Reads in(reader_.memory());
  return in.word(java_thread + layout_.stack_base) - address - 1 < in.word(java_thread + layout_.stack_size) && in.ok();
}

bool OwnerReader::has_on_lock_stack(Address java_thread, Address object) const {
  if (layout_.lock_stack_top == kAbsent) return false;
  Reads in(reader_.memory());
  // The top is an offset from the thread.
  const Address end = std::min<Address>(in.u32(java_thread + layout_.lock_stack_top),
                                        layout_.lock_stack_base + kMostStackedLocks * kWord);
  for (Address at = layout_.lock_stack_base; at < end; at += kWord) {
    if (References(in, reader_.threads().references).current(in.word(java_thread + at)) == object) return true;
  }
  return false;
}

// An unmounted thread's lock stack lies before its frames. A collection may have changed the form of its references.
bool OwnerReader::has_frozen_lock(Address virtual_thread, Address object) {
  const Address chunk = reader_.reference(reader_.reference(virtual_thread, "cont"), "tail");
  const uint32_t count = std::min<uint32_t>(reader_.value<uint8_t>(chunk, "lockStackSize"), kMostStackedLocks);
  for (uint32_t i = 0; i < count; ++i) {
    Reads in(reader_.memory());
    const References references(in, reader_.threads().references);
    const Address slot = chunk + reader_.threads().continuations.chunk_frames + i * kWord;
    if (references.in_field(slot) == object || references.current(in.word(slot)) == object) return true;
  }
  return false;
}

LockOwner OwnerReader::of_monitor(Address record, std::span<const Address> java_threads) {
  Reads in(reader_.memory());
  const Address value = in.word(record + layout_.owner);
  if (!in.ok()) return {};
  const LockOwner owner{LockOwner::Kind::none, {}, record + layout_.owner, static_cast<uint32_t>(value)};
  const bool has_ids = layout_.owner_id != kAbsent;
  if (value == 0 || (has_ids && value == kDeflaterMark)) return owner;

  const Address object = reader_.object_of_monitor(record);
  const Address locker = layout_.stack_locker != kAbsent ? in.word(record + layout_.stack_locker) : 0;
  const auto holder = std::ranges::find_if(java_threads, [&](Address thread) {
    if (value == kAnonymousOwner) return locker != 0 ? has_on_stack(thread, locker) : has_on_lock_stack(thread, object);
    return has_ids ? in.word(thread + layout_.owner_id) == value : thread == value || has_on_stack(thread, value);
  });
  if (holder != java_threads.end()) return owned_by(owner, reader_.locate_on(*holder));
  if (!has_ids || !layout_.classes) return owned_by(owner, {});
  if (!virtual_threads_) virtual_threads_.emplace(reader_, *layout_.classes, layout_.mirror);
  return owned_by(owner, reader_.locate_object(virtual_threads_->find([&](Address thread) {
    return value == kAnonymousOwner ? has_frozen_lock(thread, object) : reader_.value<uint64_t>(thread, "tid") == value;
  })));
}

LockOwner OwnerReader::of_synchronizer(Address lock) {
  const Address word = reader_.field(lock, "exclusiveOwnerThread");
  if (word == 0) return {};
  const LockOwner owner{LockOwner::Kind::none, {}, word, Reads(reader_.memory()).u32(word)};
  const Address thread = reader_.reference(lock, "exclusiveOwnerThread");
  if (thread != 0) return owned_by(owner, reader_.locate_object(thread));
  // Only this lock is sure to be free when it has no owner.
  const bool is_free = reader_.class_name(lock).starts_with("java/util/concurrent/locks/ReentrantLock$");
  return is_free ? owner : owned_by(owner, {});
}

}  // namespace hotseam::hotspot
