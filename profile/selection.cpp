#include "profile/selection.hpp"

#include <algorithm>
#include <tuple>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "profile/names.hpp"

namespace hotseam {
namespace {

// A pattern, and the ways to spell a frame that it is tried on.
class Pattern {
 public:
  Pattern(std::string text, const ViewOptions& options) : text_(std::move(text)) {
    // A frame's label has | for ;. A pattern may have either.
    std::replace(text_.begin(), text_.end(), ';', '|');
    const auto has = [&](std::string_view part) { return text_.find(part) != std::string::npos; };
    // What an option adds to a name counts if it is shown or the pattern spells it out. Else *String* would match every
    // method that takes one.
    spellings_.push_back({});
    if (options.signatures || has("(")) add_spellings_with(&ViewOptions::signatures);
    if (options.libraries || has("`")) add_spellings_with(&ViewOptions::libraries);
    if (options.lines || has("(") || ends_in_line_number()) add_spellings_with(&ViewOptions::lines);
    if (options.annotate || has("_[")) add_spellings_with(&ViewOptions::annotate);
  }

  bool matches(std::string name) const {
    std::replace(name.begin(), name.end(), ';', '|');
    return matches_pattern(text_, name) || matches_pattern(text_, with_number_joined(std::move(name)));
  }

  bool matches(const View& view, const Frame& frame) {
    const Function::Language language = view.functions[frame.function].language;
    const bool has_class = language != Function::Language::native && language != Function::Language::none;
    return std::any_of(spellings_.begin(), spellings_.end(), [&](ViewOptions& spelling) {
      const auto matches_with = [&](bool dotted, bool simple) {
        spelling.dotted = dotted;
        spelling.simple = simple;
        return matches(frame_label(view, frame, spelling));
      };
      return matches_with(false, false) || (has_class && (matches_with(true, false) || matches_with(false, true) ||
                                                          matches_with_slashes(view, frame, spelling)));
    });
  }

 private:
  void add_spellings_with(bool ViewOptions::*option) {
    for (size_t i = 0, count = spellings_.size(); i < count; ++i) {
      ViewOptions spelling = spellings_[i];
      spelling.*option = true;
      spellings_.push_back(std::move(spelling));
    }
  }

  // As *Shop.java:33* does.
  bool ends_in_line_number() const {
    const size_t colon = text_.find_last_not_of("0123456789)*");
    return colon != std::string::npos && text_[colon] == ':' && text_.find_first_of("0123456789", colon) == colon + 1;
  }

  // For a class that another tool wrote with dots.
  bool matches_with_slashes(const View& view, const Frame& frame, ViewOptions& spelling) const {
    const std::string& dotted = view.functions[frame.function].class_name;
    if (dotted.find('.') == std::string::npos) return false;
    spelling.dotted = spelling.simple = false;
    std::string label = frame_label(view, frame, spelling);
    std::replace(label.begin(), label.begin() + static_cast<ptrdiff_t>(dotted.size()), '.', '/');
    return matches(std::move(label));
  }

  std::string text_;
  std::vector<ViewOptions> spellings_;
};

// By sample: whether a frame of its stack, its compile task, or with `threads` its thread, matches any pattern.
std::vector<bool> samples_matching(const View& view, const std::vector<std::string>& texts,
                                   const ViewOptions& options) {
  std::vector<bool> of_frame(view.frames.size());
  std::vector<bool> of_thread(view.threads.size());
  for (const std::string& text : texts) {
    Pattern pattern(text, options);
    for (size_t i = 0; i < of_frame.size(); ++i) of_frame[i] = of_frame[i] || pattern.matches(view, view.frames[i]);
    for (size_t i = 0; i < of_thread.size() && options.threads; ++i) {
      of_thread[i] = of_thread[i] || of_frame[view.threads[i].frame] || pattern.matches(view.threads[i].name);
    }
  }
  std::vector<bool> of_stack(view.stacks.size());
  for (uint32_t node = 1; node < view.stacks.size(); ++node) {
    of_stack[node] = of_stack[view.stacks.parent(node)] || of_frame[view.stacks.key(node)];
  }
  std::vector<bool> matching;
  matching.reserve(view.samples.size());
  for (const ViewSample& sample : view.samples) {
    const bool is_of_task = sample.compile_task != kNoFrame && of_frame[sample.compile_task];
    matching.push_back(of_stack[sample.stack] || of_thread[sample.thread] || is_of_task);
  }
  return matching;
}

void sum_equal_entries(Selection::Entries& entries) {
  const auto key = [](const Selection::Entry& entry) { return uint64_t{entry.thread} << 32 | entry.stack; };
  entries.sort_by(key);
  size_t kept = 0;
  uint64_t sum = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Selection::Entry entry = entries[i];
    sum += entry.count;
    if (i == entries.last_index() || key(entries[i + 1]) != key(entry))
      entries.set(kept++, {entry.thread, entry.stack, std::exchange(sum, 0)});
  }
  entries.keep_first(kept);
}

}  // namespace

std::vector<bool> selected_samples(const View& view, const ViewOptions& options) {
  std::vector<bool> selected(view.samples.size(), true);
  const auto keep = [&](const std::vector<std::string>& patterns, bool wanted) {
    if (patterns.empty()) return;
    const std::vector<bool> matching = samples_matching(view, patterns, options);
    for (size_t i = 0; i < selected.size(); ++i) selected[i] = selected[i] && matching[i] == wanted;
  };
  keep(options.include, true);
  for (const std::string& pattern : options.require) keep({pattern}, true);
  keep(options.exclude, false);
  return selected;
}

std::vector<bool> frames_matching(const View& view, const std::string& pattern, const ViewOptions& options) {
  Pattern compiled(pattern, options);
  std::vector<bool> matching;
  matching.reserve(view.frames.size());
  for (const Frame& frame : view.frames) matching.push_back(compiled.matches(view, frame));
  return matching;
}

Selection select_samples(const View& view, const ViewOptions& options) {
  const std::vector<bool> selected = selected_samples(view, options);
  Selection selection;
  for (size_t i = 0; i < selected.size(); ++i) {
    const ViewSample& sample = view.samples[i];
    if (selected[i]) {
      selection.entries.push_back({sample.thread, sample.stack, sample.count});
      selection.count += sample.count;
    } else {
      selection.left_out += sample.count;
    }
  }
  sum_equal_entries(selection.entries);
  return selection;
}

void fold_virtual_threads(View& view, Selection& selection, size_t most) {
  std::vector<uint64_t> counts(view.threads.size());
  for (const Selection::Entry& entry : selection.entries) counts[entry.thread] += entry.count;
  std::vector<uint32_t> order;
  for (uint32_t thread = 0; thread < counts.size(); ++thread) {
    if (counts[thread] != 0 && view.threads[thread].is_one_of_many()) order.push_back(thread);
  }
  if (order.size() <= most + 1) return;
  std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return counts[a] > counts[b]; });
  std::vector<bool> is_folded(counts.size());
  for (size_t rank = most; rank < order.size(); ++rank) is_folded[order[rank]] = true;
  selection.entries.change_each([&](Selection::Entry& entry) {
    if (is_folded[entry.thread]) entry.thread = static_cast<uint32_t>(view.threads.size());
  });
  const bool are_virtual = std::all_of(order.begin() + static_cast<ptrdiff_t>(most), order.end(),
                                       [&](uint32_t thread) { return view.threads[thread].virtual_id != 0; });
  const std::string name =
      "[" + format_count(order.size() - most) + (are_virtual ? " more virtual threads]" : " more thread names]");
  view.threads.push_back({.name = name, .frame = view.add_thread_frame(name)});
  sum_equal_entries(selection.entries);
}

std::vector<uint64_t> self_by_kind(const View& view, const Selection& selection) {
  std::vector<uint64_t> counts(kKindNames.size());
  for (const Selection::Entry& entry : selection.entries) {
    counts[static_cast<size_t>(view.frames[view.self_frame(entry.stack)].kind)] += entry.count;
  }
  return counts;
}

}  // namespace hotseam
