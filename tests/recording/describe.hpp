// A recording as text, for comparing.
#pragma once

#include <sstream>
#include <stdexcept>

#include "recording/recording.hpp"

namespace hotseam::recording {

template <class... Parts>
std::string words(const Parts&... parts) {
  std::ostringstream out;
  ((out << parts << ' '), ...);
  std::string text = out.str();
  text.pop_back();
  return text;
}

// These follow every index with a check, so a bad one throws.
inline std::string describe(const Recording& recording, const Site& site) {
  if (site.kind == Site::Kind::stub) return site.name;
  if (site.kind == Site::Kind::native) return words(recording.modules.at(site.module).path, site.address);
  std::string text = words("tier", static_cast<int>(site.tier), "osr", site.osr);
  if (site.frames.empty() || site.tier > Tier::native_method) throw std::out_of_range(text);
  for (const JavaFrame& frame : site.frames) {
    const Method& method = recording.methods.at(frame.method);
    text = words(text, method.class_name, method.name, method.signature, method.source_file, frame.bci, frame.line);
  }
  return text;
}

inline std::string describe_java(const Recording& recording, uint32_t site) {
  if (recording.sites.at(site).kind != Site::Kind::java) throw std::out_of_range("no Java site");
  return describe(recording, recording.sites[site]);
}

inline std::string word_or_dash(const Recording& recording, uint32_t word) {
  return word == kNoWord ? "-" : recording.words.at(word);
}

inline std::vector<std::string> samples_of(const Recording& recording) {
  std::vector<std::string> lines;
  for (const Sample& sample : recording.samples) {
    const Thread& thread = recording.threads.at(sample.thread);
    std::string line = words(sample.time_ns, thread.tid, thread.name, sample.count, static_cast<int>(sample.end));
    if (sample.end > kLastWalkEnd) throw std::out_of_range(line);
    for (uint32_t node = sample.stack; node != 0; node = recording.stacks[node].parent) {
      if (recording.stacks.at(node).parent >= node) throw std::out_of_range("a cycle");
      line += " | " + describe(recording, recording.sites.at(recording.stacks[node].site));
    }
    if (sample.compiling != kNoSite) line += " compiling | " + describe_java(recording, sample.compiling);
    if (sample.event > kLastEvent) throw std::out_of_range(line);
    if (sample.event >= Event::wall)
      line += words("", event_name(sample.event), sample.amount, word_or_dash(recording, sample.label));
    if (sample.virtual_thread != 0)
      line += words(" vthread", sample.virtual_thread, word_or_dash(recording, sample.virtual_thread_name));
    if (sample.duration_ns != 0) line += words(" over", sample.duration_ns);
    for (const auto& [key, value] : recording.label_sets.at(sample.labels)) line += words("", key, '=', value);
    lines.push_back(line + (sample.event == Event::deopt ? " deopt" : ""));
  }
  for (const Deopt& deopt : recording.deopts) {
    if (deopt.kind > DeoptKind::routine) throw std::out_of_range("a kind");
    lines.at(deopt.sample) += words("", static_cast<int>(deopt.kind), deopt.compile_id,
                                    recording.words.at(deopt.reason), recording.words.at(deopt.detail)) +
                              " | " + describe_java(recording, deopt.site);
  }
  return lines;
}

// A letter for each sample: - untracked, L live, f freed, u unexamined.
inline std::string lives_of(const Recording& recording) {
  std::string lives;
  for (const Sample& sample : recording.samples) lives += std::string_view("-Lfu").at(static_cast<size_t>(sample.life));
  return lives;
}

inline std::string pauses_of(const Recording& recording) {
  std::string text;
  uint64_t last_ns = 0;
  for (const GcPause& pause : recording.gc_pauses) {
    if (pause.start_ns < last_ns || pause.start_ns + pause.duration_ns < pause.start_ns) throw std::out_of_range(text);
    last_ns = pause.start_ns;
    if (pause.reaching_ns > pause.duration_ns) throw std::out_of_range(text);
    text += words(pause.start_ns, pause.duration_ns, "");
    if (pause.reaching_ns != 0 || !pause.collects) text += words("reaching", pause.reaching_ns, pause.collects, "");
  }
  return text;
}

}  // namespace hotseam::recording
