#include "agent/record/thread_names.hpp"

#include <unistd.h>

#include "agent/signal/thread_clock.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "hotspot/threads/threads.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

// A thread's first name of its own also applies to its earlier samples, unless they span this time. When the name
// arrives does not matter: it is read only with the next sample, or at the thread's end.
constexpr uint64_t kLongestNamingNs = 2 * kSecond;

}  // namespace

std::string_view name_in_update(ThreadUpdate update, std::string_view bytes) {
  const bool is_from_kernel =
      update == ThreadUpdate::started || update == ThreadUpdate::inherited || update == ThreadUpdate::kernel_name;
  return is_from_kernel ? hotspot::complete_kernel_name(bytes.substr(0, bytes.find('\0'))) : bytes;
}

std::string read_kernel_name(int tid) {
  const Result<std::string> line = read_file("/proc/self/task/" + std::to_string(tid) + "/comm");
  return line && !line->empty() ? line->substr(0, line->size() - 1) : "";
}

ThreadNames::ThreadNames(recording::Writer& writer) : writer_(writer), process_name_(read_kernel_name(getpid())) {}

void ThreadNames::apply(uint32_t tid, ThreadUpdate update, std::string_view name) {
  name = name_in_update(update, name);
  if (update == ThreadUpdate::ended) return end(tid);
  Thread& thread = threads_[tid];
  if (update == ThreadUpdate::started || update == ThreadUpdate::inherited) {
    if (update == ThreadUpdate::started || thread.has_ended) thread = {};
    thread.inherited_name = name;
    if (thread.source == Source::kernel && thread.name == name) thread.source = Source::inherited;
    return;
  }
  if (update == ThreadUpdate::kernel_name) return apply_kernel_name(tid, thread, name);
  // One kernel thread can be several Java threads in turn: main comes back as DestroyJavaVM.
  if (thread.source == Source::ended_java && update != ThreadUpdate::java_started && !thread.has_ended) return;
  if (update == ThreadUpdate::java_started || thread.source != Source::vm) thread.first_java_name = name;
  set_name(tid, thread, name,
           thread.source < Source::kernel ||
               (thread.source == Source::kernel && hotspot::is_kernel_name_of(thread.name, name)));
  thread.source = update == ThreadUpdate::java_ended ? Source::ended_java : Source::vm;
}

void ThreadNames::apply_kernel_name(uint32_t tid, Thread& thread, std::string_view name) {
  if (thread.source == Source::vm) return;
  const bool is_inherited = name == thread.inherited_name || name == process_name_;
  if (thread.source == Source::ended_java && (is_inherited || hotspot::is_kernel_name_of(name, thread.name) ||
                                              hotspot::is_kernel_name_of(name, thread.first_java_name))) {
    return;
  }
  const bool is_first = thread.source < Source::kernel;
  set_name(tid, thread, name, is_first && !thread.ran_long_unnamed);
  thread.source = is_first && is_inherited ? Source::inherited : Source::kernel;
}

void ThreadNames::set_name(uint32_t tid, Thread& thread, std::string_view name, bool corrects) {
  if (thread.name == name) return;
  corrects = (corrects || thread.source == Source::none) && !thread.was_renamed;
  thread.name = name;
  thread.has_ended = false;  // a scan has found another with the same tid
  HOTSEAM_XLOG(debug, "sampler+thread", "thread " + std::to_string(tid) + " is named " + quote(name));
  if (thread.file != writer_.file_number()) return;
  if (corrects) return writer_.thread(thread.number, tid, name);
  thread.was_renamed = thread.has_unwritten_name = true;
}

void ThreadNames::end(uint32_t tid) {
  constexpr size_t kMostEnded = 4096;
  Thread& thread = threads_[tid];
  thread.has_ended = true;
  if (thread.source == Source::vm) thread.source = Source::ended_java;
  ended_.push_back(tid);
  if (ended_.size() <= kMostEnded) return;
  const auto oldest = threads_.find(ended_.front());
  if (oldest != threads_.end() && oldest->second.has_ended) threads_.erase(oldest);
  ended_.pop_front();
}

uint64_t ThreadNames::number_of(uint32_t tid) {
  Thread& thread = threads_[tid];
  if (thread.source < Source::kernel && thread.number != 0) {
    thread.ran_long_unnamed = monotonic_ns() - thread.first_sample_ns >= kLongestNamingNs;
  }
  if (thread.file == writer_.file_number()) {
    if (std::exchange(thread.has_unwritten_name, false)) writer_.renamed(thread.number, thread.name);
    return thread.number;
  }
  if (thread.source == Source::none && tid != 0) {
    const std::string name = read_kernel_name(static_cast<int>(tid));
    if (!name.empty()) apply_kernel_name(tid, thread, hotspot::complete_kernel_name(name));
  }
  if (thread.number == 0) {
    thread.number = ++count_;
    thread.first_sample_ns = monotonic_ns();
  }
  thread.file = writer_.file_number();
  thread.has_unwritten_name = false;
  writer_.thread(thread.number, tid, thread.name);
  return thread.number;
}

std::string_view ThreadNames::name_of(uint32_t tid) const {
  const auto found = threads_.find(tid);
  return found == threads_.end() ? std::string_view() : found->second.name;
}

}  // namespace hotseam::agent
