#include "output/page/frames.hpp"

#include <fmt/core.h>

#include "base/file.hpp"
#include "output/page/json.hpp"
#include "output/words/colours.hpp"
#include "profile/folding.hpp"
#include "profile/names.hpp"

namespace hotseam::output::page {
namespace {

std::string compiler_of(const Frame& frame) {
  return fmt::format("{}, tier {}{}", frame.tier == Tier::c2 ? "C2" : "C1", static_cast<int>(frame.tier),
                     frame.osr ? ", OSR" : "");
}

// "class" says more than "label".
std::string_view kind_text(FrameKind kind, const Measure& measure) {
  return kind == FrameKind::label && !measure.label_name.empty() ? measure.label_name
                                                                 : kKindNames[static_cast<size_t>(kind)].text;
}

std::string how_it_ran(const Frame& frame, const Function& function, const Measure& measure) {
  if (function.language == Function::Language::compile_task) return "being compiled by " + compiler_of(frame);
  const bool is_compiled =
      frame.kind == FrameKind::c1 || frame.kind == FrameKind::c2 || frame.kind == FrameKind::inlined_java;
  // Collapsed stacks, which alone count samples of no unit, do not give the tier.
  const bool has_tiers = measure.event != Event::cpu || !measure.unit.empty();
  if (!is_compiled || !has_tiers) return std::string(kind_text(frame.kind, measure));
  return (frame.kind == FrameKind::inlined_java ? "Java inlined by " : "Java ") + compiler_of(frame);
}

}  // namespace

Json FrameEncoder::json() {
  const FrameSpellings labels = label_frames(view_, options_);
  std::vector<uint32_t> ranks(labels.texts.size(), kUnwritten);
  for (const uint32_t frame : used_) ranks[labels.of_frame[frame]] = 0;
  for (size_t label = 0; label < ranks.size(); ++label) {
    if (ranks[label] != kUnwritten) ranks[label] = strings_.intern(labels.texts[label]);
  }
  const size_t label_count = strings_.size();
  for (const uint32_t frame : used_) put_frame(view_.frames[frame], ranks[labels.of_frame[frame]]);

  const auto kind_json = [&](const KindName& kind) {
    return Json{{"id", kind.id}, {"text", kind_text(static_cast<FrameKind>(&kind - kKindNames.data()), view_.measure)}};
  };
  const auto colour_json = [&](const Colour& colour) {
    return Json{{"id", colour.id},
                {"text", colour.id == "label" ? kind_text(FrameKind::label, view_.measure) : colour.text}};
  };
  return object_of({{"kinds", json_array(kKindNames, kind_json)},
                    {"colours", json_array(kColours, colour_json)},
                    {"labelCount", label_count},
                    {"strings", std::move(strings_).values()},
                    {"functions", std::move(functions_)},
                    {"frames", std::move(frames_)}});
}

void FrameEncoder::put_frame(const Frame& frame, uint32_t label) {
  const Function& function = view_.functions[frame.function];
  const std::string& file = view_.files[frame.file];
  put_number(frames_, static_cast<uint64_t>(frame.kind));
  put_number(frames_, label);
  put_number(frames_, function_number(frame.function));
  put_number(frames_, strings_.intern(frame.line == 0 ? "" : std::string(file.empty() ? "unknown" : base_name(file))));
  put_number(frames_, strings_.intern(how_it_ran(frame, function, view_.measure)));
  put_number(frames_, sources_ == nullptr ? 0 : sources_->add(function, file, frame.line));
  put_number(frames_, frame.line);
  put_number(frames_, colour_of(frame, function));
  put_number(frames_,
             static_cast<uint64_t>(rank_of(frame, function)) * 2 + (is_trivial(frame, function, file) ? 1 : 0));
}

uint32_t FrameEncoder::function_number(uint32_t index) {
  if (function_numbers_[index] != kUnwritten) return function_numbers_[index];
  const Function& function = view_.functions[index];
  for (const std::string& text :
       {function_name(function, options_), function.class_name, function.name, function.library}) {
    put_number(functions_, strings_.intern(text));
  }
  put_number(functions_, is_launcher(function) ? 1 : 0);
  put_number(functions_, lacks_symbol(function) ? 1 : 0);
  put_number(functions_, function.language == Function::Language::compile_task ? 1 : 0);
  return function_numbers_[index] = function_count_++;
}

}  // namespace hotseam::output::page
