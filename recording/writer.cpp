#include "recording/writer.hpp"

#include <algorithm>
#include <utility>

#include "recording/stack_words.hpp"

namespace hotseam::recording {

void Writer::run_info(RunInfo run) {
  run_ = std::move(run);
  begin(RecordType::run_info);
  put_run_info(out_, run_);
  for (const ClockJump& jump : run_.clock_jumps) {
    begin(RecordType::clock_jump);
    out_.put(jump.offset_ns);
    out_.put_signed(jump.unix_ns);
  }
}

void Writer::progress(uint64_t duration_ns, uint64_t process_cpu_ns, bool ended) {
  begin(RecordType::progress);
  out_.put(duration_ns - file_.start_ns);
  out_.put(process_cpu_ns);
  out_.put(ended ? 1 : 0);
}

void Writer::degradation(const Degradation& degradation, bool lasts) {
  Tally& tally = degradations_[degradation.identity()];
  tally.latest = degradation;
  tally.lasts = lasts || degradation.count == 0;
  if (tally.lasts || degradation.count > tally.before_this_file) {
    tell(degradation, degradation.count - std::min(degradation.count, tally.before_this_file));
  }
}

void Writer::tell(Degradation degradation, uint64_t count) {
  degradation.count = count;
  begin(RecordType::degradation);
  put_degradation(out_, degradation);
}

void Writer::module(uint64_t id, const Module& module) {
  if (kept_) kept_->modules[id] = {module, file_.number, kept_->generation};
  put_module(id, module);
}

void Writer::put_module(uint64_t id, const Module& module) {
  begin_definition(RecordType::module, id, file_.last.module);
  out_.put_bytes(module.path);
  out_.put_bytes(module.build_id);
  out_.put(module.bias);
  out_.put(module.start - module.bias);
  out_.put(module.end - module.start);
}

void Writer::method(uint64_t id, std::string_view class_name, std::string_view name, std::string_view signature,
                    std::string_view source_file) {
  if (kept_) {
    kept_->methods[id] = {
        {std::string(class_name), std::string(name), std::string(signature), std::string(source_file)},
        file_.number,
        kept_->generation};
  }
  put_method(id, class_name, name, signature, source_file);
}

void Writer::put_method(uint64_t id, std::string_view class_name, std::string_view name, std::string_view signature,
                        std::string_view source_file) {
  const std::array texts{number_of(class_name), number_of(name), number_of(signature), number_of(source_file)};
  begin_definition(RecordType::method, id, file_.last.method);
  for (const uint64_t text : texts) out_.put(file_.text_count - text);
}

void Writer::native_site(uint64_t id, uint64_t module, uint64_t address) {
  if (kept_) kept_->sites[id] = {NativeDefinition{module, address}, file_.number, kept_->generation};
  put_native_site(id, module, address);
}

void Writer::put_native_site(uint64_t id, uint64_t module, uint64_t address) {
  need_module(module);
  begin_definition(RecordType::native_site, id, file_.last.site);
  out_.put(module);
  out_.put(address);
}

void Writer::java_site(uint64_t id, Tier tier, bool osr, std::span<const Frame> innermost_first) {
  if (kept_) {
    kept_->sites[id] = {JavaDefinition{tier, osr, {innermost_first.begin(), innermost_first.end()}}, file_.number,
                        kept_->generation};
  }
  put_java_site(id, tier, osr, innermost_first);
}

void Writer::put_java_site(uint64_t id, Tier tier, bool osr, std::span<const Frame> frames) {
  for (const Frame& frame : frames) need_method(frame.method);
  begin_definition(RecordType::java_site, id, file_.last.site);
  out_.put(static_cast<uint64_t>(tier) << 1 | (osr ? 1 : 0));
  out_.put(frames.size() - 1);
  for (const Frame& frame : frames) {
    out_.put(frame.method);
    out_.put(static_cast<uint32_t>(frame.bci) + 1);
    out_.put(frame.line);
  }
}

void Writer::stub_site(uint64_t id, std::string_view name) {
  if (kept_) kept_->sites[id] = {std::string(name), file_.number, kept_->generation};
  put_stub_site(id, name);
}

void Writer::put_stub_site(uint64_t id, std::string_view name) {
  const uint64_t text = number_of(name);
  begin_definition(RecordType::stub_site, id, file_.last.site);
  out_.put(text);
}

void Writer::thread(uint64_t id, uint32_t tid, std::string_view name) {
  begin(RecordType::thread);
  out_.put(id);
  out_.put(tid);
  out_.put_bytes(name);
}

void Writer::renamed(uint64_t thread, std::string_view name) {
  const uint64_t text = number_of(name);
  begin(RecordType::renamed);
  out_.put(thread);
  out_.put(text);
}

uint64_t Writer::label_set(std::span<const LabelText> labels) {
  if (labels.empty()) return 0;
  if (!file_.label_set_numbers) file_.label_set_numbers = std::make_unique<TextNumbers>();
  const uint64_t hash = hash_of(labels) | 1;
  if (const std::optional<uint64_t> known = file_.label_set_numbers->find(hash)) return *known;
  std::vector<uint64_t> fields;
  for (const auto& [key, text, number] : labels) {
    fields.insert(fields.end(), {number_of(key), text.empty() ? 0 : number_of(text), number});
  }
  begin(RecordType::label_set);
  out_.put(labels.size());
  for (const uint64_t field : fields) out_.put(field);
  file_.label_set_numbers->put(hash, ++file_.label_sets);
  return file_.label_sets;
}

void Writer::span(const SpanInfo& info) {
  const uint64_t text = number_of(info.name);
  const uint64_t begin_ns = static_cast<uint64_t>(info.begin_ns) - file_.start_ns;
  begin(RecordType::span);
  for (const uint64_t field : {info.id, info.parent, text, info.thread}) out_.put(field);
  out_.put_signed(static_cast<int64_t>(begin_ns - std::exchange(file_.last_span_ns, begin_ns)));
  for (const uint64_t field : {info.duration_ns, info.labels, info.weight, info.flags}) out_.put(field);
}

void Writer::in_span(uint64_t id) {
  begin(RecordType::in_span);
  out_.put(id);
}

void Writer::span_counts(std::string_view name, uint64_t time_ns, uint64_t longest_ns,
                         std::span<const BucketCount> buckets) {
  const uint64_t text = number_of(name);
  begin(RecordType::span_counts);
  out_.put(text);
  out_.put(time_ns - std::min(time_ns, file_.start_ns));
  out_.put(longest_ns);
  out_.put(buckets.size());
  uint32_t next = 0;
  for (const auto& [bucket, count] : buckets) {
    out_.put(bucket - std::exchange(next, bucket + 1));
    out_.put(count - 1);
  }
}

void Writer::sample(const SampleInfo& info, std::span<const uint64_t> sites_from_leaf) {
  const size_t slot = info.thread % kStackSlots;
  std::vector<uint64_t>& stack = last_stacks_[slot];
  if (!file_.has_last_stack[slot]) stack.clear();
  file_.has_last_stack.set(slot);
  if (kept_) std::for_each(sites_from_leaf.begin(), sites_from_leaf.end(), [&](uint64_t site) { need_site(site); });

  // A sample that was still in the ring when the files changed gets the start time of the new file.
  const uint64_t ticks = (info.time_ns - std::min(info.time_ns, file_.start_ns)) / kTickNs;
  begin(RecordType::sample);
  out_.put_signed(static_cast<int64_t>(ticks - std::exchange(file_.last_ticks, ticks)));
  out_.put(info.thread);
  out_.put(info.count - 1);
  out_.put(static_cast<uint64_t>(info.end));
  out_.put(info.duration_ns);
  out_.put(info.labels);

  const auto [first_dropped, first_new] =
      std::mismatch(stack.begin(), stack.end(), sites_from_leaf.rbegin(), sites_from_leaf.rend());
  out_.put(stack.end() - first_dropped);
  out_.put(sites_from_leaf.rend() - first_new);
  stack.erase(first_dropped, stack.end());
  // Sites that were first seen together have neighbouring numbers, falling toward the leaf.
  for (auto site = first_new; site != sites_from_leaf.rend(); ++site) {
    const uint64_t caller = stack.empty() ? 0 : stack.back();
    out_.put_signed(file_.steps.pack(caller, static_cast<int64_t>(*site + 1 - caller)));
    stack.push_back(*site);
  }
}

void Writer::copied_stack(uint32_t outer_sites, const StackSnapshot& start, std::span<const uint64_t> modules,
                          std::string_view bytes) {
  for (const uint64_t module : modules) need_module(module);
  begin(RecordType::copied_stack);
  out_.put(outer_sites);
  out_.put(start.known_registers & ((uint64_t{1} << start.registers.size()) - 1));
  for (size_t number = 0; number < start.registers.size(); ++number) {
    if ((start.known_registers >> number & 1) != 0) out_.put(start.registers[number]);
  }
  out_.put(start.pc_is_return_address ? 1 : 0);
  out_.put(start.copied_from);
  out_.put(start.java_code_start);
  out_.put(start.java_code_end);
  out_.put(modules.size());
  for (const uint64_t module : modules) out_.put(module);
  put_stack_words(out_, bytes, start.copied_from);
}

void Writer::deopt(DeoptKind kind, uint64_t site, uint32_t compile_id, std::string_view reason,
                   std::string_view detail) {
  need_site(site);
  const std::array texts{number_of(reason), number_of(detail)};
  begin(RecordType::deopt);
  out_.put(static_cast<uint64_t>(kind));
  out_.put(site);
  out_.put(compile_id);
  for (const uint64_t text : texts) out_.put(text);
}

void Writer::measured(Event event, uint64_t amount, std::string_view label, uint64_t key) {
  const uint64_t text = label.empty() ? 0 : number_of(label);
  begin(RecordType::measured);
  out_.put(static_cast<uint64_t>(event));
  out_.put(amount);
  out_.put(text);
  put_key(key);
}

void Writer::lengthened(uint32_t count, std::span<const uint64_t> threads) {
  begin(RecordType::lengthened);
  out_.put(count);
  out_.put(threads.size());
  uint64_t last = 0;
  for (const uint64_t thread : threads) out_.put_signed(static_cast<int64_t>(thread - std::exchange(last, thread) - 1));
}

void Writer::freed(uint64_t key) {
  begin(RecordType::freed);
  put_key(key);
}

void Writer::survived(uint64_t key) {
  begin(RecordType::survived);
  put_key(key);
}

void Writer::gc_pause(const GcPause& pause) {
  const uint64_t start_ns = std::max(pause.start_ns - std::min(pause.start_ns, file_.start_ns), file_.last_pause_ns);
  begin(RecordType::gc_pause);
  out_.put(start_ns - std::exchange(file_.last_pause_ns, start_ns));
  out_.put(pause.duration_ns);
  out_.put(std::min(pause.reaching_ns, pause.duration_ns));
  out_.put(pause.collects ? 0 : 1);
}

void Writer::put_key(uint64_t key) {
  out_.put_signed(static_cast<int64_t>(key - std::exchange(file_.last_key, key)));
}

void Writer::virtual_thread(uint64_t id, std::string_view name) {
  const uint64_t text = name.empty() ? 0 : number_of(name);
  begin(RecordType::virtual_thread);
  out_.put(id);
  out_.put(text);
}

void Writer::compiling(uint64_t site) {
  need_site(site);
  begin(RecordType::compiling);
  out_.put(site);
}

void Writer::crash(const Crash& crash) {
  begin(RecordType::crash);
  out_.put_signed(crash.signal);
  out_.put_signed(crash.code);
  out_.put(crash.address);
  out_.put(crash.pc);
  out_.put(crash.stack_starts_at_pc ? 1 : 0);
}

std::string Writer::take_chunk() {
  begin(RecordType::end_of_chunk);
  return (std::exchange(file_.has_header, true) ? "" : file_header()) + frame_chunk(out_.take());
}

void Writer::begin_definition(RecordType type, uint64_t id, uint64_t& last_id) {
  ++file_.definitions;
  begin(type);
  out_.put_signed(static_cast<int64_t>(id - std::exchange(last_id, id) - 1));
}

uint64_t Writer::number_of(std::string_view text) {
  const uint64_t key = std::hash<std::string_view>()(text) | 1;
  if (const std::optional<uint64_t> known = file_.text_numbers->find(key)) return *known;
  begin(RecordType::text);
  file_.texts.put(out_, text);
  file_.text_numbers->put(key, ++file_.text_count);
  return file_.text_count;
}

}  // namespace hotseam::recording
