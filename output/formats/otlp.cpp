#include "output/formats/otlp.hpp"

#include <algorithm>
#include <protozero/pbf_writer.hpp>

#include "base/file.hpp"
#include "base/text.hpp"
#include "options/otel_variables.hpp"
#include "output/formats/otlp_dictionary.hpp"

namespace hotseam::output {
namespace {

struct OtlpLimits {
  size_t bytes = SIZE_MAX;
  size_t samples = SIZE_MAX;
};
// By default Pyroscope takes 4 MiB and 16,000 samples in a profile, and gRPC 4 MiB in a message.
constexpr OtlpLimits kStoreLimits{3 * kMebibyte, 15'000};

// The bytes of a trace's or a span's id. Empty unless the text is a valid one.
std::string id_bytes(const StackSum& sum, std::string_view key, size_t size) {
  const auto label = std::ranges::find(sum.labels, key, [](const auto& each) { return std::string_view(each.first); });
  if (label == sum.labels.end()) return "";
  const std::string digits = lower_case(label->second);
  if (digits.size() != 2 * size || digits.find_first_not_of("0123456789abcdef") != std::string::npos ||
      digits.find_first_not_of('0') == std::string::npos) {
    return "";
  }
  std::string bytes;
  for (size_t at = 0; at < digits.size(); at += 2)
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  return bytes;
}

std::string otlp_resource(const RunInfo& run, const std::string& host) {
  std::map<std::string, std::string> values;
  const auto set = [&](const std::string& key, std::string_view text) {
    if (!text.empty()) values[key] = otlp_text(printable(text));
  };
  std::string_view program = base_name(run.command);
  if (program.ends_with(".jar")) program.remove_suffix(4);
  set("service.name", program.empty() ? "unknown_service:java" : program);
  set("host.name", host);
  set("process.runtime.description", run.jvm);
  set("telemetry.sdk.name", "hotseam");
  set("telemetry.sdk.language", "java");
  set("telemetry.sdk.version", HOTSEAM_VERSION);
  if (run.pid != 0) values["process.pid"] = otlp_number(run.pid);
  for (const auto& [key, value] : otel_resource_attributes()) set(printable(key), value);

  std::string resource;
  for (const auto& [key, value] : values) {
    std::string pair;
    protozero::pbf_writer writer(pair);
    writer.add_string(1, key);
    writer.add_message(2, value);
    protozero::pbf_writer(resource).add_message(1, pair);
  }
  return resource;
}

class OtlpWriter {
 public:
  OtlpWriter(const Request& request, OtlpLimits limits, const TextSink& sink)
      : request_(request),
        limits_(limits),
        sink_(sink),
        resource_(otlp_resource(request.profile.run, request.host)),
        dictionary_(std::in_place, request.profile, request.options) {}

  bool write(bool even_if_empty) && {
    const std::vector<SummedEvent> events = events_to_sum(request_);
    comments_ = otlp_texts(comments_on(request_, events));
    for (const SummedEvent& event : events) {
      const View view = build_view(request_.profile, event.options, Format::pprof);
      for_each_sum(request_.profile, view, event.options, [&](const StackSum& sum) {
        add_sample(view, sum, has_counts(event) ? sum.count : sum.amount);
        const size_t size = dictionary_->message().size() + profiles_.size() + samples_.size();
        if (size < limits_.bytes && sample_count_ < limits_.samples) return;
        end_profile(event);
        end_message();
      });
      end_profile(event);
    }
    if (!profiles_.empty() || even_if_empty) end_message();
    return is_taken_;
  }

 private:
  // Stores know a CPU profile by its counts and its period.
  static bool has_counts(const SummedEvent& event) {
    return event.amount_type.empty() || event.options.event == Event::cpu;
  }

  void add_sample(const View& view, const StackSum& sum, uint64_t value) {
    const std::string trace_id = id_bytes(sum, "trace_id", 16);
    const std::string span_id = id_bytes(sum, "span_id", 8);
    const bool is_linked = !trace_id.empty() && !span_id.empty();
    std::map<std::string, std::string> values;
    for (const auto& [key, text] : sum.labels) {
      if (!is_linked || (key != "trace_id" && key != "span_id")) values[key] = otlp_text(text);
    }
    const ViewThread& thread = *sum.thread;
    if (!thread.name.empty()) values["thread.name"] = otlp_text(thread.name);
    if (thread.tid != 0 || thread.virtual_id != 0)
      values["thread.id"] = otlp_number(thread.virtual_id != 0 ? thread.virtual_id : thread.tid);
    std::vector<uint32_t> attributes;
    attributes.reserve(values.size());
    for (const auto& [key, any_value] : values) attributes.push_back(dictionary_->attribute(key, any_value));

    std::string sample =
        integer_message({dictionary_->stack(view, sum), 0, is_linked ? dictionary_->link(trace_id, span_id) : 0});
    protozero::pbf_writer writer(sample);
    writer.add_packed_uint32(2, attributes.begin(), attributes.end());
    // One value and no times: Pyroscope refuses more.
    writer.add_packed_uint64(4, &value, &value + 1);
    protozero::pbf_writer(samples_).add_message(2, sample);
    ++sample_count_;
  }

  // Parca refuses a profile with no samples.
  void end_profile(const SummedEvent& event) {
    if (std::exchange(sample_count_, 0) == 0) return;
    const auto value_type = [&](const std::string& type, const std::string& unit) {
      return integer_message({dictionary_->text(type), dictionary_->text(unit)});
    };
    const RunInfo& run = request_.profile.run;
    // Pyroscope takes profiles of one millisecond with the same labels for copies of each other.
    const uint64_t shift = messages_ * kMillisecond;
    std::string profile = std::exchange(samples_, {});
    protozero::pbf_writer writer(profile);
    writer.add_message(1, has_counts(event) ? value_type(event.count_type, event.count_unit)
                                            : value_type(event.amount_type, event.unit));
    if (run.start_unix_ns != 0) writer.add_fixed64(3, run.start_unix_ns + shift);
    writer.add_uint64(4, run.duration_ns);
    // Stores name a profile after its period's type, but only if it has a period.
    writer.add_message(5, run.has_times() ? value_type(event.period_type, event.unit) : value_type("samples", "count"));
    writer.add_uint64(6, std::max<uint64_t>(event.period, 1));
    writer.add_uint32(11, dictionary_->attribute("pprof.profile.comment", comments_));
    protozero::pbf_writer(profiles_).add_message(2, profile);
  }

  void end_message() {
    std::string message;
    {
      protozero::pbf_writer data(message);
      protozero::pbf_writer resource_profiles(data, 1);
      resource_profiles.add_message(1, resource_);
      std::string scope;
      protozero::pbf_writer(scope).add_string(1, "hotseam");
      protozero::pbf_writer(scope).add_string(2, HOTSEAM_VERSION);
      protozero::pbf_writer(profiles_).add_message(1, scope);
      resource_profiles.add_message(2, std::exchange(profiles_, {}));
    }
    protozero::pbf_writer(message).add_message(2, dictionary_->message());
    is_taken_ = is_taken_ && sink_(message);
    ++messages_;
    dictionary_.emplace(request_.profile, request_.options);
  }

  const Request& request_;
  const OtlpLimits limits_;
  const TextSink& sink_;
  const std::string resource_;
  std::string comments_;
  std::optional<OtlpDictionary> dictionary_;
  std::string profiles_;  // the fields of a ScopeProfiles
  std::string samples_;   // and of a Profile
  size_t sample_count_ = 0;
  uint64_t messages_ = 0;
  bool is_taken_ = true;
};

}  // namespace

bool write_otlp(const Request& request, const TextSink& sink) {
  return OtlpWriter(request, {}, sink).write(true);
}

bool write_otlp_requests(const Request& request, const TextSink& sink) {
  return OtlpWriter(request, kStoreLimits, sink).write(false);
}

}  // namespace hotseam::output
