#include "crash/hs_err/log.hpp"
#include "tests/fuzz/targets.hpp"

namespace hotseam::fuzz {

void hs_err_log(std::string_view input) {
  const auto log = hs_err::read_log(input);
  if (!log) return;
  for (const auto& crash : log->crashes) {
    for (const auto& frame : crash.frames) {
      require(frame.line < log->lines.size() && frame.prefix_length < log->lines[frame.line].size());
      crash.module_at(frame.address.value_or(0));
    }
  }
}

}  // namespace hotseam::fuzz
