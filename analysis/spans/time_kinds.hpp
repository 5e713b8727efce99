// What kind of time a sample of the event `spans` stands for.
#pragma once

#include <array>
#include <optional>

#include "analysis/deopt/analysis.hpp"

namespace hotseam::spans {

enum class Kind : uint8_t { cpu, lock, io, sleep, gc, safepoint, deopt, no_core, unknown };

constexpr std::string_view id_of(Kind kind) {
  constexpr std::array kIds{"cpu", "lock", "io", "sleep", "gc", "safepoint", "deopt", "no-core", "unknown"};
  return kIds[static_cast<size_t>(kind)];
}

class TimeKinds {
 public:
  TimeKinds(const Profile& profile, const deopt::Analysis& deopts);

  Kind of(uint32_t sample) const;
  // The same for the holder of a lock, by its state and its stack alone.
  Kind of_holder(const Sample& sample) const;
  // The number of the pause that goes on at that time.
  std::optional<size_t> pause_at(uint64_t time_ns) const;

 private:
  Kind of_waiting(const Sample& sample, const std::string& state) const;

  const Profile& profile_;
  const deopt::Analysis& deopts_;
  std::vector<uint8_t> signs_;  // by stack
  // By pause: the time for which the threads that delayed it had no core, less that for which they ran.
  std::vector<double> starved_surplus_;
};

// The text of a sample's label, or empty.
const std::string& label_text(const Profile& profile, const Sample& sample, std::string_view key);

}  // namespace hotseam::spans
