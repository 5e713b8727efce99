#include "profile/import/jfr_settings.hpp"

#include <algorithm>

namespace hotseam::input {

JfrSettings::JfrSettings(const JfrEvents& file) {
  for (const JfrEvent& event : file.events) {
    if (event.kind() != JfrKind::setting) continue;
    const std::string& name = file.texts[event.fields[1]];
    const std::string& value = file.texts[event.fields[2]];
    own_.try_emplace(name, value);
    // An id may mean another type in another chunk.
    for (auto [type, end] = file.type_names.equal_range(event.fields[0]); type != end; ++type) {
      std::vector<std::string>& all = by_type_[{file.texts[type->second], name}];
      if (std::ranges::count(all, value) == 0) all.push_back(value);
    }
  }
}

std::optional<std::string> JfrSettings::text(const std::string& name) const {
  const auto found = own_.find(name);
  return is_async_profiler() && found != own_.end() ? std::optional(found->second) : std::nullopt;
}

uint64_t JfrSettings::number(const std::string& name, uint64_t otherwise) const {
  const Result<uint64_t> given = parse_number(text(name).value_or(""), 1, uint64_t{1} << 40);
  return given ? *given : otherwise;
}

std::vector<std::string> JfrSettings::values(std::string_view type, const std::string& name) const {
  const auto found = by_type_.find({std::string(type), name});
  return found != by_type_.end() ? found->second : std::vector<std::string>{};
}

std::vector<uint64_t> JfrSettings::times_ns(std::string_view type, const std::string& name) const {
  std::vector<uint64_t> times;
  for (const std::string& value : values(type, name)) {
    if (const Result<uint64_t> time = parse_duration(value, 1); time && *time != 0) times.push_back(*time);
  }
  return times;
}

bool JfrSettings::is_enabled(std::string_view type) const {
  return std::ranges::count(values(type, "enabled"), "true") != 0;
}

}  // namespace hotseam::input
