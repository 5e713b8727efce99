// Turns the ring's snapshots of spans into the recording's spans and labels.
#pragma once

#include <memory>

#include "agent/record/thread_names.hpp"
#include "agent/signal/span_table.hpp"
#include "base/byte_reader.hpp"

namespace hotseam::agent {

class SpanRecords {
 public:
  using LabelTexts = std::vector<recording::Writer::LabelText>;

  SpanRecords(recording::Writer& writer, ThreadNames& threads, uint64_t start_ns)
      : writer_(writer), threads_(threads), start_ns_(start_ns) {}

  // For a sample at that time: writes the spans that this file lacks, adds their labels, and gives the innermost's id.
  // The labels hold until the next call.
  uint64_t define(std::string_view snapshot, uint64_t time_ns, LabelTexts& labels);
  void write_ended(ByteReader& in);
  void write_counts(ByteReader& in);

 private:
  void add_labels(std::string_view bytes, LabelTexts& labels);
  std::string_view key_of(uint16_t name);
  recording::Writer::SpanInfo info_of(const OpenSpan& span, uint32_t tid, const LabelTexts& labels);

  recording::Writer& writer_;
  ThreadNames& threads_;
  uint64_t start_ns_;
  std::unique_ptr<LossyCache<uint64_t, 4096>> files_;  // by id: the last file that has the span
  std::unordered_map<uint16_t, std::string> keys_;
};

}  // namespace hotseam::agent
