// The one list of event sources.
#include "agent/events/event_source.hpp"

namespace hotseam::agent {

// Each is defined in its folder under agent/events/.
std::unique_ptr<EventSource> make_alloc_source();
std::unique_ptr<EventSource> make_deopt_source();
std::unique_ptr<EventSource> make_lock_source();
std::unique_ptr<EventSource> make_native_lock_source();
std::unique_ptr<EventSource> make_nativemem_source();
std::unique_ptr<EventSource> make_pause_source();
std::unique_ptr<EventSource> make_span_source();
std::unique_ptr<EventSource> make_wall_source();

namespace {

struct SourceOfEvent {
  Event event;
  std::unique_ptr<EventSource> (*make)();
};

// In the order in which they start.
constexpr auto kSources = std::to_array<SourceOfEvent>({
    {Event::deopt, make_deopt_source},
    {Event::alloc, make_alloc_source},
    {Event::lock, make_lock_source},
    {Event::nativelock, make_native_lock_source},
    {Event::nativemem, make_nativemem_source},
});

}  // namespace

EventSources make_event_sources(const Options& options) {
  EventSources sources;
  // It is the first to stop, so that its last round does not meet the other sources' threads as they end.
  if (options.sampling.events.has(Event::wall)) sources.push_back(make_wall_source());
  sources.push_back(make_pause_source());
  for (const auto& [event, make] : kSources) {
    if (options.sampling.events.has(event)) sources.push_back(make());
  }
  // Any run may meet the Java API. It is the last to stop, since restoring traced methods takes a while.
  sources.push_back(make_span_source());
  return sources;
}

}  // namespace hotseam::agent
