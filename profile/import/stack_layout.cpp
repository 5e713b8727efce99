#include "profile/import/stack_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "profile/import/frames.hpp"
#include "recording/recording.hpp"

namespace hotseam::input {
namespace {

constexpr uint32_t kMostDecimals = 9;

// On a single line, a name that ends in a number looks like a second count. The whole file mostly shows which it is.
size_t count_columns(std::string_view text) {
  uint64_t with_one = 0;
  uint64_t with_two = 0;
  std::string_view last_stack;
  StackLines lines(text);
  while (const std::optional<StackLine> line = lines.next()) {
    if (const std::optional<CountedLine> counted = split_counts(*line, 2)) {
      // A differential file has each stack once, so these are "Worker 1" and "Worker 2".
      if (with_two++ != 0 && counted->stack == last_stack) return 1;
      last_stack = counted->stack;
    } else if (split_counts(*line, 1)) {
      ++with_one;
    }
  }
  return with_two > with_one * 9 ? 2 : 1;
}

// Lines of logs and tables end in numbers too. A stack has several frames, or else one name: "void f(int, long)".
bool reads_as_stack(std::string_view stack) {
  const size_t separator = stack.find(';');
  if (separator != std::string_view::npos && stack.substr(separator, 2) != "; ") return true;
  const std::string_view name = trim(stack.substr(0, std::min(separator, stack.find_first_of("(<[", 1))));
  const size_t space = name.find_first_of(" \t");
  return !stack.ends_with(':') && !stack.ends_with('=') && !name.ends_with(',') &&
         name.find_first_not_of("0123456789.:-+%/ \t") != std::string_view::npos &&
         (space == std::string_view::npos || name.front() == '[' ||
          trim(name.substr(space)).find_first_of(" \t") == std::string_view::npos);
}

Status check_size(std::string_view stack, uint64_t line) {
  if (stack.size() < std::min(kDeepestStack, kLongestFrame)) return kOk;
  for (size_t depth = 1; !stack.empty(); ++depth) {
    if (depth > kDeepestStack) {
      return Error{fmt::format("has on line {} a stack deeper than the limit of {} frames; remove that line", line,
                               format_count(kDeepestStack))};
    }
    if (take_frame(stack).size() > kLongestFrame) {
      return Error{fmt::format("has on line {} a name longer than the limit of {}; remove that line", line,
                               format_size(kLongestFrame))};
    }
  }
  return kOk;
}

// Refuses a count such as 1,234, which has two meanings. Skipping its line would lose one of the largest counts.
Status check_separators(const StackLine& line, size_t columns) {
  constexpr size_t kLongestCount = 40;
  const std::string_view end = line.text.substr(line.text.size() - std::min(line.text.size(), kLongestCount));
  const size_t tab = end.rfind('\t');
  const bool has_cell = columns == 1 && tab != std::string_view::npos && is_grouped_number(end.substr(tab + 1));
  const std::string_view count = end.substr((has_cell ? tab : end.find_last_of(" \t")) + 1);
  const std::string_view stack = trim(line.text.substr(0, line.text.size() - count.size()));
  if (stack.empty() || !is_grouped_number(count) || !reads_as_stack(stack)) return kOk;
  return Error{fmt::format("has on line {} the count {}; write counts with no separator but a decimal point, as 1234.5",
                           line.number, quote(count))};
}

// Refuses a text unless at least half of its lines are stacks. One name with a count, beside one other line, is too
// little to go by. A count alone on its line, as DTrace prints below a stack, is ignored.
Status check_is_collapsed(std::string_view text, size_t columns, bool trusts_any_name) {
  uint64_t stacks = 0;
  uint64_t doubtful = 0;
  uint64_t all = 0;
  bool has_several_frames = false;
  Status separators = kOk;  // reported only if the text is collapsed stacks
  LineList others;
  StackLines lines(text);
  for (; const std::optional<StackLine> line = lines.next(); ++all) {
    if (Status is_plain = check_separators(*line, columns); !is_plain) {
      if (separators) separators = std::move(is_plain);
      ++stacks;
      continue;
    }
    const std::optional<CountedLine> counted = split_counts(*line, columns);
    if (counted && counted->stack.empty()) continue;
    if (counted && (trusts_any_name || reads_as_stack(counted->stack))) {
      ++stacks;
      has_several_frames = has_several_frames || counted->stack.find(';') != std::string_view::npos;
      continue;
    }
    doubtful += counted ? 1 : 0;
    others.add(*line);
  }
  if (all == 0) return Error{"holds no stacks, only blank lines and comments"};
  const bool is_half_enough = stacks > 1 || has_several_frames || trusts_any_name || !separators;
  if (others.count() < stacks || (others.count() == stacks && is_half_enough)) return separators;
  return Error{
      fmt::format("is no hotseam recording, JFR or collapsed stacks: {} of its {} {} not like '{}', and {}. {}",
                  format_count(others.count()), format_count(all, "line"), others.count() == 1 ? "is" : "are",
                  columns == 2 ? "main;work 12 15" : "main;work 12", others.first(),
                  doubtful != 0 && others.count() - doubtful <= stacks + doubtful
                      ? "If those are names of frames, say so with --columns " + std::to_string(columns)
                      : "Give a .hsr file or collapsed stacks; FlameGraph's stackcollapse scripts make those from the "
                        "output of perf script, DTrace or jstack")};
}

bool names_total(std::string_view stack) {
  if (stack.ends_with(':')) stack.remove_suffix(1);
  constexpr auto kNames = std::to_array<std::string_view>({"Total", "total", "TOTAL", "Grand Total", "Sum", "SUM"});
  return std::find(kNames.begin(), kNames.end(), stack) != kNames.end();
}

Result<StackLayout> measure_counts(std::string_view text, size_t columns) {
  StackLayout layout{columns};
  int finest = 0;
  std::array<std::array<uint64_t, kMostDecimals + 1>, 2> totals{};  // by column and decimals
  StackLines lines(text);
  for (uint64_t above = 0; const std::optional<StackLine> line = lines.next();) {
    std::optional<CountedLine> counted = split_counts(*line, columns);
    if (!counted) continue;
    const uint32_t exact = std::min<uint32_t>(finest, kMostDecimals);
    if (above++ > 1 && names_total(counted->stack) && counted->counts[0].scaled(exact) == totals[0].at(exact) &&
        !StackLines(lines).next()) {
      layout.total_line = line->number;
      break;
    }
    if (const Status fits = check_size(counted->stack, line->number); !fits) return fits.error();
    layout.has_threads = layout.has_threads && parse_thread_root(take_frame(counted->stack));
    for (size_t column = 0; column < columns; ++column) {
      const Decimal count = counted->counts.at(column);
      finest = std::max(finest, -count.exponent);
      for (uint32_t decimals = 0; decimals <= kMostDecimals; ++decimals) {
        uint64_t& total = totals.at(column).at(decimals);
        if (total <= recording::kLargestTotal) total += std::min(count.scaled(decimals), recording::kLargestTotal + 1);
      }
      if (totals.at(column)[0] <= recording::kLargestTotal) continue;
      return Error{fmt::format("has counts that by line {} add up to more than the limit of {}; use a larger unit",
                               line->number, format_count(recording::kLargestTotal))};
    }
  }
  layout.decimals = std::min<uint32_t>(finest, kMostDecimals);
  while (std::max(totals[0].at(layout.decimals), totals[1].at(layout.decimals)) > recording::kLargestTotal)
    --layout.decimals;
  layout.is_rounded = static_cast<int>(layout.decimals) < finest;
  return layout;
}

}  // namespace

std::optional<CountedLine> split_counts(const StackLine& line, size_t columns) {
  CountedLine counted{line.text};
  for (size_t column = 0; column < columns; ++column) {
    const std::optional<Decimal> count = take_last_number(counted.stack);
    if (!count) return std::nullopt;
    counted.counts.at(column) = *count;
  }
  // " 12" is what tools write for samples with no frames, and "12" is only a number.
  if (counted.stack.empty() && !line.is_indented) return std::nullopt;
  counted.stack = unquoted(counted.stack);
  return counted;
}

void LineList::add(const StackLine& line) {
  constexpr size_t kShown = 40;
  if (count_++ == 0) {
    const size_t cut = line.text.size() - std::min(line.text.size(), kShown);
    first_ = quote((cut == 0 ? "" : "...") + std::string(line.text.substr(cut)));
  }
  if (numbers_.size() < kMostNumbers) numbers_.push_back(std::to_string(line.number));
}

std::string LineList::numbers() const {
  if (count_ <= kMostNumbers) return (count_ == 1 ? "line " : "lines ") + list_some(numbers_, kMostNumbers);
  std::string text = "lines";
  for (const std::string& number : numbers_) text += " " + number + ",";
  return text + " and " + format_count(count_ - kMostNumbers) + " more";
}

Result<StackLayout> find_layout(std::string_view text, size_t columns) {
  const size_t found = columns != 0 ? columns : count_columns(text);
  if (const Status is = check_is_collapsed(text, found, columns != 0); !is) return is.error();
  return measure_counts(text, found);
}

}  // namespace hotseam::input
