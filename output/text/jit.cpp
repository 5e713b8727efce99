#include "output/text/jit.hpp"

#include <fmt/core.h>

#include <span>

#include "base/figures.hpp"
#include "output/words/deopts.hpp"
#include "output/words/jit.hpp"
#include "output/words/paragraph.hpp"
#include "profile/names.hpp"

namespace hotseam::output {
namespace {

constexpr size_t kReceiversInText = 5;

// Each piece of advice is given once, at the first row that it is for.
class Advice {
 public:
  std::string on(JitReason reason, size_t indent) {
    if (std::exchange(is_given_[static_cast<size_t>(reason)], true)) return "";
    return paragraph(std::string(indent, ' ') + "Try: ", words_of(reason).advice);
  }

 private:
  std::array<bool, static_cast<size_t>(kLastJitReason) + 1> is_given_{};
};

std::string write_calls(const jit::Analysis& all, size_t rows) {
  constexpr size_t kIndent = 21;
  const std::string title = "\nCalls that the JIT left in hot code\n";
  if (!all.is_known) return title + "  Not known: they were not recorded.\n";
  if (all.calls.empty()) return title + "  None has samples.\n";
  std::string text = title + paragraph("  ", kAboutCalls) + "  samples  overhead  call\n";
  Advice advice;
  for (const jit::Call& call : std::span(all.calls).first(std::min(rows, all.calls.size()))) {
    text += fmt::format("  {:>7}  {:>8}  {} from {}\n", format_share(call.samples, all.whole),
                        call.overhead == 0 ? "-" : format_share(call.overhead, all.whole),
                        function_name(call.callee, {.simple = true}), place_label(call.at(), {.simple = true}));
    const std::string receivers = describe_receivers(call, kReceiversInText);
    text +=
        paragraph(std::string(kIndent, ' '), describe_note(call.note) + (receivers.empty() ? "" : "; " + receivers));
    text += advice.on(call.note.reason, kIndent);
  }
  return rows >= all.calls.size() ? text : text + "  and " + format_count(all.calls.size() - rows, "more call") + "\n";
}

std::string write_slow_methods(const jit::Analysis& all, size_t rows) {
  constexpr size_t kIndent = 11;
  std::string text = all.methods.empty() ? "" : "\nHot methods that stay interpreted or in C1\n";
  Advice advice;
  for (const jit::SlowMethod& method : std::span(all.methods).first(std::min(rows, all.methods.size()))) {
    text += fmt::format("  {:>7}  {}\n{:{}}{} over {}; {}\n", format_share(method.samples(), all.whole),
                        place_label(method.place, {.simple = true}), "", kIndent, describe_tiers(method),
                        format_time(method.lasted_ns), describe_note(method.note));
    text += advice.on(method.note.reason, kIndent);
  }
  if (rows >= all.methods.size()) return text;
  return text + "  and " + format_count(all.methods.size() - rows, "more method") + "\n";
}

Json note_json(const JitNote& note) {
  const JitWords& words = words_of(note.reason);
  return {{"reason", words.id},
          {"size", note.size != 0 ? Json(note.size) : Json()},
          {"limit", note.limit != 0 ? Json(note.limit) : Json()},
          {"flag", words.flag.empty() ? Json() : Json(words.flag)},
          {"text", describe_note(note)},
          {"advice", words.advice}};
}

Json call_json(const jit::Call& call) {
  uint64_t whole = 0;
  for (const auto& [name, samples] : call.receivers) whole += samples;
  Json::object_t receivers;
  for (const auto& [name, samples] : call.receivers) {
    receivers.emplace_back(name, static_cast<double>(samples) / static_cast<double>(whole));
  }
  const auto scope_json = [](const jit::Place& place) {
    return Json{{"method", function_name(place.method, {})}, {"bci", place.bci}, {"line", place.line}};
  };
  Json json{
      {"at", place_label(call.at())},
      {"callee", function_name(call.callee, {})},
      {"samples", call.samples},
      {"overhead_samples", call.overhead},
      {"receivers", std::move(receivers)},
      {"receivers_from", call.receivers.empty() ? Json() : Json(call.has_true_receivers ? "dispatch" : "callees")},
      {"inferred", true}};
  json.update(note_json(call.note));
  json["scopes"] = json_array(call.scopes, scope_json);
  json["compile_id"] = call.compile_id != 0 ? Json(call.compile_id) : Json();
  return json;
}

Json slow_method_json(const jit::SlowMethod& method) {
  Json json{{"method", function_name(method.place.method, {})},
            {"at", place_label(method.place)},
            {"samples", method.samples()},
            {"interpreted_samples", method.interpreted},
            {"c1_samples", method.in_c1},
            {"lasted_ns", method.lasted_ns}};
  json.update(note_json(method.note));
  return json;
}

}  // namespace

std::string write_jit(const jit::Analysis& all, size_t rows) {
  return write_calls(all, rows) + write_slow_methods(all, rows);
}

Json jit_json(const jit::Analysis& all) {
  return {{"recorded", all.is_known},
          {"samples", all.whole},
          {"calls", json_array(all.calls, call_json)},
          {"methods", json_array(all.methods, slow_method_json)}};
}

}  // namespace hotseam::output
