// Writes the samples of viewer/data.js.
#pragma once

#include <string>
#include <vector>

#include "output/page/work.hpp"

namespace hotseam::output::page {

// The samples of a view in the order of their stacks in the page, and then of time. The browser sums them in one sweep
// of its memory, several times as fast as in order of time.
class SampleOrder {
 public:
  // `stack_numbers` is by sample.
  SampleOrder(const ViewSamples& samples, PackedTable<uint32_t> stack_numbers);

  size_t size() const { return places_.size(); }

  // Calls visit(sample, the number of its stack).
  template <class Visit>
  void for_each(Visit visit) const {
    constexpr size_t kFetchedAhead = 16;
    for (size_t i = 0; i < places_.size(); ++i) {
      if (i + kFetchedAhead < places_.size()) samples_.fetch_ahead(places_[i + kFetchedAhead].sample);
      visit(samples_[places_[i].sample], places_[i].stack);
    }
  }

 private:
  struct Place {
    uint32_t stack = 0;
    uint32_t sample = 0;

    static constexpr std::tuple kMembers{&Place::stack, &Place::sample};
  };

  const ViewSamples& samples_;
  PackedTable<Place> places_;
};

// How the page numbers what a sample has.
struct SampleNumbers {
  const std::vector<uint32_t>& of_threads;
  const std::vector<uint32_t>& of_compile_tasks;  // by frame
  const WorkTable& works;
  uint64_t tick_ns;
  bool has_durations;
};

struct EncodedSamples {
  std::string samples;
  std::string compile_tasks;
};

EncodedSamples encode_samples(const SampleOrder& order, const SampleNumbers& numbers);

}  // namespace hotseam::output::page
