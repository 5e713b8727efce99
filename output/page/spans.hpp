// Writes the LabelData and the SpanData of viewer/spans.js.
#pragma once

#include "analysis/spans/explanation.hpp"
#include "base/interner.hpp"
#include "output/page/samples.hpp"
#include "output/page/source_table.hpp"
#include "profile/view.hpp"

namespace hotseam::output::page {

// It has only the labels and the spans that a sample of the page has.
class SpanTable {
 public:
  explicit SpanTable(const Profile& profile);

  // Empty if none of them has a label or a span.
  std::string encode_contexts(const SampleOrder& order, Event event);

  // After every event's samples.
  Json spans_json(const deopt::Analysis& deopts, const ViewOptions& options, SourceTable& sources);
  Json labels_json() const;

 private:
  bool may_have_contexts(Event event) const;
  uint32_t set_number(uint32_t set, Event event);
  uint32_t call_number(uint32_t span);

  const Profile& profile_;
  Interner<recording::Label> labels_;
  Interner<std::vector<uint32_t>> sets_;
  IndexTable set_numbers_;  // by set and event
  Interner<uint32_t> calls_;
};

}  // namespace hotseam::output::page
