// What the two forms of `hotseam diff` share.
#pragma once

#include "analysis/diff/comparison.hpp"
#include "cli/flags/commands.hpp"

namespace hotseam::cli {

struct DiffArguments {
  std::vector<Command::GivenOption> options;
  std::vector<std::string> inputs;
  diff::Both<std::vector<std::string>> groups;
  std::vector<std::string> sums;
  std::string rows = "10";
  std::string sample_weight;
  std::string fail_above;
  bool absolute = false;
  bool per_second = false;
  bool json = false;
  bool markdown = false;
};

enum class DiffFormat : uint8_t { text, json, markdown, html, svg, collapsed };

// The arguments, checked.
struct DiffRequest {
  Options options;
  diff::Settings settings;
  DiffFormat format = DiffFormat::text;
  size_t rows = 0;
};
Result<DiffRequest> request_from(const DiffArguments& arguments);

// Makes the main event of the inputs the view's, unless one was asked for. Call it for each in turn.
class EventChoice {
 public:
  Status add(const std::string& name, const RunInfo& run, ViewOptions& view);

 private:
  std::string first_name_;
  std::string event_;
};

}  // namespace hotseam::cli
