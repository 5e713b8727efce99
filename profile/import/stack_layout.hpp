// Whether a text is collapsed stacks at all, and how its lines are laid out.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "profile/import/lines.hpp"

namespace hotseam::input {

constexpr size_t kDeepestStack = 1'000'000;
constexpr size_t kLongestFrame = size_t{1} << 20;

struct CountedLine {
  std::string_view stack;
  std::array<Decimal, 2> counts;  // the last column, and the one before it
};

std::optional<CountedLine> split_counts(const StackLine& line, size_t columns);

// Collects line numbers, and the text of the first line, for a message.
class LineList {
 public:
  void add(const StackLine& line);

  uint64_t count() const { return count_; }
  // "line 3 reads 'text'"
  std::string first() const { return "line " + numbers_.front() + " reads " + first_; }
  // "lines 3, 4 and 7"
  std::string numbers() const;

 private:
  static constexpr size_t kMostNumbers = 20;
  uint64_t count_ = 0;
  std::vector<std::string> numbers_;
  std::string first_;
};

struct StackLayout {
  size_t columns = 1;
  uint32_t decimals = 0;
  bool is_rounded = false;
  bool has_threads = true;  // on every line
  uint64_t total_line = 0;  // a spreadsheet's sum of the lines above it, if there is one
};

// With `columns` 0, the text decides how many counts a line has. An error completes the sentence "FILE ...".
Result<StackLayout> find_layout(std::string_view text, size_t columns);

}  // namespace hotseam::input
