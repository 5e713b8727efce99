#include "analysis/gate/digest.hpp"

#include "analysis/activity/attribution.hpp"
#include "analysis/diff/side.hpp"
#include "analysis/idle.hpp"
#include "base/text.hpp"
#include "base/thread_states.hpp"
#include "profile/folding.hpp"
#include "profile/names.hpp"
#include "profile/ownership.hpp"

namespace hotseam::gate {
namespace {

// It has nothing that differs from run to run or from build to build.
std::string row_name(const Function& function) {
  return lacks_symbol(function) ? "[unnamed code in " + function.library + "]" : function_name(function, {});
}

class Digester {
 public:
  Digester(const Profile& profile, const ViewOptions& options, double scale, Digest& digest)
      : profile_(profile), options_(options), scale_(scale), digest_(digest) {}

  void add_rows(const diff::Side& side) {
    const View& view = side.view;
    const Charges charges(view);
    const Occupations occupations(view);
    const activity::Attributor attributor(view);
    const bool has_activities = view.measure.event == Event::cpu || view.measure.event == Event::perf;
    std::map<std::pair<uint32_t, activity::Activity>, double> by_frame;
    double squares = 0;
    for (size_t i = 0; i < side.observations.size(); ++i) {
      const auto [thread, stack, count] = side.selection.entries[i];
      if (!options_.idle && occupations.of(thread, stack) != Occupation::working) continue;
      const double amount = side.observations[i].amount * scale_;
      const uint32_t charged = charges.charged(stack) != StackTree::kRoot ? charges.charged(stack) : stack;
      by_frame[{view.stacks.key(charged), attributor.of(thread, stack).activity}] += amount;
      squares += amount * amount / side.observations[i].samples;
      digest_.total += amount;
    }
    digest_.quantum = digest_.total != 0 ? squares / digest_.total : 0;
    for (const auto& [key, amount] : by_frame) {
      const auto [frame, what] = key;
      if (has_activities)
        digest_.activities[std::string(activity::activity_names()[static_cast<size_t>(what)].id)] += amount;
      if (has_activities && (what == activity::Activity::gc || what == activity::Activity::jit)) {
        digest_.functions[std::string(what == activity::Activity::gc ? kGcRow : kJitRow)] += amount;
        continue;
      }
      const std::string name = row_name(view.functions[view.frames[frame].function]);
      digest_.functions[name] += amount;
      if (view.frames[frame].line != 0) digest_.lines[name][source_position(view, view.frames[frame])] += amount;
    }
  }

  void add_symptoms() {
    if (profile_.run.events.has(Event::alloc)) add_charged(Symptom::Kind::allocates, Event::alloc);
    if (profile_.run.events.has(Event::lock)) {
      add_charged(Symptom::Kind::waits_for_lock, Event::lock);
    } else if (profile_.run.events.has(Event::wall)) {
      add_charged(Symptom::Kind::waits_for_lock, Event::wall);
    }
    // These are of all stacks, and have names that patterns may leave out.
    if (options_.has_patterns()) return;
    add_jit_choices();
    for (const deopt::Site& site : deopt::analyze(profile_).sites) {
      SymptomInRun& seen = add({Symptom::Kind::deoptimizes, row_name(site.scopes.front().method)},
                               static_cast<double>(site.count), 1, site.scopes.front(), site.reason);
      for (const deopt::Place& scope : site.scopes) seen.related.insert(row_name(scope.method));
    }
  }

 private:
  SymptomInRun& add(const Symptom& symptom, double amount, double quantum, const deopt::Place& at,
                    const std::string& subject = "") {
    SymptomInRun& seen = digest_.symptoms[symptom];
    seen.amount += amount * scale_;
    seen.quantum = quantum * scale_;
    if (amount <= seen.largest) return seen;
    seen.largest = amount;
    seen.at = at;
    seen.subject = subject;
    return seen;
  }

  void add_jit_choices() {
    const jit::Analysis all = jit::analyze(profile_);
    const auto interval = static_cast<double>(profile_.run.events.interval(all.event));
    for (const jit::Call& call : all.calls) {
      const auto kind =
          call.note.reason == JitReason::megamorphic ? Symptom::Kind::megamorphic : Symptom::Kind::not_inlined;
      SymptomInRun& seen = add({kind, row_name(call.at().method), row_name(call.callee)},
                               static_cast<double>(call.samples) * interval, interval, call.at());
      if (!seen.call) seen.call = call;
      for (const Function& target : call.targets) seen.related.insert(row_name(target));
    }
    for (const jit::SlowMethod& method : all.methods) {
      add({Symptom::Kind::uncompiled, row_name(method.place.method)}, static_cast<double>(method.samples()) * interval,
          interval, method.place)
          .note = method.note;
    }
    for (const Frame& frame : profile_.frames) {
      if (frame.kind == FrameKind::inlined_java) digest_.inlined.insert(row_name(profile_.functions[frame.function]));
    }
  }

  void add_charged(Symptom::Kind kind, Event event) {
    ViewOptions options = options_;
    options.event = event;
    options.live = false;
    const View view = build_view(profile_, options);
    const Charges charges(view);
    const auto quantum = static_cast<double>(std::max<uint64_t>(profile_.run.events.interval(event), 1));
    std::map<std::pair<uint32_t, uint32_t>, double> by_frames;  // the charged one, and the label
    for (const auto& [thread, stack, count] : select_samples(view, options).entries) {
      if (charges.charged(stack) == StackTree::kRoot || view.top_frame(stack).kind != FrameKind::label) continue;
      by_frames[{view.stacks.key(charges.charged(stack)), view.stacks.key(stack)}] +=
          static_cast<double>(view.measure.amount(count, true));
    }
    for (const auto& [frames, amount] : by_frames) {
      const Frame& frame = view.frames[frames.first];
      const std::string& label = view.functions[view.frames[frames.second].function].name;
      if (event == Event::wall && label.find(kMonitorState) == std::string::npos) continue;
      add({kind, row_name(view.functions[frame.function])}, amount, quantum,
          {view.functions[frame.function], view.files[frame.file], -1, frame.line}, event == Event::wall ? "" : label);
    }
  }

  const Profile& profile_;
  const ViewOptions& options_;
  double scale_;
  Digest& digest_;
};

}  // namespace

Result<Digest> digest_of(const diff::Input& input, const diff::Settings& settings) {
  const Profile& profile = input.profile;
  ViewOptions options = settings.options;
  if (!profile.run.has_times()) options.event = profile.run.main_event;
  View view = build_view(profile, options);
  const bool has_unit = diff::has_unit(view.measure);
  const diff::Side side = diff::observe(profile, std::move(view), settings, !has_unit);
  const bool is_per_second = settings.basis == diff::Basis::per_second;
  if (is_per_second && side.seconds == 0) {
    return Error{quote(input.name) + " does not say how long it took, so --per-second cannot work; leave it out"};
  }
  // A run may well have no wait for a lock, but one with no CPU time did not take place.
  if (side.observations.empty() && side.selection.left_out == 0 && options.event == Event::cpu) {
    return Error{quote(input.name) + " has no samples in this view; record that run again, or leave it out"};
  }
  Digest digest{printable(input.name), summarize(profile, options, side.selection),
                has_unit ? side.view.measure.unit : ""};
  if (side.assumption) digest.summary.caveats.push_back(*side.assumption);
  Digester digester(profile, options, is_per_second ? 1 / side.seconds : 1, digest);
  digester.add_rows(side);
  digester.add_symptoms();
  return digest;
}

}  // namespace hotseam::gate
