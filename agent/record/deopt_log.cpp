#include "agent/record/deopt_log.hpp"

#include "base/text.hpp"

namespace hotseam::agent {
namespace {

using xlog::Level;

void append(std::string& line, std::string_view key, std::string_view value) {
  line.append(key).append(value);
}

// Adds the lines of `values` that begin with `mark`.
void add_values(xlog::Event& event, std::string_view values, char mark) {
  if (values.empty()) return;
  for (const std::string_view line : split(values, '\n')) {
    if (line.starts_with(mark)) event.add(Level::trace, std::string(line.substr(1)));
  }
}

}  // namespace

void DeoptLog::define_method(uint64_t id, std::string_view class_name, std::string_view name,
                             std::string_view signature, std::string_view source_file) {
  if (!is_wanted_) return;
  methods_[id] = {std::string(class_name).append(".").append(name).append(signature), std::string(source_file)};
}

void DeoptLog::define_site(uint64_t id, Tier tier, bool osr, std::span<const recording::Writer::Frame> frames) {
  // Interpreted frames are never deoptimized.
  if (is_wanted_ && tier != Tier::interpreted) sites_[id] = {tier, osr, {frames.begin(), frames.end()}};
}

void DeoptLog::append_place(std::string& line, const recording::Writer::Frame& frame, bool with_bci) const {
  const auto method = methods_.find(frame.method);
  if (method == methods_.end()) return;
  append(line, " method=", method->second.name);
  if (with_bci) append(line, " bci=", std::to_string(frame.bci));
  append(line, " at=", method->second.source_file.empty() ? "unknown" : std::string_view(method->second.source_file));
  if (frame.line != 0) append(line, ":", std::to_string(frame.line));
}

std::string DeoptLog::headline(const DeoptEvent& event, const Site& site, std::string_view thread) const {
  const bool is_trap = event.kind == DeoptKind::trap;
  const bool is_invalidation = event.kind == DeoptKind::invalidated;
  std::string line;
  line.reserve(224);
  append(line, "kind=", is_trap ? "trap" : is_invalidation ? "invalidated" : "frame");
  append(line, " cid=", std::to_string(event.compile_id));
  append(line, " level=", std::to_string(static_cast<int>(site.tier)));
  if (site.osr) line += " osr=true";
  append(line, is_trap ? " reason=" : " cause=", event.reason);
  if (!event.detail.empty()) append(line, is_trap ? " action=" : " class=", event.detail);
  append_place(line, site.frames.front(), !is_invalidation);
  if (!thread.empty()) append(line, " thread=", thread);
  return line;
}

void DeoptLog::write(const DeoptEvent& event, const xlog::Origin& origin, std::string_view thread) const {
  const Level level = event.kind == DeoptKind::routine ? Level::debug : Level::info;
  const auto site = sites_.find(event.site);
  if (site == sites_.end() || (!xlog::enabled(level, "deoptimization") && event.values.empty())) return;

  xlog::Event lines("deoptimization", origin);
  lines.add(level, headline(event, site->second, thread));
  if (event.kind != DeoptKind::invalidated && xlog::enabled(Level::debug, "deoptimization")) {
    size_t depth = 0;
    for (const recording::Writer::Frame& frame : site->second.frames) {
      std::string line = " - scope " + std::to_string(depth++) + ":";
      append_place(line, frame, true);
      lines.add(Level::debug, std::move(line));
    }
  }
  add_values(lines, event.values, 'v');
  xlog::write(lines);

  xlog::Event fields("deoptimization+oops", origin);
  add_values(fields, event.values, 'o');
  if (fields.lines.empty()) return;
  fields.lines.insert(fields.lines.begin(), {Level::trace, lines.lines.front().text});
  xlog::write(fields);
}

}  // namespace hotseam::agent
