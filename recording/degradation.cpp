#include "recording/degradation.hpp"

#include "base/figures.hpp"
#include "base/text.hpp"

namespace hotseam::recording {

std::string sentence_of(const Degradation& degradation) {
  std::string_view rest = degradation.code.kind().sentence;
  std::string sentence;
  for (const std::string& detail : degradation.details) {
    const size_t place = rest.find("{}");
    if (place == std::string_view::npos) break;
    sentence.append(rest.substr(0, place)).append(detail);
    rest.remove_prefix(place + 2);
  }
  return sentence.append(rest);
}

std::string describe(const Degradation& degradation) {
  std::string text = printable(sentence_of(degradation));
  if (degradation.count == 0) return text;
  // The count belongs to the cause, which comes before the remedy.
  const std::string times = degradation.count == 1 ? "once" : format_count(degradation.count) + " times";
  return text.insert(std::min(text.find(';'), text.size()), " (" + times + ")");
}

void put_degradation(IntWriter& out, const Degradation& degradation) {
  out.put_bytes(degradation.code.kind().code);
  out.put(degradation.details.size());
  for (const std::string& detail : degradation.details) out.put_bytes(detail);
  out.put(degradation.count);
  out.put(degradation.event ? index_of(*degradation.event) + 1 : 0);
}

Degradation get_degradation(IntReader& in) {
  constexpr uint64_t kMostDetails = 16;
  const std::string_view name = in.get_bytes();
  std::vector<std::string> details(in.get_at_most(kMostDetails));
  for (std::string& detail : details) detail = in.get_bytes();
  const std::optional<DegradationCode> code = DegradationCode::named(name);
  Degradation degradation = code ? Degradation{*code, details} : Degradation{"unknown-code", {std::string(name)}};
  degradation.count = in.get();
  const uint64_t event = in.get_at_most(kEvents.size());
  degradation.event = event == 0 ? std::nullopt : std::optional(kEvents[event - 1]);
  return degradation;
}

}  // namespace hotseam::recording
