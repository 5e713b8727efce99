// What keeps a profile from being complete or exact.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/int_codec.hpp"
#include "recording/degradation_kinds.hpp"

namespace hotseam::recording {

// A row of kDegradationKinds.
class DegradationCode {
 public:
  // A name that the table lacks does not compile.
  consteval DegradationCode(const char* name) : DegradationCode(named(name).value()) {}

  static constexpr std::optional<DegradationCode> named(std::string_view name) {
    for (size_t row = 0; row < kDegradationKinds.size(); ++row) {
      if (kDegradationKinds[row].code == name) return DegradationCode(row, nullptr);
    }
    return std::nullopt;
  }

  constexpr const DegradationKind& kind() const { return kDegradationKinds[row_]; }
  auto operator<=>(const DegradationCode&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm on <=>

 private:
  constexpr DegradationCode(size_t row, std::nullptr_t) : row_(row) {}

  size_t row_;
};

struct Degradation {
  DegradationCode code = "worded";
  std::vector<std::string> details;                // one for each {} in the code's sentence
  uint64_t count = 0;                              // how often; 0 where that has no meaning
  std::optional<Event> event = code.kind().event;  // the only one that it concerns

  // Two with the same identity differ only in their counts.
  using Identity = std::tuple<DegradationCode, std::vector<std::string>, std::optional<Event>>;
  Identity identity() const { return {code, details, event}; }
};

// The sentence, without the count.
std::string sentence_of(const Degradation& degradation);
// The same with the count, and printable.
std::string describe(const Degradation& degradation);

void put_degradation(IntWriter& out, const Degradation& degradation);
Degradation get_degradation(IntReader& in);

}  // namespace hotseam::recording
