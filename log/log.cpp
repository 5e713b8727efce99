#include "log/log.hpp"

#include <unistd.h>

#include <atomic>

#include "base/standard_streams.hpp"
#include "base/text.hpp"
#include "log/xlog.hpp"

namespace hotseam::log {
namespace {

std::atomic<bool> g_quiet;

void write_line(const char* prefix, std::string_view message) {
  write_to_stream(STDERR_FILENO, prefix + printable(message) + "\n");
}

}  // namespace

void note(std::string_view message) {
  if (!g_quiet) write_line("hotseam: ", message);
  HOTSEAM_XLOG(info, "hotseam", std::string(message));
}

void warning(std::string_view message) {
  write_line("hotseam: warning: ", message);
  HOTSEAM_XLOG(warning, "hotseam", std::string(message));
}

void error(std::string_view message) {
  write_line("hotseam: error: ", message);
  HOTSEAM_XLOG(error, "hotseam", std::string(message));
}

void set_quiet(bool quiet) {
  g_quiet = quiet;
}

}  // namespace hotseam::log
