// The one list of event sources.
#include "agent/event_source.hpp"

#include "agent/alloc/alloc_source.hpp"
#include "agent/deopt/deopt_source.hpp"
#include "agent/gc/pause_source.hpp"
#include "agent/lock/lock_source.hpp"
#include "agent/nativemem/nativemem_source.hpp"
#include "agent/wall/wall_source.hpp"

namespace hotseam::agent {

EventSources make_event_sources(const Options& options) {
  EventSources sources;
  sources.push_back(make_pause_source());
  if (options.sampling.captures_deopts) sources.push_back(make_deopt_source());
  if (options.sampling.alloc_bytes) sources.push_back(make_alloc_source());
  if (options.sampling.lock_ns) sources.push_back(make_lock_source());
  if (options.sampling.nativemem_bytes) sources.push_back(make_nativemem_source());
  if (options.sampling.wall_ns) sources.push_back(make_wall_source());
  return sources;
}

}  // namespace hotseam::agent
