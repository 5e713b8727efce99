#include "output/page/spans.hpp"

#include "base/units.hpp"
#include "output/page/deopts.hpp"
#include "output/page/json.hpp"
#include "output/words/spans.hpp"
#include "recording/label_values.hpp"

namespace hotseam::output::page {
namespace {

Json explanation_json(const spans::Explanation& each, const ViewOptions& options, SourceTable& sources) {
  const auto place = [&](const spans::CodePath& path) {
    const std::optional<deopt::Place> own = own_place(path);
    return own ? place_json(*own, options, sources) : Json();
  };
  const auto cause_json = [&](const spans::Cause& cause) {
    return Json{{"share", cause.share},
                {"text", describe_cause(cause, each)},
                {"at", place(cause.at)},
                {"culpritText", describe_culprit(cause)},
                {"culprit", cause.culprit ? place(cause.culprit->at) : Json()}};
  };
  const spans::Distribution& all = each.all;
  // Their frames may be among those that patterns leave out.
  const bool shows_causes = !options.has_patterns();
  return {{"name", each.name},
          {"durations", describe_durations(all)},
          {"open", describe_open(each)},
          {"tail", shows_causes ? describe_tail(each) : ""},
          {"causes", shows_causes ? json_array(each.causes, cause_json) : Json::array()},
          {"buckets", json_array(all.buckets,
                                 [](const auto& bucket) {
                                   return Json{bucket.bucket, bucket.count};
                                 })},
          {"typicalEnd", all.typical_end},
          {"slowStart", all.slow_start}};
}

}  // namespace

SpanTable::SpanTable(const Profile& profile) : profile_(profile) {
  sets_.intern({});
}

uint32_t SpanTable::set_number(uint32_t set, Event event) {
  if (set == 0) return 0;
  const uint64_t key = uint64_t{set} * kEvents.size() + index_of(event);
  if (const uint32_t known = set_numbers_.find(key); known != IndexTable::kNone) return known;
  std::vector<uint32_t> numbers;
  for (const recording::Label& label : profile_.other_labels(set, event)) numbers.push_back(labels_.intern(label));
  return set_numbers_.put(key, sets_.intern(numbers));
}

uint32_t SpanTable::call_number(uint32_t span) {
  return span == recording::kNoSpan ? 0 : calls_.intern(span) + 1;
}

// Most profiles have no labels but those that the page shows in other ways.
bool SpanTable::may_have_contexts(Event event) const {
  for (uint32_t set = 1; set < profile_.labels.set_count(); ++set) {
    if (profile_.is_other_label(profile_.labels.last(set), event)) return true;
  }
  return !profile_.spans.empty();
}

std::string SpanTable::encode_contexts(const SampleOrder& order, Event event) {
  if (!may_have_contexts(event)) return "";
  std::string out;
  bool has_any = false;
  order.for_each([&](const ViewSample& sample, uint32_t /*stack*/) {
    const Sample& origin = profile_.samples[sample.origin];
    for (const uint32_t number : {set_number(origin.labels, origin.event), call_number(origin.span)}) {
      put_number(out, number);
      has_any |= number != 0;
    }
  });
  return has_any ? out : "";
}

Json SpanTable::spans_json(const deopt::Analysis& deopts, const ViewOptions& options, SourceTable& sources) {
  const std::vector<spans::Explanation> all = spans::explain(profile_, deopts);
  if (all.empty()) return {};
  std::map<recording::Word, size_t> places;
  for (const spans::Explanation& each : all) places.emplace(each.all.name, places.size());
  std::string calls;
  // A parent adds to the list.
  for (uint32_t number = 0; number < calls_.size(); ++number) {
    const recording::Span& span = profile_.spans[calls_[number]];
    const auto name = places.find(span.name);
    put_number(calls, name == places.end() || span.is_task ? 0 : name->second + 1);
    put_number(calls, call_number(span.parent));
    put_number(calls, (span.begin_ns < 0 && span.duration_ns < span.end_ns() ? 0 : span.end_ns()) / kMicrosecond);
    put_number(calls, span.duration_ns);
    put_number(calls, uint64_t{set_number(span.labels, Event::cpu)} * 2 + (span.has_ended ? 1 : 0));
  }
  return {{"names", json_array(all, [&](const auto& each) { return explanation_json(each, options, sources); })},
          {"calls", std::move(calls)}};
}

Json SpanTable::labels_json() const {
  const auto label_json = [&](const recording::Label& label) {
    return Json::array({printable(profile_.labels.text(label.key)), recording::value_of(profile_.labels, label)});
  };
  return {{"all", json_array(labels_.values(), label_json)}, {"sets", sets_.values()}};
}

}  // namespace hotseam::output::page
