#pragma once

#include <deque>

#include "agent/record/code_records.hpp"
#include "agent/signal/sampler.hpp"
#include "hotspot/jit/choices.hpp"
#include "hotspot/jit/code_cache_watch.hpp"

namespace hotseam::agent {

// Notes the JIT's choices at the innermost Java frames of samples. The writer's thread does that, so that it costs the
// handlers nothing, and only for sites that are innermost at some time, so that it costs the file little.
class JitNotes {
 public:
  // Without a sampler it does nothing.
  JitNotes(recording::Writer& writer, StubNames& stubs, const Sampler* sampler)
      : writer_(writer), sampler_(sampler), code_(writer, stubs) {}

  void define_java_site(uint64_t id, Tier tier, const hotspot::SiteOrigin& origin);
  void define_stub_site(uint64_t id, unwind::Address pc);
  void note_receiver(uint64_t id, unwind::Address klass, const std::string& class_name);
  // Before a sample of running code is written.
  void before_sample(uint64_t time_ns, std::span<const uint64_t> sites_from_leaf);

 private:
  struct Site {
    hotspot::SiteOrigin origin;
    uint32_t id = 0;  // its low bits
    Tier tier = Tier::interpreted;
    JitReason noted_tier = kLastJitReason;
    uint8_t looked_in_period = 0;
    bool is_stub : 1 = false;
    bool has_call_note : 1 = false;
    bool has_address : 1 = false;
    bool has_been_leaf : 1 = false;
  };

  void define(uint64_t id, Site site);
  // Null for a native site, and for one that newer ones have displaced.
  Site* find(uint64_t id);
  // The way to read memory may change, so it serves one call.
  hotspot::JitView view() const { return {sampler_->memory(), sampler_->vm, *sampler_->jit}; }
  void note_entry(uint64_t id, Site& site);
  void note_call(uint64_t id, Site& site, const Site* callee);
  void note_tier(uint64_t id, Site& site);
  void note_address(uint64_t id, Site& site);

  recording::Writer& writer_;
  const Sampler* sampler_;
  CodeRecords code_;
  std::deque<Site> sites_;  // by the low bits of their ids
  hotspot::CodeCacheWatch code_cache_;
  uint8_t period_ = 0;
  bool code_cache_is_full_ = false;
};

}  // namespace hotseam::agent
