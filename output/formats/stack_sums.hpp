// What pprof and OTLP share: each event's samples, summed by stack and labels.
#pragma once

#include <functional>

#include "output/writer.hpp"

namespace hotseam::output {

// One event, or the live part of one, with the names that both formats give its values.
struct SummedEvent {
  ViewOptions options;
  std::string count_type;
  std::string count_unit;
  std::string amount_type;  // empty if it has only counts
  std::string period_type;
  std::string unit;  // of the amounts and the period
  uint64_t period = 0;
};

// The event that the options show comes first. It stands alone if they pick it by name.
std::vector<SummedEvent> events_to_sum(const Request& request);

struct StackSum {
  std::vector<uint32_t> locations;  // the innermost first
  const ViewThread* thread = nullptr;
  std::vector<std::pair<std::string, std::string>> labels;  // no key comes twice
  uint64_t count = 0;
  uint64_t amount = 0;
};

void for_each_sum(const Profile& profile, const View& view, const ViewOptions& options,
                  const std::function<void(const StackSum&)>& visit);

// A function's name, its name to the system, and its file. The second is empty where it would repeat the first.
std::array<std::string, 3> function_texts(const FrameTables& tables, Frame frame, const ViewOptions& options);

// Another tool's file has none, and the kernel's would tell an attacker where it lies in memory.
bool has_addresses(const recording::Module& module);

// In hex, or empty.
std::string build_id_text(const recording::Module& module);

// The title, the facts and the caveats of the events, a line each.
std::vector<std::string> comments_on(const Request& request, const std::vector<SummedEvent>& events);

// A protobuf message whose fields are these integers, numbered from 1.
std::string integer_message(std::initializer_list<uint64_t> values);

}  // namespace hotseam::output
