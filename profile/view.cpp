#include "profile/view.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/class_names.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "profile/expansion.hpp"
#include "profile/virtual_thread_numbers.hpp"
#include "recording/event_totals.hpp"
#include "recording/label_values.hpp"
#include "recording/window.hpp"

namespace hotseam {
namespace {

using recording::Labels;

class ViewBuilder {
 public:
  ViewBuilder(const Profile& profile, const ViewOptions& options)
      : profile_(profile),
        options_(options),
        leaf_frames_(profile.labels.word_count(), kNotYet),
        function_of_(profile.functions.size(), kNotYet),
        frame_of_(profile.frames.size(), kNotYet) {}

  View build(Format format, uint64_t since_ns) && {
    view_.measure = measure_of(profile_, options_, format);
    const bool is_drawn = format == Format::svg || options_.wants_tree();
    stacks_have_tasks_ = format != Format::html && (!is_drawn || options_.groups_by_compile_task());
    std::unordered_set<uint32_t> tids;
    for (const recording::Thread& thread : profile_.threads) {
      const std::string name = printable(thread.name);
      const std::string label = "[" + name + (name.empty() ? "tid=" : " tid=") + std::to_string(thread.tid) + "]";
      view_.threads.push_back({name, thread.tid, added_frame({.name = label}, FrameKind::thread), 0,
                               thread.tid != 0 && !tids.insert(thread.tid).second});
    }
    if (options_.event == Event::deopt) {
      add_deopts(since_ns);
    } else {
      add_samples(since_ns);
    }
    view_.stacks.forget_branches();
    view_.functions = std::move(functions_).values();
    view_.files = profile_.files;
    view_.frames = std::move(frames_).values();
    add_virtual_thread_frames();
    return std::move(view_);
  }

 private:
  static constexpr uint32_t kNotYet = UINT32_MAX;

  // What the view shows of a sample, but for its thread and stack.
  std::optional<ViewSample> shown_part(const Sample& whole, uint64_t since_ns) const {
    if (whole.event != options_.event) return std::nullopt;
    if (options_.live && whole.life != Sample::Life::live && whole.life != Sample::Life::unexamined)
      return std::nullopt;
    const std::optional<Sample> part = since_ns == 0 ? whole : recording::part_in_window(whole, since_ns, UINT64_MAX);
    const uint64_t count = !part ? 0 : view_.measure.is_by_amount ? part->amount : part->count;
    if (count == 0) return std::nullopt;
    return ViewSample{
        .time_ns = part->time_ns, .count = count, .duration_ns = std::min(part->duration_ns, part->time_ns)};
  }

  void add_samples(uint64_t since_ns) {
    for (const Sample& sample : profile_.samples) {
      if (shown_part(sample, since_ns)) want_stack_of(sample);
    }
    expand_wanted();
    // Only a compile task goes among the frames that are there, so labels need no index of those.
    if (!stacks_have_tasks_) view_.stacks.forget_branches();
    for (uint32_t origin = 0; origin < profile_.samples.size(); ++origin) {
      const Sample sample = profile_.samples[origin];
      std::optional<ViewSample> shown = shown_part(sample, since_ns);
      if (!shown) continue;
      uint32_t stack = expanded_stack_of(sample);
      if (const uint32_t site = profile_.compile_task_of(sample); site != recording::kNoSite) {
        shown->compile_task = own_frame(profile_.locations[site].lines.front().frame);
        if (stacks_have_tasks_) stack = with_compile_task(stack, shown->compile_task);
      }
      // Under the class, which readers of a profile expect on top.
      if (options_.live && sample.life == Sample::Life::unexamined)
        stack = labelled(stack, std::string(kNotYetExamined));
      if (const recording::Word leaf = profile_.leaf_of(sample); leaf != 0)
        stack = view_.stacks.child(stack, leaf_frame(leaf));
      shown->thread = thread_of(sample);
      shown->stack = grouped(stack, sample);
      shown->origin = origin;
      view_.samples.push_back(*shown);
    }
  }

  void add_deopts(uint64_t since_ns) {
    std::vector<recording::Deopt> events = profile_.deopts;
    std::erase_if(events, [&](const recording::Deopt& event) {
      return event.kind == DeoptKind::routine || profile_.samples[event.sample].time_ns < since_ns;
    });
    for (const recording::Deopt& event : events) want_stack_of(profile_.samples[event.sample]);
    expand_wanted();
    for (const recording::Deopt& event : events) {
      const Sample sample = profile_.samples[event.sample];
      const bool is_invalidation = event.kind == DeoptKind::invalidated;
      uint32_t stack = expanded_stack_of(sample);
      if (is_invalidation && stack == StackTree::kRoot) stack = labelled(stack, "[no culprit known]");
      if (is_invalidation || sample.stack == 0) stack = with_location(stack, event.site);
      stack = labelled(stack, "[" + reason_label(event.kind, printable(profile_.labels.text(event.reason))) + "]");
      view_.samples.push_back({sample.time_ns, thread_of(sample), grouped(stack, sample), 1, event.sample});
    }
  }

  // Stacks are expanded in groups: one for each marker, and the last for none. A deoptimization with no stack has its
  // site.
  size_t group_of(const Sample& sample) const {
    const bool is_marked = sample.event == Event::deopt ? sample.end != WalkEnd::whole : Profile::has_marker(sample);
    return is_marked ? static_cast<size_t>(sample.end) : profile_.markers.size();
  }

  void want_stack_of(const Sample& sample) {
    std::optional<NumberSet>& wanted = wanted_[group_of(sample)];
    if (!wanted) wanted.emplace(profile_.stacks.size());
    wanted->add(sample.stack);
  }

  void expand_wanted() {
    const PackedStacks packed{profile_.stacks, std::bind_front(&ViewBuilder::add_frames, this)};
    for (std::optional<NumberSet>& wanted : wanted_) {
      const size_t group = expanded_.size();
      const bool is_marked = wanted && group < profile_.markers.size();
      const uint32_t base = is_marked ? with_location(StackTree::kRoot, profile_.markers[group]) : StackTree::kRoot;
      expanded_.push_back(wanted ? expand_stacks(packed, std::move(*wanted), view_.stacks, base)
                                 : NumberMap(NumberSet(0)));
    }
  }

  uint32_t expanded_stack_of(const Sample& sample) const { return expanded_[group_of(sample)].of(sample.stack); }

  uint32_t leaf_frame(recording::Word word) {
    uint32_t& frame = leaf_frames_[word];
    if (frame == kNotYet)
      frame = added_frame(leaf_function(options_.event, profile_.labels.text(word)), FrameKind::label);
    return frame;
  }

  uint32_t thread_of(const Sample& sample) {
    const recording::Label* mounted =
        options_.threads ? profile_.labels.find(sample.labels, Labels::kVirtualThread) : nullptr;
    if (mounted == nullptr) return sample.thread;
    const uint32_t number = virtual_threads_.number_of(*mounted, view_.threads.size());
    if (number == view_.threads.size()) {
      view_.threads.push_back({.name = printable(profile_.labels.text(mounted->text)), .virtual_id = mounted->number});
    }
    return number;
  }

  // There may be millions and no two are alike, so they go past the interners.
  void add_virtual_thread_frames() {
    for (ViewThread& thread : view_.threads) {
      if (thread.virtual_id == 0) continue;
      thread.frame = view_.add_thread_frame("[" + thread.name + (thread.name.empty() ? "vthread=" : " vthread=") +
                                            std::to_string(thread.virtual_id) + "]");
    }
  }

  // From the root.
  std::vector<uint32_t> frames_in(uint32_t stack) const {
    std::vector<uint32_t> frames;
    for (; stack != StackTree::kRoot; stack = view_.stacks.parent(stack)) frames.push_back(view_.stacks.key(stack));
    std::reverse(frames.begin(), frames.end());
    return frames;
  }

  uint32_t with_frames(uint32_t stack, const std::vector<uint32_t>& frames) {
    for (const uint32_t frame : frames) stack = view_.stacks.child(stack, frame);
    return stack;
  }

  uint32_t with_compile_task(uint32_t stack, uint32_t task) {
    std::vector<uint32_t> frames = frames_in(stack);
    const auto caller = std::ranges::max_element(frames, {}, [&](uint32_t frame) {
      return fitness_for_compile_task(frames_[frame], functions_[frames_[frame].function]);
    });
    frames.insert(caller + 1, task);
    return with_frames(StackTree::kRoot, frames);
  }

  uint32_t grouped(uint32_t stack, const Sample& sample) {
    const std::string& key = options_.group_by;
    if (key.empty() || options_.groups_by_compile_task()) return stack;
    const std::optional<std::string> value = recording::label_value(profile_, sample.labels, key);
    const std::string name = value ? "[" + printable(key) + "=" + *value + "]" : "[no " + printable(key) + "]";
    return with_frames(labelled(StackTree::kRoot, name), frames_in(stack));
  }

  void add_frames(uint32_t location, std::vector<uint32_t>& frames) {
    const std::span<const Line> lines = profile_.locations[location].lines;
    for (auto line = lines.rbegin(); line != lines.rend(); ++line) frames.push_back(own_frame(line->frame));
  }

  uint32_t with_location(uint32_t stack, uint32_t location) {
    std::vector<uint32_t> frames;
    add_frames(location, frames);
    return with_frames(stack, frames);
  }

  uint32_t labelled(uint32_t stack, std::string label) {
    return view_.stacks.child(stack, added_frame({.name = std::move(label)}, FrameKind::label));
  }

  // The view has only the frames that its stacks use.
  uint32_t own_frame(uint32_t of_profile) {
    uint32_t& own = frame_of_[of_profile];
    if (own != kNotYet) return own;
    Frame frame = profile_.frames[of_profile];
    uint32_t& function = function_of_[frame.function];
    if (function == kNotYet) function = functions_.intern(profile_.functions[frame.function]);
    frame.function = function;
    return own = frames_.intern(frame);
  }

  uint32_t added_frame(const Function& function, FrameKind kind) {
    return frames_.intern({.function = functions_.intern(function), .kind = kind});
  }

  const Profile& profile_;
  const ViewOptions& options_;
  bool stacks_have_tasks_ = true;
  std::vector<uint32_t> leaf_frames_;  // by word
  std::vector<uint32_t> function_of_;  // these two by the profile's numbers
  std::vector<uint32_t> frame_of_;
  std::vector<std::optional<NumberSet>> wanted_{profile_.markers.size() + 1};  // these two by group
  std::vector<NumberMap> expanded_;
  VirtualThreadNumbers virtual_threads_;
  View view_;
  Interner<Function> functions_;
  Interner<Frame> frames_;
};

}  // namespace

Function leaf_function(Event event, const std::string& text) {
  using Style = EventKind::Leaf::Style;
  const Style style = kind_of(event).leaf.style;
  if (style == Style::java_class) return {.language = Function::Language::type, .name = printable(type_name(text))};
  return {.name = style == Style::state ? "[" + printable(text) + "]" : printable(text)};
}

View build_view(const Profile& profile, const ViewOptions& options, Format format, uint64_t since_ns) {
  return ViewBuilder(profile, options).build(format, since_ns);
}

Status check_view(const recording::RunData& data, const ViewOptions& options) {
  const std::optional<recording::EventTotals> totals = recording::totals_of(data, options.event);
  const bool is_by_name = is_perf_event(options.event_option);
  // Why there are no deoptimizations is a caveat of their view.
  const bool is_recorded = totals || recording::totals_of(data, source_of(options.event));
  if (options.event != Event::deopt && (!is_recorded || (is_by_name && totals->name != options.event_option))) {
    std::string names;
    for (const recording::EventTotals& each : recording::recorded_events(data))
      names += (names.empty() ? "" : ", ") + each.name;
    if (data.run.events.has(Event::deopt)) names += ", deopt";
    return Error{"has no event " + quote(is_by_name ? options.event_option : event_name(options.event)) + "; it has " +
                 names};
  }
  if (options.live && !has_lifetime(options.event)) {
    return Error{"would show " + data.run.events.name_of(options.event) +
                 ", and --live is for allocations; add -e alloc or -e nativemem"};
  }
  if (options.live && !totals->tracks_live) {
    return Error{"did not track which allocations were freed; record again with the option 'live'"};
  }
  return kOk;
}

uint32_t View::add_thread_frame(std::string name) {
  frames.push_back({.function = static_cast<uint32_t>(functions.size()), .kind = FrameKind::thread});
  functions.push_back({.name = std::move(name)});
  return static_cast<uint32_t>(frames.size() - 1);
}

}  // namespace hotseam
