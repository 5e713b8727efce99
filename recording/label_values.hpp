// Labels as users name them, in --label and --by.
#pragma once

#include <set>

#include "base/class_names.hpp"
#include "base/text.hpp"
#include "recording/recording.hpp"

namespace hotseam::recording {

// Its text, or else its number. A class is spelled as a frame spells it.
inline std::string value_of(const Labels& labels, const Label& label) {
  if (label.text == 0) return std::to_string(label.number);
  const std::string& text = labels.text(label.text);
  return printable(label.key == labels.leaf_key(Event::alloc) ? type_name(text) : text);
}

// Nothing if the set has no such label. A compile task is shown as a frame, and matched as one.
inline std::optional<std::string> label_value(const RunData& data, uint32_t set, const std::string& key) {
  const std::optional<Word> word = data.labels.find_word(key);
  const Label* label = word && *word != Labels::kCompiling ? data.labels.find(set, *word) : nullptr;
  return label != nullptr ? std::optional(value_of(data.labels, *label)) : std::nullopt;
}

// In quotes, or "none".
inline std::vector<std::string> label_keys(const RunData& data) {
  std::set<std::string> keys;
  for (uint32_t set = 1; set < data.labels.set_count(); ++set) {
    const Word key = data.labels.last(set).key;
    if (key != Labels::kCompiling) keys.insert(quote(data.labels.text(key)));
  }
  if (keys.empty()) return {"none"};
  return {keys.begin(), keys.end()};
}

}  // namespace hotseam::recording
