// The part of the writer that continues a run in the next file.
#include <utility>

#include "recording/writer.hpp"

namespace hotseam::recording {
namespace {

constexpr const char* kForgotten = "[forgotten]";

}  // namespace

void Writer::keep_definitions() {
  kept_ = std::make_unique<Definitions>();
}

void Writer::next_file(int64_t start_unix_ns, uint64_t start_ns) {
  file_ = {.number = file_.number + 1, .start_ns = start_ns};
  run_.start_unix_ns = start_unix_ns;
  run_info(run_);
  for (auto& [identity, tally] : degradations_) {
    tally.before_this_file = tally.latest.count;
    if (tally.lasts) tell(tally.latest, 0);
  }
}

void Writer::keep(std::span<const uint64_t> sites) {
  for (const uint64_t site : sites) kept_->mark(kept_->sites, site);
}

void Writer::forget_unused(const LastIds& last) {
  for (const std::vector<uint64_t>& stack : last_stacks_) keep(stack);
  kept_->forget_unused(last);
}

// Null if this file has the definition.
template <class Definition>
const Definition* Writer::missing(std::unordered_map<uint64_t, Kept<Definition>>& table, uint64_t id) {
  Kept<Definition>& kept = table[id];
  kept.generation = kept_->generation;
  return std::exchange(kept.file, file_.number) == file_.number ? nullptr : &kept.definition;
}

void Writer::need_module(uint64_t id) {
  if (!kept_) return;
  if (!kept_->modules.contains(id)) kept_->modules[id].definition.path = kForgotten;
  if (const Module* module = missing(kept_->modules, id)) put_module(id, *module);
}

void Writer::need_method(uint64_t id) {
  if (!kept_) return;
  if (!kept_->methods.contains(id)) kept_->methods[id].definition = {kForgotten, "", "()V"};
  if (const Method* method = missing(kept_->methods, id)) {
    put_method(id, method->class_name, method->name, method->signature, method->source_file);
  }
}

void Writer::need_site(uint64_t id) {
  if (!kept_) return;
  const SiteDefinition* site = missing(kept_->sites, id);
  if (site == nullptr) return;
  put_site_again(id, *site);
  const auto facts = kept_->facts.find(id);
  if (facts == kept_->facts.end()) return;
  if (facts->second.code != 0) put_site_address(id, facts->second.code, facts->second.address);
  for (const JitNote& note : facts->second.notes) put_jit_note(id, note);
}

void Writer::put_site_again(uint64_t id, const SiteDefinition& site) {
  if (const auto* native = std::get_if<NativeDefinition>(&site)) {
    return put_native_site(id, native->module, native->address);
  }
  if (const auto* name = std::get_if<std::string>(&site)) return put_stub_site(id, *name);
  const auto& java = std::get<JavaDefinition>(site);
  if (!java.frames.empty()) return put_java_site(id, java.tier, java.osr, java.frames);
  // A caller kept an id without calling `keep`. A placeholder keeps the file readable.
  const Frame unknown{0, -1, 0};
  put_java_site(id, Tier::interpreted, false, {&unknown, 1});
  degradation({"forgotten-frame", {}, ++forgotten_});
}

}  // namespace hotseam::recording
