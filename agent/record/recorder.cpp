#include "agent/record/recorder.hpp"

#include <unistd.h>

#include "agent/signal/thread_clock.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

recording::RunInfo starting_now(recording::RunInfo run) {
  run.start_unix_ns = static_cast<int64_t>(read_clock(CLOCK_REALTIME));
  run.pid = getpid();
  return run;
}

}  // namespace

Recorder::Recorder(OutputFiles files, Outbox& outbox, StubNames& stubs, recording::RunInfo run, bool loops,
                   const Sampler* sampler)
    : files_(std::move(files)),
      outbox_(outbox),
      start_ns_(read_clock(CLOCK_MONOTONIC)),
      start_cpu_ns_(read_clock(CLOCK_PROCESS_CPUTIME_ID)),
      writer_(starting_now(std::move(run))),
      transcriber_(writer_, stubs, start_ns_, sampler) {
  if (loops) writer_.keep_definitions();
}

// Runs `work` under the lock. False if earlier work threw, and so left a partial record.
template <class Work>
bool Recorder::edit(Work work) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(has_partial_record_, true)) return false;
  work();
  has_partial_record_ = false;
  return true;
}

bool Recorder::has_partial_record() {
  const std::lock_guard lock(mutex_);
  return has_partial_record_;
}

uint64_t Recorder::elapsed_ns() const {
  return read_clock(CLOCK_MONOTONIC) - start_ns_;
}

void Recorder::change_run_info(const std::function<void(recording::RunInfo&)>& change) {
  edit([&] {
    recording::RunInfo run = writer_.run_info();
    change(run);
    writer_.run_info(std::move(run));
  });
}

void Recorder::add(const recording::Degradation& degradation, bool lasts) {
  edit([&] {
    const auto [known, is_new] = degradations_.try_emplace(degradation.identity(), degradation.count);
    if (is_new) HOTSEAM_XLOG(warning, "sampler", sentence_of(degradation));
    if (is_new || std::exchange(known->second, degradation.count) != degradation.count)
      writer_.degradation(degradation, lasts);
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
