#include "agent/record/jit_notes.hpp"

#include <utility>

namespace hotseam::agent {
namespace {

// Several times what the handlers' caches hold, so a site that is still in use has seldom been displaced.
constexpr uint64_t kRememberedSites = 1 << 17;
// What keeps a method from better code changes, so it is looked at again about twice a second.
constexpr int kPeriodBits = 29;

}  // namespace

void JitNotes::define(uint64_t id, Site site) {
  if (sampler_ == nullptr || site.origin.address == 0) return;
  if (id % kRememberedSites >= sites_.size()) sites_.resize(id % kRememberedSites + 1);
  site.id = static_cast<uint32_t>(id);
  sites_[id % kRememberedSites] = site;
}

void JitNotes::define_java_site(uint64_t id, Tier tier, const hotspot::SiteOrigin& origin) {
  define(id, {.origin = origin, .tier = tier});
}

void JitNotes::define_stub_site(uint64_t id, unwind::Address pc) {
  define(id, {.origin = {pc}, .is_stub = true});
}

JitNotes::Site* JitNotes::find(uint64_t id) {
  Site* site = id % kRememberedSites < sites_.size() ? &sites_[id % kRememberedSites] : nullptr;
  return site != nullptr && site->id == static_cast<uint32_t>(id) ? site : nullptr;
}

void JitNotes::note_receiver(uint64_t id, unwind::Address klass, const std::string& class_name) {
  const bool can_read = sampler_ != nullptr && sampler_->jit != nullptr;
  writer_.jit_note(id, {.reason = JitReason::receiver,
                        .class_name = class_name,
                        .method = can_read ? hotspot::method_behind_lambda(view(), klass, class_name) : ""});
}

void JitNotes::before_sample(uint64_t time_ns, std::span<const uint64_t> sites_from_leaf) {
  if (sampler_ == nullptr || sampler_->jit == nullptr) return;
  if (const auto period = static_cast<uint8_t>(time_ns >> kPeriodBits | 0x80); period != period_) {
    period_ = period;
    code_cache_is_full_ = code_cache_.is_full(view(), time_ns);
  }
  const bool keeps_code = writer_.run_info().keeps_code;
  for (size_t i = 0; i < sites_from_leaf.size(); ++i) {
    const uint64_t id = sites_from_leaf[i];
    Site* site = find(id);
    if (site == nullptr) continue;
    if (keeps_code && (site->is_stub || site->origin.is_compiled)) {
      note_address(id, *site);
      site->is_stub ? code_.need_stub(view(), site->origin.address) : code_.need_nmethod(view(), site->origin);
    }
    if (site->is_stub) continue;
    note_entry(id, *site);
    note_tier(id, *site);
    note_call(id, *site, nullptr);
    Site* caller = i + 1 < sites_from_leaf.size() ? find(sites_from_leaf[i + 1]) : nullptr;
    if (caller == nullptr || !caller->origin.is_compiled) return;
    note_call(sites_from_leaf[i + 1], *caller, site);
    if (keeps_code) note_address(sites_from_leaf[i + 1], *caller);
    return;
  }
}

void JitNotes::note_entry(uint64_t id, Site& site) {
  if (!site.has_been_leaf && site.origin.is_compiled && hotspot::is_at_entry(view(), site.origin)) {
    writer_.jit_note(id, {JitReason::entry});
  }
  site.has_been_leaf = true;
}

// C1's code that profiles is only a step on the way, and nobody tunes its inlining.
void JitNotes::note_call(uint64_t id, Site& site, const Site* callee) {
  if (site.has_call_note || !site.origin.is_return_address || (site.tier != Tier::c2 && site.tier != Tier::c1)) return;
  const std::optional<JitNote> note =
      hotspot::explain_call(view(), site.origin, callee != nullptr ? &callee->origin : nullptr);
  site.has_call_note = note.has_value();
  if (note) writer_.jit_note(id, *note);
}

void JitNotes::note_tier(uint64_t id, Site& site) {
  if (site.tier >= Tier::c2 || std::exchange(site.looked_in_period, period_) == period_) return;
  const std::optional<JitNote> note = hotspot::explain_tier(view(), site.origin, code_cache_is_full_);
  if (!note || note->reason >= site.noted_tier) return;
  site.noted_tier = note->reason;
  writer_.jit_note(id, *note);
}

void JitNotes::note_address(uint64_t id, Site& site) {
  if (!site.has_address) writer_.site_address(id, code_.key_of(site.origin.check), site.origin.pc().instruction());
  site.has_address = true;
}

}  // namespace hotseam::agent
