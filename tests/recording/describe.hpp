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
  if (site.kind == Site::Kind::stub) return std::string(site.name);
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
  if (word >= recording.labels.word_count()) throw std::out_of_range("a word");
  return word == 0 ? "-" : recording.labels.text(word);
}

inline std::string labels_of(const Recording& recording, uint32_t set, Event event) {
  if (set >= recording.labels.set_count()) throw std::out_of_range("a set of labels");
  std::string text;
  for (const Label& label : recording.other_labels(set, event)) {
    text += words("", word_or_dash(recording, label.key), '=', word_or_dash(recording, label.text), label.number);
  }
  return text;
}

inline std::vector<std::string> samples_of(const Recording& recording) {
  std::vector<std::string> lines;
  for (const Sample& sample : recording.samples) {
    const Thread& thread = recording.threads.at(sample.thread);
    std::string line = words(sample.time_ns, thread.tid, thread.name, sample.count, static_cast<int>(sample.end));
    if (sample.end > kLastWalkEnd) throw std::out_of_range(line);
    for (uint32_t node = sample.stack; node != 0; node = recording.stacks.parent(node)) {
      if (node >= recording.stacks.size() || recording.stacks.parent(node) >= node) throw std::out_of_range("a cycle");
      line += " | " + describe(recording, recording.sites.at(recording.stacks.key(node)));
    }
    if (recording.compile_task_of(sample) != kNoSite)
      line += " compiling | " + describe_java(recording, recording.compile_task_of(sample));
    if (index_of(sample.event) >= kEvents.size()) throw std::out_of_range(line);
    if (sample.event != Event::cpu && is_sampled(sample.event))
      line += words("", event_name(sample.event), sample.amount, word_or_dash(recording, recording.leaf_of(sample)));
    if (const Label* mounted = recording.labels.find(sample.labels, Labels::kVirtualThread))
      line += words(" vthread", mounted->number, word_or_dash(recording, mounted->text));
    if (sample.duration_ns != 0) line += words(" over", sample.duration_ns);
    line += labels_of(recording, sample.labels, sample.event);
    lines.push_back(line + (sample.event == Event::deopt ? " deopt" : ""));
  }
  for (const Deopt& deopt : recording.deopts) {
    if (deopt.kind > DeoptKind::routine) throw std::out_of_range("a kind");
    lines.at(deopt.sample) += words("", static_cast<int>(deopt.kind), deopt.compile_id,
                                    recording.labels.text(deopt.reason), recording.labels.text(deopt.detail)) +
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
