#pragma once

#include <mutex>
#include <utility>

#include "agent/events/event_source.hpp"
#include "agent/signal/outbox.hpp"
#include "agent/files/output_files.hpp"
#include "agent/record/transcriber.hpp"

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
  // Memory ran out amid a record. Chunks build on one another, so nothing more is written, in any file.
  bool is_torn();
  // So that the next chunk has all the time of threads that stand still.
  void release_batches();
  Status write_chunk();
  Status close(bool has_crashed = false);

  // For a loop. What is still in the ring when a file ends goes into the next, which begins at the same moment.
  Status end_file();
  // Gives the files that it had.
  OutputFiles continue_in(OutputFiles files) { return std::exchange(files_, std::move(files)); }
  struct DefinitionCounts {
    size_t kept;
    size_t in_this_file;
  };
  DefinitionCounts definition_counts();
  void begin_generation();
  void forget_unused(const recording::LastIds& last);

 private:
  using Chunk = OutputFiles::Chunk;

  template <class Work>
  bool edit(Work work);
  void degrade(const std::string& message, uint64_t count, bool lasts);
  Status write(Chunk kind, bool has_crashed = false);

  OutputFiles files_;
  Outbox& outbox_;
  uint64_t start_ns_;
  uint64_t start_cpu_ns_;  // of the present file

  std::mutex mutex_;
  recording::Writer writer_;
  Transcriber transcriber_;
  std::map<std::string, uint64_t> degradations_;
  bool is_torn_ = false;
};

}  // namespace hotseam::agent
