#include "log/xlog.hpp"

#include <unistd.h>

#include <algorithm>
#include <memory>

#include "base/own_thread.hpp"
#include "base/units.hpp"
#include "log/log.hpp"
#include "log/output.hpp"

namespace hotseam::xlog {
namespace {

struct Log {
  Role role;
  std::vector<std::shared_ptr<Output>> outputs;
};

// Never destroyed: threads may log while the process exits.
std::shared_ptr<const Log>* g_log;
std::mutex g_log_mutex;
std::atomic<bool> g_flush_timed_out;

std::shared_ptr<const Log> current_log() {
  const std::lock_guard lock(g_log_mutex);
  return g_log != nullptr ? *g_log : nullptr;
}

std::shared_ptr<const Log> replace_log(std::shared_ptr<const Log> log) {
  const std::lock_guard lock(g_log_mutex);
  if (g_log == nullptr) g_log = new std::shared_ptr<const Log>;
  return std::exchange(*g_log, std::move(log));
}

// With signals blocked, a broken pipe or a limit on file size is a failed write and no more.
Status start_thread_for(const std::shared_ptr<Output>& output, int sample_signal) {
  return start_own_thread("hotseam log", sample_signal, [output] {
    while (output->wait_for_events()) output->write_queued();
  });
}

}  // namespace

Status start(const Config& config, Role role, int sample_signal) {
  if (config.outputs.empty()) return kOk;
  const uint64_t start_ns = Origin::here().time_ns;
  const bool may_lack_outputs = role == Role::converter || role == Role::launched_agent;
  Log log{role};
  for (const OutputSpec& spec : config.outputs) {
    Result<LogFile> file = LogFile::open(spec, role);
    if (!file && !may_lack_outputs) return Error{"xlog: " + file.error().message};
    if (!file) {
      // The profile matters more than its log.
      log::warning("xlog: " + file.error().message);
      continue;
    }
    log.outputs.push_back(std::make_shared<Output>(spec, std::move(*file), start_ns));
    // At once, so that `stop` finds it if a later one fails.
    replace_log(std::make_shared<Log>(log));
    if (!is_agent(role)) continue;
    if (Status started = start_thread_for(log.outputs.back(), sample_signal); !started) return started;
  }
  for (const auto& output : log.outputs) {
    for (size_t i = 0; i < kTagSets.size(); ++i) {
      g_finest_levels[i] = std::max(g_finest_levels[i].load(), output->spec().levels[i]);
    }
  }
  for (const auto& output : log.outputs) HOTSEAM_XLOG(debug, "logging", "output " + value_for(output->spec()));
  return kOk;
}

void stop() {
  for (std::atomic<Level>& level : g_finest_levels) level = Level::off;
  flush();
  if (const auto log = replace_log(nullptr)) {
    for (const auto& output : log->outputs) output->close();
  }
  g_flush_timed_out = false;
}

void write(const Event& event) {
  const auto log = current_log();
  if (log == nullptr) return;
  for (const auto& output : log->outputs) {
    output->offer(event);
    if (!is_agent(log->role)) output->write_queued();
  }
}

void write(Level level, TagSet tags, std::string text) {
  write(level, tags, Origin::here(), std::move(text));
}

void write(Level level, TagSet tags, const Origin& origin, std::string text) {
  write(Event(tags, origin).add(level, std::move(text)));
}

void keep_files_reachable() {
  if (const auto log = current_log()) {
    for (const auto& output : log->outputs) output->keep_reachable();
  }
}

uint64_t flush() {
  // If one output is known to be stuck, the others may still need a moment.
  const uint64_t deadline = Origin::here().time_ns + (g_flush_timed_out ? 50 * kMillisecond : kSecond);
  while (g_unwritten_lines != 0) {
    if (Origin::here().time_ns > deadline) {
      g_flush_timed_out = true;
      return g_unwritten_lines;
    }
    usleep(500);
  }
  g_flush_timed_out = false;
  return 0;
}

uint64_t dropped_lines() {
  const auto log = current_log();
  if (log == nullptr) return 0;
  uint64_t count = 0;
  for (const auto& output : log->outputs) count += output->dropped_lines();
  return count;
}

std::vector<std::string> converter_flags() {
  std::vector<std::string> flags;
  const auto log = current_log();
  if (log == nullptr) return flags;
  for (const auto& output : log->outputs) {
    // A pipe that nobody reads would hold up the profile.
    const std::string path = output->path();
    if (path.empty() && output->spec().kind != OutputSpec::Kind::standard_error) continue;
    OutputSpec spec = output->spec();
    spec.file.clear();
    for (const char c : path) spec.file.append(c == '%' ? 2 : 1, c);
    flags.push_back("--xlog=" + value_for(spec));
  }
  if (!flags.empty()) flags.emplace_back("--xlog-as-converter");
  return flags;
}

}  // namespace hotseam::xlog
