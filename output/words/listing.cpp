#include "output/words/listing.hpp"

#include <fmt/core.h>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "output/words/deopts.hpp"
#include "output/words/jit.hpp"
#include "profile/names.hpp"
#include "symbols/common/function_name.hpp"

namespace hotseam::output {

std::string listing_title(const code::Listing& listing) {
  const MachineCode& code = *listing.code;
  const Function& function = listing.functions.front();
  const std::string name = function_name(function, {});
  if (code.kind != MachineCode::Kind::java) return function.library.empty() ? name : name + " in " + function.library;
  const std::string made_by = code.tier == Tier::native_method ? "the wrapper of a native method"
                              : code.tier == Tier::c2          ? "C2"
                                                      : fmt::format("C1 at tier {}", static_cast<int>(code.tier));
  return fmt::format("{}, {}{}, compile id {}", name, made_by, code.osr ? " for on-stack replacement" : "",
                     compile_id_in(code.key));
}

std::string instruction_text(const code::Listing& listing, const code::Row& row) {
  constexpr size_t kMostBytes = 16;
  const code::Instruction& each = row.instruction;
  if (!each.mnemonic.empty()) return each.operands.empty() ? each.mnemonic : each.mnemonic + " " + each.operands;
  const std::string bytes =
      listing.code->bytes.substr(each.address - listing.code->start, std::min<size_t>(each.size, kMostBytes));
  return "(not decoded) " + hex_of_bytes(bytes) + (each.size > kMostBytes ? "..." : "");
}

std::string instruction_comment(const code::Row& row) {
  std::string text;
  const auto add = [&](std::string_view part) { text.append(text.empty() || part.empty() ? "" : "; ").append(part); };
  if (row.loop.is_head) add("loop entry");
  if (row.loop.goes_back) add("loop repeats");
  if (row.instruction.is_poll) add("safepoint poll");
  if (row.note != nullptr && !row.note->method.empty()) {
    add(function_name(java_function({row.note->class_name, row.note->method}), {.simple = true}));
  }
  if (const MachineCode::Target* target = row.target) {
    const std::string name =
        printable(target->native_address != 0 ? symbols::short_function_name(target->name, "") : target->name);
    add(target->is_trap ? "uncommon trap" + (name.empty() ? "" : ": " + name) : name);
  }
  if (row.note != nullptr) add("not inlined: " + describe_note(*row.note));
  return text;
}

std::string describe_scopes(const std::vector<deopt::Place>& places) {
  if (places.empty()) return "no source line";
  const auto label = [&](size_t i) { return place_label(places[i], {.simple = true}); };
  std::string text = label(0);
  if (places.size() > 1) text += ", inlined at " + label(1);
  if (places.size() > 3) text += ", through " + format_count(places.size() - 3) + " more";
  return places.size() > 2 ? text + ", at " + label(places.size() - 1) : text;
}

}  // namespace hotseam::output
