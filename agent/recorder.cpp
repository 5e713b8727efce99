#include "agent/recorder.hpp"

#include <unistd.h>

#include "agent/thread_clock.hpp"
#include "base/xlog/xlog.hpp"

namespace hotseam::agent {

Recorder::Recorder(OutputFiles files, Outbox& outbox, StubNames& stubs, uint64_t interval_ns)
    : files_(std::move(files)),
      outbox_(outbox),
      start_ns_(read_clock(CLOCK_MONOTONIC)),
      start_cpu_ns_(read_clock(CLOCK_PROCESS_CPUTIME_ID)),
      writer_(static_cast<int64_t>(read_clock(CLOCK_REALTIME)), getpid(), interval_ns),
      transcriber_(writer_, stubs, start_ns_, interval_ns) {}

uint64_t Recorder::elapsed_ns() const {
  return read_clock(CLOCK_MONOTONIC) - start_ns_;
}

void Recorder::set_property(std::string_view name, std::string_view value) {
  const std::lock_guard lock(mutex_);
  writer_.property(name, value);
}

void Recorder::set_degradation(const std::string& message, uint64_t count) {
  const std::lock_guard lock(mutex_);
  const auto [known, is_new] = degradations_.try_emplace(message, count);
  if (is_new) HOTSEAM_XLOG(warning, "sampler", message);
  if (is_new || std::exchange(known->second, count) != count) writer_.degradation(message, count);
}

void Recorder::drain() {
  const std::lock_guard lock(mutex_);
  outbox_.ring().drain([&](uint32_t type, const char* data, size_t size) {
    transcriber_.transcribe(static_cast<MessageType>(type), {data, size});
  });
}

bool Recorder::has_much_pending() {
  const std::lock_guard lock(mutex_);
  return writer_.pending_size() > 256 * 1024;
}

Status Recorder::write_chunk() {
  return write(false);
}

Status Recorder::close() {
  Status status = write(true);
  files_.close();
  return status;
}

Status Recorder::write(bool is_last) {
  const uint64_t cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns_;
  drain();
  std::unique_lock lock(mutex_);
  transcriber_.release_held(is_last);
  if (is_last) transcriber_.log_totals();
  writer_.progress(elapsed_ns(), cpu_ns, is_last);
  const std::string chunk = writer_.take_chunk();
  lock.unlock();
  Status status = files_.append(chunk);
  if (status)
    HOTSEAM_XLOG(debug, "sampler+chunk",
                 "wrote " + std::to_string(chunk.size()) + (is_last ? " bytes, the last" : " bytes"));
  // Later chunks build on this one, so none may follow.
  if (!status) files_.close();
  return status;
}

}  // namespace hotseam::agent
