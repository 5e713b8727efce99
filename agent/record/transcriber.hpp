#pragma once

#include "agent/record/deopt_log.hpp"
#include "agent/record/frame_stacks.hpp"
#include "agent/record/held_invalidations.hpp"
#include "agent/record/jit_notes.hpp"
#include "agent/record/kernel_sites.hpp"
#include "agent/record/span_records.hpp"
#include "agent/record/stub_names.hpp"
#include "agent/record/thread_names.hpp"
#include "agent/record/wall_samples.hpp"
#include "base/byte_reader.hpp"

namespace hotseam::agent {

// Turns the ring's messages into the recording's records.
class Transcriber {
 public:
  Transcriber(recording::Writer& writer, StubNames& stubs, uint64_t start_ns, const Sampler* sampler = nullptr);
  Transcriber(const Transcriber&) = delete;
  Transcriber& operator=(const Transcriber&) = delete;

  // `message` is aligned to eight bytes.
  void transcribe(MessageType type, std::string_view message);
  // Writes what has waited long enough for a later message, or with `all` everything.
  void release_held(bool all);
  void release_batches(bool all);
  void log_totals() const;
  // For a loop. Ids that are held here unwritten for more than a few seconds must be passed to Writer::keep in this
  // function.
  void forget_unused(const recording::LastIds& last);

 private:
  void sample(std::string_view message);
  void cpu_sample(const SampleMessage& sample, ByteReader& in);
  // `late_cause` gives the reason and the detail of an invalidation that has none.
  void deopt(std::string_view message, std::optional<std::pair<std::string_view, std::string_view>> late_cause);
  void thread_update(ByteReader& in);
  void round(ByteReader& in);
  void write_wall(std::string_view message, const WallSamples::Intervals& intervals);
  void invalidation_cause(ByteReader& in);
  void write_copy(const SampleMessage& sample, ByteReader& in);
  // True if the sample lies in a span.
  bool write_stack(const SampleMessage& sample, std::span<const uint64_t> sites, ByteReader in);
  // Fills `labels_`, and gives the id of the sample's span, or 0.
  uint64_t read_labels(const SampleMessage& sample, ByteReader in);
  void module(ByteReader& in);
  void java_site(ByteReader& in);
  void stub_site(ByteReader& in);

  recording::Writer& writer_;
  StubNames& stubs_;
  ThreadNames threads_;
  uint64_t start_ns_;
  CrashMessage crash_;
  DeoptLog deopt_log_;
  HeldInvalidations held_;
  FrameStacks frame_stacks_;
  KernelSites kernel_sites_;
  WallSamples wall_;
  JitNotes jit_notes_;
  SpanRecords spans_{writer_, threads_, start_ns_};
  std::array<uint64_t, static_cast<size_t>(kLastWalkEnd) + 1> walks_by_end_{};
  uint64_t copied_stacks_ = 0;
  uint64_t siteless_deopts_ = 0;
  std::vector<recording::Writer::Frame> frames_;
  std::vector<recording::Writer::LabelText> labels_;
};

}  // namespace hotseam::agent
