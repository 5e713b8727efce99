#pragma once

#include <functional>
#include <mutex>
#include <utility>

#include "agent/files/output_files.hpp"
#include "agent/record/degradations.hpp"
#include "agent/record/transcriber.hpp"
#include "agent/signal/outbox.hpp"

namespace hotseam::agent {

// Moves what is in the ring into the recording.
class Recorder final : public Degradations {
 public:
  Recorder(OutputFiles files, Outbox& outbox, StubNames& stubs, recording::RunInfo run, bool loops,
           const Sampler* sampler = nullptr);

  uint64_t elapsed_ns() const;

  // Any thread may call the functions up to `report_lasting`. They never wait for the disk.
  void change_run_info(const std::function<void(recording::RunInfo&)>& change);
  void report(const recording::Degradation& degradation) override { add(degradation, false); }
  // For a degradation that must also be reported in a loop's later files.
  void report_lasting(const recording::Degradation& degradation) { add(degradation, true); }

  // One thread at a time calls the rest.
  const OutputFiles& files() const { return files_; }
  void drain();
  bool has_much_pending();
  // True if memory ran out in the middle of a record. Chunks depend on earlier ones, so nothing more is written, in any
  // file.
  bool has_partial_record();
  // So that the next chunk has all the time of threads that stand still.
  void release_batches();
  Status write_chunk();
  Status close(bool has_crashed = false);

  // For a loop. What is still in the ring when a file ends goes into the next, which begins at the same moment.
  Status end_file();
  // Switches to `files`, and gives the previous ones.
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
  void add(const recording::Degradation& degradation, bool lasts);
  Status write(Chunk kind, bool has_crashed = false);

  OutputFiles files_;
  Outbox& outbox_;
  uint64_t start_ns_;
  uint64_t start_cpu_ns_;  // of the present file

  std::mutex mutex_;
  recording::Writer writer_;
  Transcriber transcriber_;
  std::map<recording::Degradation::Identity, uint64_t> degradations_;
  bool has_partial_record_ = false;
};

}  // namespace hotseam::agent
