#include "profile/import/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/encoding.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "profile/import/frames.hpp"
#include "profile/import/stack_layout.hpp"
#include "recording/format.hpp"

namespace hotseam::input {
namespace {

using recording::Recording;

class CollapsedReader {
 public:
  explicit CollapsedReader(const StackLayout& layout) : layout_(layout) {}

  void add(CountedLine line) {
    const uint32_t root = root_number(layout_.has_threads ? take_frame(line.stack) : "");
    const WalkEnd end = take_marker(line.stack);
    const uint32_t node = frames_.add_stack(line.stack);
    // Equal lines share an entry, so that repeated lines take no more memory.
    const uint32_t entry =
        entries_.child(entries_.child(StackTree::kRoot, root << 4 | static_cast<uint32_t>(end)), node);
    counts_.resize(entries_.size());
    for (size_t column = 0; column < 2; ++column) {
      counts_[entry].at(column) += line.counts.at(column).scaled(layout_.decimals);
    }
  }

  std::string_view first_name_not_in_utf8() const { return frames_.first_name_not_in_utf8(); }
  uint64_t distinct_frames() const { return frames_.distinct_frames(); }

  Imported finish(std::vector<recording::Degradation> degradations) && {
    out_.degradations = std::move(degradations);
    out_.run.ended = out_.finished = true;
    frames_.finish(out_);
    out_.run.events.set(Event::cpu, 0);
    out_.run.decimals = layout_.decimals;
    out_.run.spelled_threads = layout_.has_threads;
    Imported imported{std::move(out_)};
    if (layout_.columns == 2) add_samples(imported.before.emplace(imported.recording), 1);
    add_samples(imported.recording, 0);
    return imported;
  }

 private:
  static_assert(static_cast<int>(kLastWalkEnd) < 16);

  static WalkEnd take_marker(std::string_view& stack) {
    if (!stack.starts_with('[')) return WalkEnd::whole;
    std::string_view rest = stack;
    const std::string_view first = take_frame(rest);
    for (uint8_t end = 1; end <= static_cast<uint8_t>(kLastWalkEnd); ++end) {
      if (first != root_marker(static_cast<WalkEnd>(end))) continue;
      stack = rest;
      return static_cast<WalkEnd>(end);
    }
    return WalkEnd::whole;
  }

  uint32_t root_number(std::string_view frame) {
    const auto [known, is_new] = root_numbers_.try_emplace(frame, roots_.size());
    if (!is_new) return known->second;
    const ThreadRoot root = parse_thread_root(frame).value_or(ThreadRoot{});
    recording::Sample sample;
    if (root.is_virtual) {
      if (!carrier_) carrier_ = add_thread({0, "carriers"});
      const recording::Label mounted{recording::Labels::kVirtualThread, out_.labels.word(std::string(root.name)),
                                     root.id};
      sample = {.thread = *carrier_, .labels = out_.labels.with(0, mounted)};
    } else {
      sample.thread = add_thread({static_cast<uint32_t>(root.id), std::string(root.name)});
    }
    roots_.push_back(sample);
    return known->second;
  }

  uint32_t add_thread(recording::Thread thread) {
    out_.threads.push_back(std::move(thread));
    return static_cast<uint32_t>(out_.threads.size() - 1);
  }

  void add_samples(Recording& recording, size_t column) const {
    for (uint32_t entry = 1; entry < counts_.size(); ++entry) {
      if (entries_.parent(entry) == StackTree::kRoot) continue;
      const uint32_t root_and_end = entries_.key(entries_.parent(entry));
      recording::Sample sample = roots_[root_and_end >> 4];
      sample.end = static_cast<WalkEnd>(root_and_end & 15);
      sample.stack = entries_.key(entry);
      add_counted(recording.samples, sample, counts_[entry].at(column));
    }
  }

  StackLayout layout_;
  Recording out_;
  FrameImporter frames_;
  std::unordered_map<std::string_view, uint32_t> root_numbers_;
  std::vector<recording::Sample> roots_;  // samples in which only the thread is set
  std::optional<uint32_t> carrier_;
  StackTree entries_;  // the first level is the thread and the walk's end, the second the stack
  std::vector<std::array<uint64_t, 2>> counts_;
};

}  // namespace

bool is_recording(std::string_view bytes) {
  // A transfer as text drops, changes or encodes the first byte, and changes the line ends.
  const std::string_view head = bytes.substr(0, 12);
  const size_t at = head.find("HSR");
  return recording::kMagic.starts_with(bytes.substr(0, 4)) ||
         (at != std::string_view::npos && head.find('\x1a', at) != std::string_view::npos);
}

Result<Imported> import_collapsed(std::string bytes, std::string_view name, const ImportSettings& settings) {
  const Result<std::string> decoded = decode_text(std::move(bytes));
  if (!decoded) return decoded.error();
  std::string_view text = *decoded;
  if (text.find('\0') != std::string_view::npos) {
    return Error{
        "is no hotseam recording, JFR or collapsed stacks: it contains NUL bytes. Give a .hsr or .jfr file, or lines "
        "like "
        "'main;work 12' in UTF-8 or in UTF-16 with a byte order mark; either may be gzipped"};
  }
  std::vector<recording::Degradation> degradations;
  if (settings.is_cut_short) {
    text = text.substr(0, text.rfind('\n') + 1);
    if (text.empty()) return Error{"is cut short before the end of its first line; copy it again"};
    degradations.push_back({"stacks-cut-short", {quote(name)}});
  }
  const Result<StackLayout> layout = find_layout(text, settings.columns);
  if (!layout) return layout.error();

  CollapsedReader reader(*layout);
  LineList skipped;
  StackLines lines(text);
  while (const std::optional<StackLine> line = lines.next()) {
    if (line->number == layout->total_line) {
      degradations.push_back({"total-line", {std::to_string(line->number), quote(name)}});
    } else if (const std::optional<CountedLine> counted = split_counts(*line, layout->columns)) {
      reader.add(*counted);
    } else {
      skipped.add(*line);
    }
    if (reader.distinct_frames() > settings.most_frames) {
      return Error{
          fmt::format("unpacks to more than the limit of {} distinct frames for a file of its size; if it really "
                      "is a profile, unpack it with gunzip first",
                      format_count(settings.most_frames))};
    }
  }
  if (skipped.count() != 0) {
    const std::vector<std::string> details{skipped.numbers(), quote(name), skipped.first()};
    degradations.push_back(layout->columns == 2 ? recording::Degradation{"no-two-counts", details}
                                                : recording::Degradation{"no-count", details});
  }
  if (const std::string_view garbled = reader.first_name_not_in_utf8(); !garbled.empty()) {
    degradations.push_back({"not-utf8", {quote(name), quote(garbled.substr(0, 200))}});
  }
  if (layout->is_rounded) {
    degradations.push_back({"rounded", {quote(name), format_count(layout->decimals, "decimal")}});
  }
  return std::move(reader).finish(std::move(degradations));
}

}  // namespace hotseam::input
