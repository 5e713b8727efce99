#pragma once

#include <mutex>

#include "agent/event_source.hpp"
#include "agent/outbox.hpp"
#include "agent/output_files.hpp"
#include "agent/transcriber.hpp"

namespace hotseam::agent {

// Moves what is in the ring into the recording.
class Recorder final : public Degradations {
 public:
  Recorder(OutputFiles files, Outbox& outbox, StubNames& stubs, uint64_t interval_ns);

  const OutputFiles& files() const { return files_; }
  uint64_t elapsed_ns() const;

  // Any thread may call these two. They never wait for the disk.
  void set_property(std::string_view name, std::string_view value);
  void set_degradation(const std::string& message, uint64_t count = 0) override;

  // One thread at a time calls the rest.
  void drain();
  bool has_much_pending();
  Status write_chunk();
  Status close();

 private:
  Status write(bool is_last);

  OutputFiles files_;
  Outbox& outbox_;
  uint64_t start_ns_;
  uint64_t start_cpu_ns_;

  std::mutex mutex_;
  recording::Writer writer_;
  Transcriber transcriber_;
  std::map<std::string, uint64_t> degradations_;
};

}  // namespace hotseam::agent
