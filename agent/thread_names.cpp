#include "agent/thread_names.hpp"

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/xlog/xlog.hpp"
#include "hotspot/threads.hpp"

namespace hotseam::agent {

void ThreadNames::hear(uint32_t tid, ThreadNews news, std::string_view name) {
  if (news == ThreadNews::started || news == ThreadNews::ended) {
    threads_.erase(tid);
    return;
  }
  Thread& thread = threads_[tid];
  // One kernel thread can be several Java threads in turn: main comes back as DestroyJavaVM.
  if (thread.named_by == ThreadNews::java_ended) {
    if (news != ThreadNews::java_started) return;
    thread = {};
  }
  if (news == ThreadNews::kernel_name) {
    if (thread.named_by > ThreadNews::kernel_name) return;
    name = hotspot::complete_kernel_name(name.substr(0, name.find('\0')));
  }
  thread.named_by = news;
  if (thread.name == name) return;
  thread.name = name;
  HOTSEAM_XLOG(debug, "sampler+thread", "thread " + std::to_string(tid) + " is named " + quote(name));
  if (thread.file == writer_.file_number()) writer_.thread(thread.number, tid, name);
}

uint64_t ThreadNames::number_of(uint32_t tid) {
  Thread& thread = threads_[tid];
  if (thread.file == writer_.file_number()) return thread.number;
  if (thread.named_by == ThreadNews::started) {
    const Result<std::string> name = read_file("/proc/self/task/" + std::to_string(tid) + "/comm");
    if (name) thread.name = hotspot::complete_kernel_name(trim(*name));
  }
  if (thread.number == 0) thread.number = ++count_;
  thread.file = writer_.file_number();
  writer_.thread(thread.number, tid, thread.name);
  return thread.number;
}

}  // namespace hotseam::agent
