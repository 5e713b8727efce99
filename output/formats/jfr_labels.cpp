#include "output/formats/jfr_labels.hpp"

#include <algorithm>

#include "recording/label_values.hpp"

namespace hotseam::output {

JfrLabels::JfrLabels(const Profile& profile) : profile_(profile) {
  std::map<recording::Word, uint64_t> uses;
  const auto add = [&](uint32_t set, Event event) {
    for (const recording::Label& label : profile.other_labels(set, event)) ++uses[label.key];
  };
  for (const Sample& sample : profile.samples) add(sample.labels, sample.event);
  for (const recording::Span& span : profile.spans) add(span.labels, Event::cpu);
  for (const auto& [key, count] : uses) words_.push_back(key);
  std::ranges::stable_sort(words_, std::greater(), [&](recording::Word key) { return uses[key]; });
  words_.resize(std::min(words_.size(), kMostKeys));
  keys_left_out_ = uses.size() - words_.size();
  for (const recording::Word key : words_) keys_.push_back(printable(profile.labels.text(key)));
}

JfrFields JfrLabels::fields_of(uint32_t set, Event event) const {
  JfrFields fields;
  for (const recording::Word key : words_) {
    const recording::Label* label = key != profile_.labels.leaf_key(event) ? profile_.labels.find(set, key) : nullptr;
    label != nullptr ? fields.text(recording::value_of(profile_.labels, *label)) : fields.null_text();
  }
  return fields;
}

}  // namespace hotseam::output
