#include <algorithm>
#include <array>
#include <vector>

#include "analysis/activity/rules.hpp"
#include "base/text.hpp"

namespace hotseam::activity {
namespace {

struct RulePattern {
  std::string_view text;
  const Rule* rule;
};

// By a pattern's first character.
using RuleIndex = std::array<std::vector<RulePattern>, 256>;

RuleIndex index_rules() {
  RuleIndex index;
  for (const Rule& rule : rules()) {
    for (const std::string_view pattern : split(rule.patterns, ' ')) {
      index[static_cast<uint8_t>(pattern.front())].push_back({pattern.substr(pattern.front() == '*' ? 1 : 0), &rule});
    }
  }
  return index;
}

}  // namespace

const Rule* rule_for(std::string_view function) {
  static const RuleIndex kIndex = index_rules();
  if (function.empty() || function.front() == '*') return nullptr;
  RulePattern best{"", nullptr};
  for (const RulePattern& pattern : kIndex[static_cast<uint8_t>(function.front())]) {
    if (pattern.text.size() > best.text.size() && function.starts_with(pattern.text)) best = pattern;
  }
  for (const RulePattern& pattern : kIndex['*']) {
    if (pattern.text.size() > best.text.size() && function.find(pattern.text) != std::string_view::npos) best = pattern;
  }
  return best.rule;
}

}  // namespace hotseam::activity
