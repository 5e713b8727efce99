#include "recording/sample_joiner.hpp"

#include <algorithm>
#include <tuple>

namespace hotseam::recording {
namespace {

constexpr uint64_t kBeforeWindow = UINT64_MAX;
constexpr uint64_t kAfterWindow = UINT64_MAX - 1;
constexpr uint64_t kAcrossWindow = UINT64_MAX - 2;
constexpr uint64_t kLongestSliceNs = kSecond << 32;

// Other tables refer to deoptimizations and the crash by index, and slow spans are explained by their samples' times.
bool stays_apart(const Sample& sample) {
  return !is_sampled(sample.event) || source_of(sample.event) == Event::spans || sample.event == Event::safepoint;
}

auto kind_of_sample(const Sample& sample) {
  return std::tie(sample.stack, sample.thread, sample.labels, sample.span, sample.event, sample.life, sample.end);
}

uint64_t begin_of(const Sample& sample) {
  return sample.time_ns - std::min(sample.duration_ns, sample.time_ns);
}

// Those that stay apart come first, in their order. The others follow by kind, and then by time.
void sort_by_kind(RunData& data) {
  Samples sorted;
  auto deopt = data.deopts.begin();
  for (size_t index = 0; index < data.samples.size(); ++index) {
    if (!stays_apart(data.samples[index])) continue;
    if (deopt != data.deopts.end() && deopt->sample == index) deopt++->sample = sorted.size();
    if (data.crash && data.crash->sample == index) data.crash->sample = sorted.size();
    sorted.push_back(data.samples[index]);
  }
  data.samples.erase_if(stays_apart);
  data.samples.sort_by([](const Sample& sample) { return sample.stack; });
  std::vector<Sample> of_stack;
  for (size_t index = 0; index < data.samples.size(); ++index) {
    of_stack.push_back(data.samples[index]);
    if (index != data.samples.last_index() && data.samples[index + 1].stack == of_stack.back().stack) continue;
    std::ranges::sort(of_stack, {}, [](const Sample& each) { return std::pair(kind_of_sample(each), each.time_ns); });
    for (const Sample& sample : of_stack) sorted.push_back(sample);
    of_stack.clear();
  }
  data.samples = std::move(sorted);
}

}  // namespace

uint64_t SampleJoiner::slice_of(const Sample& sample, uint64_t slice_ns) const {
  if (sample.time_ns < from_ns_) return kBeforeWindow;
  if (begin_of(sample) >= to_ns_) return kAfterWindow;
  return begin_of(sample) < from_ns_ || sample.time_ns >= to_ns_ ? kAcrossWindow : sample.time_ns / slice_ns;
}

bool SampleJoiner::can_join(const Sample& a, const Sample& b, uint64_t slice_ns) const {
  if (kind_of_sample(a) != kind_of_sample(b) || stays_apart(a) || a.count > UINT32_MAX - b.count) return false;
  const uint64_t slice = slice_of(a, slice_ns);
  return slice != kAcrossWindow && slice == slice_of(b, slice_ns);
}

size_t SampleJoiner::count_joinable(const Samples& sorted, uint64_t slice_ns) const {
  size_t count = 0;
  for (size_t i = 1; i < sorted.size(); ++i) count += can_join(sorted[i - 1], sorted[i], slice_ns) ? 1 : 0;
  return count;
}

void SampleJoiner::join_if_many(RunData& data) {
  Samples& samples = data.samples;
  if (samples.size() <= next_size_) return;
  sort_by_kind(data);
  const size_t repeats = count_joinable(samples, kLongestSliceNs);
  if (repeats > most_repeats_) {
    while (repeats - count_joinable(samples, slice_ns_) > most_repeats_) slice_ns_ *= 2;
    size_t last = 0;
    for (size_t i = 1; i < samples.size(); ++i) {
      const Sample next = samples[i];
      Sample joined = samples[last];
      if (!can_join(joined, next, slice_ns_)) {
        samples.set(++last, next);
        continue;
      }
      has_joined_ |= slice_of(next, slice_ns_) < kAcrossWindow;
      joined.duration_ns = next.time_ns - std::min(begin_of(joined), begin_of(next));
      joined.time_ns = next.time_ns;
      joined.count += next.count;
      joined.amount += next.amount;
      samples.set(last, joined);
    }
    samples.keep_first(last + 1);
  }
  // In proportion, so that the sorting does not take the square of the length.
  next_size_ = samples.size() + std::max(most_repeats_, samples.size()) / 2;
}

}  // namespace hotseam::recording
