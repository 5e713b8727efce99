#include "log/log.hpp"

#include <unistd.h>

#include <atomic>

#include "base/standard_streams.hpp"
#include "base/text.hpp"
#include "log/xlog.hpp"

namespace hotseam::log {
namespace {

std::atomic<bool> g_quiet;
std::atomic<bool> g_has_status;

constexpr std::string_view kEraseLine = "\r\033[K";

void write_line(const char* prefix, std::string_view message) {
  write_to_stream(STDERR_FILENO, std::string(g_has_status ? kEraseLine : "") + prefix + printable(message) + "\n");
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

void show_status(std::string_view message) {
  if (!g_has_status.exchange(!message.empty()) && message.empty()) return;
  write_to_stream(STDERR_FILENO, std::string(kEraseLine) + (message.empty() ? "" : "hotseam: " + printable(message)));
}

void set_quiet(bool quiet) {
  g_quiet = quiet;
}

}  // namespace hotseam::log
