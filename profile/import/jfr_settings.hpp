// How a JFR file was recorded, by its own account.
#pragma once

#include "profile/import/jfr_events.hpp"

namespace hotseam::input {

class JfrSettings {
 public:
  explicit JfrSettings(const JfrEvents& file);

  bool is_async_profiler() const { return own_.contains("engine"); }
  // These two for a setting of async-profiler's, which go by their names alone.
  std::optional<std::string> text(const std::string& name) const;
  // `otherwise` also for 0, which stands for its default.
  uint64_t number(const std::string& name, uint64_t otherwise) const;
  // Every time that the JDK's setting of that event has had, in order and without repeats.
  std::vector<uint64_t> times_ns(std::string_view type, const std::string& name) const;
  bool is_enabled(std::string_view type) const;

 private:
  std::vector<std::string> values(std::string_view type, const std::string& name) const;

  std::map<std::string, std::string> own_;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> by_type_;
};

}  // namespace hotseam::input
