#include "base/file_pattern.hpp"

#include <array>
#include <ctime>

#include "base/text.hpp"

namespace hotseam {
namespace {

std::string timestamp(int64_t unix_seconds) {
  const time_t time = unix_seconds;
  tm local{};
  localtime_r(&time, &local);
  std::array<char, 32> text{};
  return {text.data(), strftime(text.data(), text.size(), "%Y%m%d-%H%M%S", &local)};
}

}  // namespace

Result<std::string> expand_file_pattern(std::string_view pattern, int pid, int64_t unix_seconds) {
  std::string path;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      path += pattern[i];
      continue;
    }
    const std::string_view code = pattern.substr(i++, 2);
    if (code == "%p") {
      path += std::to_string(pid);
    } else if (code == "%t") {
      path += timestamp(unix_seconds);
    } else if (code == "%%") {
      path += '%';
    } else {
      return Error{
          "unknown pattern " + quote(code) + " in " + quote(pattern) +
          (code == "%{" ? "; in a flag, let the shell put in the variable" : "; use %p (pid), %t (time) or %%")};
    }
  }
  return path;
}

}  // namespace hotseam
