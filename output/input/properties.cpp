#include "output/input/properties.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "base/figures.hpp"

namespace hotseam::output::input {

std::string raw_property(const recording::Recording& recording, const std::string& name) {
  const auto found = recording.properties.find(name);
  return found == recording.properties.end() ? "" : found->second;
}

uint64_t number_property(const recording::Recording& recording, const std::string& name) {
  const Result<uint64_t> number = parse_number(raw_property(recording, name), 0, UINT64_MAX);
  return number ? *number : 0;
}

std::string runs_of(const recording::Recording& recording) {
  if (recording.properties.contains(kRuns) || recording.start_unix_ns == 0) return raw_property(recording, kRuns);
  return std::to_string(recording.pid) + "@" + std::to_string(recording.start_unix_ns);
}

void add_counted(std::vector<recording::Sample>& samples, recording::Sample sample, uint64_t count) {
  for (; count != 0; count -= sample.count) {
    sample.count = static_cast<uint32_t>(std::min<uint64_t>(count, UINT32_MAX));
    samples.push_back(sample);
  }
}

std::string list_some(const std::vector<std::string>& items, size_t most) {
  std::string text;
  for (size_t i = 0; i < std::min(items.size(), most); ++i) {
    text += (i == 0 ? "" : i + 1 == items.size() ? " and " : ", ") + items[i];
  }
  return items.size() > most ? text + " and " + format_count(items.size() - most) + " more" : text;
}

}  // namespace hotseam::output::input
