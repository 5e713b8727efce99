#include "analysis/spans/culprits.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/thread_states.hpp"

namespace hotseam::spans {
namespace {

// A culprit is named only if it is known for this part of the time.
constexpr uint64_t kKnownPart = 4;

// The key that the samples give most time to, with that time.
template <class KeyOf>
auto commonest(const Profile& profile, std::span<const uint32_t> samples, KeyOf key_of) {
  using Key = std::decay_t<decltype(key_of(Sample{}))>;
  std::map<Key, uint64_t> amounts;
  for (const uint32_t index : samples) amounts[key_of(profile.samples[index])] += profile.samples[index].amount;
  const auto most = std::ranges::max_element(amounts, {}, &std::pair<const Key, uint64_t>::second);
  return most != amounts.end() ? std::pair<Key, uint64_t>(*most) : std::pair<Key, uint64_t>();
}

template <class Key>
std::vector<uint32_t> all_under(const std::map<Key, std::vector<uint32_t>>& table, const std::set<Key>& keys) {
  std::vector<uint32_t> all;
  for (const Key& key : keys) {
    if (const auto found = table.find(key); found != table.end())
      all.insert(all.end(), found->second.begin(), found->second.end());
  }
  return all;
}

}  // namespace

std::string thread_name_of(const Profile& profile, const Sample& sample) {
  const recording::Label* mounted = profile.labels.find(sample.labels, recording::Labels::kVirtualThread);
  if (mounted == nullptr) return printable(profile.threads[sample.thread].name);
  return mounted->text != 0 ? printable(profile.labels.text(mounted->text))
                            : "vthread=" + std::to_string(mounted->number);
}

Culprits::Culprits(const Profile& profile, const deopt::Analysis& deopts, const TimeKinds& kinds, CodePaths& paths)
    : profile_(profile), deopts_(deopts), kinds_(kinds), paths_(paths) {
  for (uint32_t index = 0; index < profile.samples.size(); ++index) {
    const Sample& sample = profile.samples[index];
    if (sample.event == Event::span_holders) holders_[{sample.span, sample.time_ns}].push_back(index);
    if (const auto pause = sample.event == Event::safepoint ? kinds.pause_at(sample.time_ns) : std::nullopt) {
      delays_[*pause].push_back(index);
    }
    if (sample.event != Event::spans) continue;
    any_enclosing(profile.spans, sample.span, [&](uint32_t span, bool is_own) {
      if (!is_own) tasks_[span].push_back(index);
      return !is_own;
    });
  }
}

uint64_t Culprits::amount_of(std::span<const uint32_t> samples) const {
  uint64_t amount = 0;
  for (const uint32_t index : samples) amount += profile_.samples[index].amount;
  return amount;
}

std::optional<Culprit> Culprits::among(const Samples& suspects, Culprit::Role role, uint64_t least_ns) {
  Samples known;
  std::ranges::copy_if(suspects, std::back_inserter(known), [&](uint32_t index) {
    const Sample& sample = profile_.samples[index];
    return profile_.threads[sample.thread].tid != 0 || !paths_.lines_of(sample.stack).empty();
  });
  const uint64_t whole = amount_of(known);
  if (whole == 0 || whole < least_ns) return std::nullopt;
  const auto [thread, of_thread] =
      commonest(profile_, known, [&](const Sample& each) { return thread_name_of(profile_, each); });
  Culprit culprit{role, thread, of_thread <= whole / 2};
  if (!culprit.is_one_of_several) {
    std::erase_if(known,
                  [&](uint32_t index) { return thread_name_of(profile_, profile_.samples[index]) != culprit.thread; });
  }
  const auto text_under = [&](std::string_view key) {
    return commonest(profile_, known, [&](const Sample& each) { return label_text(profile_, each, key); }).first;
  };
  culprit.through = printable(text_under(kThroughKey));
  if (text_under(kStateKey) == kWakingState) culprit.role = Culprit::Role::wakes;
  culprit.doing = commonest(profile_, known, [&](const Sample& each) { return kinds_.of_holder(each); }).first;
  StackWeights weights;
  for (const uint32_t index : known)
    weights[profile_.samples[index].stack] += static_cast<double>(profile_.samples[index].amount);
  culprit.at = paths_.dominant(weights);
  return culprit;
}

std::optional<Culprit> Culprits::of_lock(std::span<const uint32_t> samples, bool is_parked) {
  std::set<std::pair<uint32_t, uint64_t>> moments;
  std::set<uint32_t> spans;
  for (const uint32_t index : samples) {
    const Sample& sample = profile_.samples[index];
    moments.emplace(sample.span, sample.time_ns);
    spans.insert(sample.span);
  }
  const uint64_t waited_ns = amount_of(samples);
  std::optional<Culprit> holder = among(all_under(holders_, moments), Culprit::Role::holds, waited_ns / kKnownPart);
  if (!is_parked || (holder && holder->role == Culprit::Role::holds)) return holder;
  // What a task did says more than the place where it handed in its result.
  const std::optional<Culprit> task = among(all_under(tasks_, spans), Culprit::Role::runs_task, waited_ns / 2);
  return task ? task : holder;
}

void Culprits::find_delay(Cause& cause, std::span<const uint32_t> samples) {
  std::set<size_t> pauses;
  Samples while_reaching;
  for (const uint32_t index : samples) {
    const uint64_t time_ns = profile_.samples[index].time_ns;
    const std::optional<size_t> number = kinds_.pause_at(time_ns);
    if (!number) continue;
    pauses.insert(*number);
    const recording::GcPause& pause = profile_.gc_pauses[*number];
    if (time_ns - pause.start_ns < pause.reaching_ns) while_reaching.push_back(index);
  }
  if (amount_of(while_reaching) <= amount_of(samples) / 2) return;
  const Samples delays = all_under(delays_, pauses);
  cause.culprit = among(delays, Culprit::Role::delays, 0);
  cause.subject = printable(profile_.labels.text(
      commonest(profile_, delays, [&](const Sample& each) { return profile_.leaf_of(each); }).first));
}

std::optional<Culprit> Culprits::of_deopt(std::span<const uint32_t> samples) const {
  std::map<uint32_t, uint64_t> by_site;
  for (const uint32_t index : samples) by_site[deopts_.site_of_span_sample.at(index)] += profile_.samples[index].amount;
  const uint32_t site = std::ranges::max_element(by_site, {}, &std::pair<const uint32_t, uint64_t>::second)->first;
  if (deopts_.sites[site].kind != DeoptKind::invalidated) {
    return Culprit{.role = Culprit::Role::traps, .at = {deopts_.sites[site].scopes}};
  }
  const deopt::Culprit* found = deopts_.main_culprit(site);
  if (found == nullptr || found->frames.empty()) return std::nullopt;
  return Culprit{.role = Culprit::Role::invalidates, .thread = found->thread, .at = {found->frames, found->own_frame}};
}

void Culprits::find(Cause& cause, std::span<const uint32_t> samples) {
  if (cause.kind == Kind::safepoint) return find_delay(cause, samples);
  if (cause.kind == Kind::deopt) cause.culprit = of_deopt(samples);
  if (cause.kind != Kind::lock) return;
  const auto text_under = [&](std::string_view key) {
    return commonest(profile_, samples, [&](const Sample& each) { return label_text(profile_, each, key); }).first;
  };
  cause.subject = text_under(kClassKey);
  cause.is_parked = text_under(kStateKey) != kMonitorState;
  cause.culprit = of_lock(samples, cause.is_parked);
}

}  // namespace hotseam::spans
