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
  Recorder(OutputFiles files, Outbox& outbox, StubNames& stubs, uint64_t interval_ns, bool loops);

  uint64_t elapsed_ns() const;

  // Any thread may call these four. They never wait for the disk.
  void set_property(std::string_view name, std::string_view value);
  void set_degradation(const std::string& message, uint64_t count = 0) override;
  void tie_to_event(const std::string& message, Event event) override;
  // Its cause may outlast a loop's present file.
  void set_lasting_degradation(const std::string& message, uint64_t count);

  // One thread at a time calls the rest.
  const OutputFiles& files() const { return files_; }
  void drain();
  bool has_much_pending();
  // So that the next chunk has all the time of threads that stand still.
  void release_batches();
  Status write_chunk();
  Status close();

  // For a loop. What is still in the ring when a file ends goes into the next, which begins at the same moment.
  Status end_file();
  void continue_in(OutputFiles files) { files_ = std::move(files); }
  struct DefinitionCounts {
    size_t kept;
    size_t in_this_file;
  };
  DefinitionCounts definition_counts();
  void begin_generation();
  void forget_unused(const recording::LastIds& last);

 private:
  enum class Chunk : uint8_t { ordinary, last_of_file, last_of_run };

  void degrade(const std::string& message, uint64_t count, bool lasts);
  Status write(Chunk kind);

  OutputFiles files_;
  Outbox& outbox_;
  uint64_t start_ns_;
  uint64_t start_cpu_ns_;  // of the present file

  std::mutex mutex_;
  recording::Writer writer_;
  Transcriber transcriber_;
  std::map<std::string, uint64_t> degradations_;
};

}  // namespace hotseam::agent
