#include "agent/record/recorder.hpp"

#include <unistd.h>

#include "agent/signal/thread_clock.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {

Recorder::Recorder(OutputFiles files, Outbox& outbox, StubNames& stubs, uint64_t interval_ns, bool loops)
    : files_(std::move(files)),
      outbox_(outbox),
      start_ns_(read_clock(CLOCK_MONOTONIC)),
      start_cpu_ns_(read_clock(CLOCK_PROCESS_CPUTIME_ID)),
      writer_(static_cast<int64_t>(read_clock(CLOCK_REALTIME)), getpid(), interval_ns),
      transcriber_(writer_, stubs, start_ns_) {
  if (loops) writer_.keep_definitions();
}

// False if the recording is torn.
template <class Work>
bool Recorder::edit(Work work) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_torn_, true)) return false;
  work();
  is_torn_ = false;
  return true;
}

bool Recorder::is_torn() {
  const std::lock_guard lock(mutex_);
  return is_torn_;
}

uint64_t Recorder::elapsed_ns() const {
  return read_clock(CLOCK_MONOTONIC) - start_ns_;
}

void Recorder::set_property(std::string_view name, std::string_view value) {
  edit([&] { writer_.property(name, value); });
}

void Recorder::set_degradation(const std::string& message, uint64_t count) {
  degrade(message, count, false);
}

void Recorder::tie_to_event(const std::string& message, Event event) {
  edit([&] {
    if (degradations_.contains(message)) return;
    writer_.property(std::string(recording::kEventOfDegradation) + message, event_name(event));
  });
}

void Recorder::set_lasting_degradation(const std::string& message, uint64_t count) {
  degrade(message, count, true);
}

void Recorder::degrade(const std::string& message, uint64_t count, bool lasts) {
  edit([&] {
    const auto [known, is_new] = degradations_.try_emplace(message, count);
    if (is_new) HOTSEAM_XLOG(warning, "sampler", message);
    if (is_new || std::exchange(known->second, count) != count) writer_.degradation(message, count, lasts);
  });
}

void Recorder::drain() {
  edit([&] {
    outbox_.ring().drain([&](uint32_t type, const char* data, size_t size) {
      transcriber_.transcribe(static_cast<MessageType>(type), {data, size});
    });
  });
}

bool Recorder::has_much_pending() {
  const std::lock_guard lock(mutex_);
  return writer_.pending_size() > 256 * 1024;
}

void Recorder::release_batches() {
  drain();
  edit([&] { transcriber_.release_batches(true); });
}

Status Recorder::write_chunk() {
  return write(Chunk::ordinary);
}

Status Recorder::close(bool has_crashed) {
  return write(Chunk::last_of_run, has_crashed);
}

Status Recorder::end_file() {
  return write(Chunk::last_of_file);
}

Status Recorder::write(Chunk kind, bool has_crashed) {
  const bool is_last = kind != Chunk::ordinary;
  const uint64_t cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  if (kind != Chunk::last_of_file) drain();
  std::string chunk;
  const bool is_whole = edit([&] {
    transcriber_.release_batches(is_last);
    transcriber_.release_held(kind == Chunk::last_of_run);
    if (kind == Chunk::last_of_run) transcriber_.log_totals();
    const uint64_t now_ns = elapsed_ns();
    const auto unix_ns = static_cast<int64_t>(read_clock(CLOCK_REALTIME));
    writer_.progress(now_ns, cpu_ns - start_cpu_ns_, is_last);
    chunk = writer_.take_chunk();
    // An empty chunk tells a later run that it may replace this file.
    if (is_last && !has_crashed) chunk += writer_.take_chunk();
    if (kind == Chunk::last_of_file) {
      writer_.next_file(unix_ns, now_ns);
      start_cpu_ns_ = cpu_ns;
    }
  });
  if (!is_whole) {
    files_.close();
    return Error{"out of memory"};
  }
  Status status = files_.append(chunk, kind);
  if (status)
    HOTSEAM_XLOG(debug, "sampler+chunk",
                 "wrote " + std::to_string(chunk.size()) + (is_last ? " bytes, the last" : " bytes"));
  return status;
}

Recorder::DefinitionCounts Recorder::definition_counts() {
  const std::lock_guard lock(mutex_);
  return {writer_.kept()->size(), writer_.definitions_in_file()};
}

void Recorder::begin_generation() {
  const std::lock_guard lock(mutex_);
  writer_.begin_generation();
}

void Recorder::forget_unused(const recording::LastIds& last) {
  edit([&] { transcriber_.forget_unused(last); });
}

}  // namespace hotseam::agent
