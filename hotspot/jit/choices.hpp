// Explains the JIT's choices at sampled sites, from what the JVM has in memory.
#pragma once

#include "hotspot/jit/jit_view.hpp"

namespace hotseam::hotspot {

// `callee` is the frame that was called, or null. Empty if the site is no call, is gone, or needs a callee.
std::optional<JitNote> explain_call(const JitView& view, const SiteOrigin& site, const SiteOrigin* callee);

// What keeps the site's method from better code at present, if anything does.
std::optional<JitNote> explain_tier(const JitView& view, const SiteOrigin& site, bool code_cache_is_full);

// Whether the site is where its compiled method is entered.
bool is_at_entry(const JitView& view, const SiteOrigin& site);

// For the class of a lambda or a method reference: the name of the method that it stands for. Otherwise empty.
std::string method_behind_lambda(const JitView& view, Address klass, std::string_view class_name);

}  // namespace hotseam::hotspot
