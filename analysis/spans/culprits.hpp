// Finds the thread that held a span up.
#pragma once

#include <span>

#include "analysis/spans/explanation.hpp"

namespace hotseam::spans {

// A virtual thread's own name, or else its id.
std::string thread_name_of(const Profile& profile, const Sample& sample);

class Culprits {
 public:
  Culprits(const Profile& profile, const deopt::Analysis& deopts, const TimeKinds& kinds, CodePaths& paths);

  // `samples` are those of the cause in slow spans. It sets the culprit, if one is known for enough of their time.
  void find(Cause& cause, std::span<const uint32_t> samples);

 private:
  using Samples = std::vector<uint32_t>;

  uint64_t amount_of(std::span<const uint32_t> samples) const;
  std::optional<Culprit> among(const Samples& suspects, Culprit::Role role, uint64_t least_ns);
  std::optional<Culprit> of_lock(std::span<const uint32_t> samples, bool is_parked);
  void find_delay(Cause& cause, std::span<const uint32_t> samples);
  std::optional<Culprit> of_deopt(std::span<const uint32_t> samples) const;

  const Profile& profile_;
  const deopt::Analysis& deopts_;
  const TimeKinds& kinds_;
  CodePaths& paths_;
  // A holder's sample has the span and the time of the waiter's.
  std::map<std::pair<uint32_t, uint64_t>, Samples> holders_;
  std::map<uint32_t, Samples> tasks_;  // by span
  std::map<size_t, Samples> delays_;   // by pause
};

}  // namespace hotseam::spans
