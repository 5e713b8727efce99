// What other threads ask of a run, and how they wait for its writer.
#include "agent/run/profiler.hpp"
#include "base/text.hpp"
#include "log/log.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

constexpr std::chrono::seconds kLongestClose{20};
constexpr std::chrono::seconds kLongestConversion{Converter::kLongestSeconds};

class Counted {
 public:
  explicit Counted(std::atomic<int>& count) : count_(count) { ++count_; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --count_; }

 private:
  std::atomic<int>& count_;
};

}  // namespace

Conversion Profiler::conversion() const {
  const std::lock_guard lock(mutex_);
  return {present_file_.recording, present_file_.output, options_};
}

// The files may have moved since the command was given, or a loop may have gone on to its next file.
Conversion Profiler::for_present_file(Conversion wanted) const {
  const Conversion own = conversion();
  if (!wanted.names_output) wanted.output_path = own.output_path;
  wanted.recording_path = own.recording_path;
  return wanted;
}

void Profiler::reach(Stage stage) {
  const std::lock_guard lock(mutex_);
  stage_ = std::max(stage_, stage);
  changed_.notify_all();
}

bool Profiler::await(Stage stage, std::chrono::nanoseconds longest) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, longest, [&] { return stage_ >= stage; });
}

bool Profiler::is_recording() {
  const std::lock_guard lock(mutex_);
  return stage_ == Stage::recording && !run_end_.stop_is_wanted;
}

bool Profiler::await_release() {
  return await_output() && await(Stage::released, kLongestClose);
}

// The disk may hang; the converter's wait has a bound of its own.
bool Profiler::await_output() {
  return await(Stage::converting, kLongestClose) && await(Stage::done, kLongestConversion + kLongestClose);
}

Error Profiler::timeout_error() const {
  return Error{"gave up waiting for " + quote(conversion().recording_path) +
               " to be written; run hotseam convert on it"};
}

// Under the lock, since the next run reuses the RunEnd as soon as this one is over.
bool Profiler::ask_to_stop(const Conversion* wanted) {
  const std::lock_guard lock(mutex_);
  if (stage_ != Stage::recording) return false;
  if (wanted != nullptr) wanted_ = *wanted;
  run_end_.stop_is_wanted = true;
  agent_.outbox.wake_reader();
  return true;
}

Result<Conversion> Profiler::stop(const Conversion& wanted) {
  if (!ask_to_stop(&wanted)) return Error{"the run has just ended by itself; see " + quote(conversion().output_path)};
  if (!await_output()) return timeout_error();
  return outcome_;
}

Result<Conversion> Profiler::dump(const Conversion& wanted) {
  const Counted dumping(dumps_at_work_);
  const uint64_t ticket = ++chunks_wanted_;
  agent_.outbox.wake_reader();
  std::unique_lock lock(mutex_);
  const bool is_answered =
      changed_.wait_for(lock, kLongestClose, [&] { return chunks_granted_ >= ticket || stage_ != Stage::recording; });
  const bool has_ended = stage_ != Stage::recording;
  if (is_answered && !has_ended && !granted_chunk_) return granted_chunk_.error();
  lock.unlock();
  if (!is_answered) return timeout_error();
  if (has_ended) return Error{"the run has just ended by itself; see " + quote(conversion().output_path)};
  Conversion present = for_present_file(wanted);
  const bool is_in_place = through_links(present.output_path) == through_links(present.recording_path);
  if (!is_in_place && !converter_.convert(present, false)) return present.failure();
  return present;
}

void Profiler::finish() {
  if (gave_up_) return;
  ask_to_stop(nullptr);
  if (await_output() || gave_up_.exchange(true)) return;
  log::warning(timeout_error().message);
  xlog::flush();
}

}  // namespace hotseam::agent
