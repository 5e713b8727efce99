#include "recording/parser.hpp"

#include "recording/code_codec.hpp"
#include "recording/stack_words.hpp"

namespace hotseam::recording {

bool Parser::parse_chunk(std::string_view payload) {
  in_ = IntReader(payload);
  while (in_.ok()) {
    const auto type = static_cast<RecordType>(at_most(UINT8_MAX));
    if (type == RecordType::end_of_chunk) return in_.ok();
    if (type != RecordType::run_info && !has_run_info_) return false;
    has_run_info_ = true;
    parse_record(type);
  }
  return false;
}

void Parser::end_of_file() {
  stacks_.finish();
  link_spans();
  if (!out_.deopts.empty()) out_.run.events.set(Event::deopt);
  out_.run.has_pauses |= !out_.gc_pauses.empty();
}

void Parser::parse_record(RecordType type) {
  if (file_.finish && type != RecordType::finish) return in_.fail();
  switch (type) {
    case RecordType::sample:
      return sample();
    case RecordType::run_info:
      return get_run_info(in_, out_.run);
    case RecordType::clock_jump:
      return out_.run.clock_jumps.push_back({in_.get(), in_.get_signed()});
    case RecordType::span:
      return span();
    case RecordType::in_span:
      return in_span();
    case RecordType::span_counts:
      return span_counts();
    case RecordType::progress:
      return progress();
    case RecordType::module:
      return module();
    case RecordType::method:
      return method();
    case RecordType::native_site:
    case RecordType::java_site:
    case RecordType::stub_site:
      return site(type);
    case RecordType::jit_note:
      return jit_note();
    case RecordType::site_address:
      return site_address();
    case RecordType::code:
      return out_.code.push_back(get_code(in_, [&] { return text(in_.get()); }));
    case RecordType::thread:
      return thread();
    case RecordType::renamed:
      return renamed();
    case RecordType::label_set:
      return label_set();
    case RecordType::lengthened:
      return lengthened();
    case RecordType::copied_stack:
      return copied_stack();
    case RecordType::crash:
      return crash();
    case RecordType::deopt:
      return deopt();
    case RecordType::measured:
      return measured();
    case RecordType::freed:
      return freed(key());
    case RecordType::survived:
      return survived(key());
    case RecordType::virtual_thread: {
      const uint64_t id = in_.get();
      return label_last_sample({Labels::kVirtualThread, word_or_none(), id});
    }
    case RecordType::compiling:
      return label_last_sample({Labels::kCompiling, 0, java_site()});
    case RecordType::gc_pause:
      return gc_pause();
    case RecordType::degradation:
      return set_degradation(get_degradation(in_));
    case RecordType::text:
      return texts_.read_next(in_);
    case RecordType::finish:
      file_.finish = decode_finish(in_, out_, budget_);
      return;
    default:
      return in_.fail();
  }
}

void Parser::progress() {
  out_.run.duration_ns = in_.get();
  out_.run.process_cpu_ns = in_.get();
  out_.run.ended = at_most(1) != 0;
}

void Parser::module() {
  modules_.define_next(in_, out_.modules.size());
  Module& module = out_.modules.emplace_back(Module{bytes(), bytes(), in_.get()});
  module.start = module.bias + in_.get();
  module.end = module.start + in_.get();
}

void Parser::method() {
  methods_.define_next(in_, out_.methods.size());
  out_.methods.push_back({recent_text(), recent_text(), recent_text(), recent_text()});
}

void Parser::site(RecordType type) {
  sites_.define_next(in_, out_.sites.size());
  Site site;
  std::string name;
  if (type == RecordType::native_site) {
    site.module = modules_.index_of(in_, in_.get());
    site.address = in_.get();
  } else if (type == RecordType::stub_site) {
    site.kind = Site::Kind::stub;
    site.name = name = text(in_.get());
  } else {
    site.kind = Site::Kind::java;
    const uint64_t compilation = at_most(static_cast<uint64_t>(Tier::native_method) << 1 | 1);
    site.tier = static_cast<Tier>(compilation >> 1);
    site.osr = (compilation & 1) != 0;
    frames_.resize(in_.get_count() + 1);
    for (JavaFrame& frame : frames_) {
      frame = {methods_.index_of(in_, in_.get()), static_cast<int32_t>(u32() - 1), u32()};
    }
    site.frames = frames_;
  }
  out_.sites.push_back(site);
}

std::optional<uint32_t> Parser::generated_site() {
  const uint32_t site = sites_.index_of(in_, in_.get());
  if (in_.ok() && out_.sites[site].kind == Site::Kind::native) in_.fail();
  return in_.ok() ? std::optional(site) : std::nullopt;
}

void Parser::jit_note() {
  const auto name = [&] {
    const uint64_t number = in_.get();
    return number == 0 ? "" : text(number);
  };
  if (const std::optional<uint32_t> site = generated_site()) {
    const auto reason = static_cast<JitReason>(at_most(static_cast<uint64_t>(kLastJitReason)));
    out_.sites.add_note(*site, {reason, u32(), u32(), name(), name()});
  }
}

void Parser::site_address() {
  if (const std::optional<uint32_t> site = generated_site()) {
    const uint64_t code = in_.get();
    out_.sites.set_address(*site, code, in_.get());
  }
}

void Parser::thread() {
  const uint64_t id = in_.get();
  if (!threads_.find(id)) {
    threads_.define(in_, id, known_threads_.size());
    const auto entry = static_cast<uint32_t>(out_.threads.size());
    known_threads_.push_back({entry, entry});
    out_.threads.emplace_back();
  }
  out_.threads[known_threads_[threads_.index_of(in_, id)].first_name] = {u32(), bytes()};
}

void Parser::renamed() {
  const uint32_t thread = threads_.index_of(in_, in_.get());
  std::string name = text(in_.get());
  if (!in_.ok()) return;
  KnownThread& known = known_threads_[thread];
  known.present_name = known.first_name;
  if (name == out_.threads[known.first_name].name) return;
  const auto [entry, is_new] = later_names_.try_emplace({thread, name}, out_.threads.size());
  if (is_new) out_.threads.push_back({out_.threads[known.first_name].tid, std::move(name)});
  known.present_name = entry->second;
}

void Parser::set_degradation(const Degradation& degradation) {
  const auto [place, is_new] = degradation_places_.try_emplace(degradation.identity(), out_.degradations.size());
  if (is_new) out_.degradations.push_back(degradation);
  out_.degradations[place->second].count = degradation.count;
}

void Parser::label_set() {
  constexpr uint64_t kMostLabels = 64;
  uint32_t set = 0;
  for (uint64_t left = at_most(kMostLabels); left > 0; --left) {
    const Label label{word(), word_or_none(), in_.get()};
    if (label.key == Labels::kCompiling) in_.fail();  // its number would not be a checked site
    set = out_.labels.with(set, label);
  }
  label_sets_.push_back(set);
}

void Parser::label_last_sample(const Label& label) {
  if (out_.samples.empty() || out_.labels.find(out_.samples.back().labels, label.key) != nullptr) return in_.fail();
  out_.samples.set_last(&Sample::labels, out_.labels.with(out_.samples.back().labels, label));
}

void Parser::get_duration_and_labels(Sample& sample) {
  sample.duration_ns = in_.get();
  sample.labels = label_sets_[at_most(label_sets_.size() - 1)];
}

std::string Parser::get_stack_bytes(uint64_t copied_from) {
  return get_stack_words(in_, copied_from);
}

void Parser::sample() {
  ticks_ += in_.get_signed();
  const uint64_t thread = in_.get();
  last_sampled_ = threads_.index_of(in_, thread);
  if (!in_.ok()) return;
  Sample sample{.time_ns = ticks_ * kTickNs,
                .thread = known_threads_[last_sampled_].present_name,
                .count = static_cast<uint32_t>(at_most(UINT32_MAX - 1) + 1),
                .end = static_cast<WalkEnd>(at_most(static_cast<uint64_t>(kLastWalkEnd)))};
  get_duration_and_labels(sample);

  out_.samples.push_back(sample);
  stack_in(thread % kStackSlots);
}

// Most of a file is read here.
[[gnu::flatten]] void Parser::stack_in(uint32_t slot) {
  IntReader in = in_;  // a copy can stay in registers
  std::vector<uint64_t>& stack = last_stacks_[slot];
  const size_t kept = stack.size() - in.get_at_most(stack.size());
  stack.resize(kept);
  const std::span<uint32_t> sites = stacks_.add(slot, kept, in.get_count());
  stack.resize(kept + sites.size());
  uint64_t id = kept == 0 ? 0 : stack[kept - 1];
  for (size_t i = 0; i < sites.size(); ++i) {
    id += static_cast<uint64_t>(steps_.unpack(id, in.get_signed())) - 1;
    stack[kept + i] = id;
    sites[i] = sites_.index_of(in, id);
  }
  in_ = in;
}

void Parser::copied_stack() {
  if (out_.samples.empty()) return in_.fail();
  const auto sample = static_cast<uint32_t>(out_.samples.size() - 1);
  if (!out_.copied_stacks.empty() && out_.copied_stacks.back().sample == sample) return in_.fail();
  CopiedStack& copied = out_.copied_stacks.emplace_back(CopiedStack{sample, u32()});
  registers(copied.start);
  copied.start.pc_is_return_address = at_most(1) != 0;
  copied.start.copied_from = in_.get();
  copied.start.java_code_start = in_.get();
  copied.start.java_code_end = in_.get();
  copied.modules.resize(in_.get_count());
  for (uint32_t& module : copied.modules) module = modules_.index_of(in_, in_.get());
  copied.bytes = get_stack_bytes(copied.start.copied_from);
}

void Parser::registers(StackSnapshot& start) {
  const uint64_t known = in_.get();
  uint64_t stored = stored_registers(known);
  for (size_t number = 0; stored != 0; ++number, stored >>= 1) {
    const uint64_t value = (stored & 1) != 0 ? in_.get() : 0;
    if (number < start.registers.size()) start.registers[number] = value;
  }
  // Our unwinder cannot use the registers of another processor.
  start.known_registers = out_.run.processor == kProcessor ? known : 0;
}

void Parser::crash() {
  if (out_.crash || !retype_last_sample(Event::crash)) return in_.fail();
  out_.crash = {static_cast<uint32_t>(out_.samples.size() - 1),
                static_cast<int32_t>(in_.get_signed()),
                static_cast<int32_t>(in_.get_signed()),
                in_.get(),
                in_.get(),
                at_most(1) != 0};
}

uint32_t Parser::java_site() {
  const uint32_t site = sites_.index_of(in_, in_.get());
  if (in_.ok() && out_.sites[site].kind != Site::Kind::java) in_.fail();
  return site;
}

Word Parser::word_numbered(uint64_t number) {
  const Word known = word_of_text_.find(number);
  return known != IndexTable::kNone ? known : word_of_text_.put(number, out_.labels.word(text(number)));
}

// A sample is of CPU time unless the record after it says otherwise.
bool Parser::retype_last_sample(Event event) {
  const bool is_plain = !out_.samples.empty() && out_.samples.back().event == Event::cpu;
  if (is_plain) out_.samples.set_last(&Sample::event, event);
  if (!is_plain) in_.fail();
  return is_plain;
}

void Parser::deopt() {
  if (!retype_last_sample(Event::deopt)) return;
  out_.deopts.push_back({static_cast<uint32_t>(out_.samples.size() - 1),
                         static_cast<DeoptKind>(at_most(static_cast<uint64_t>(DeoptKind::routine))), java_site(), u32(),
                         word(), word()});
}

void Parser::measured() {
  const auto event = static_cast<Event>(at_most(kEvents.size() - 1));
  if (event == Event::cpu || !is_sampled(event)) return in_.fail();
  if (!retype_last_sample(event)) return;
  out_.samples.set_last(&Sample::amount, in_.get());
  if (const Word leaf = word_or_none(); leaf != 0) label_last_sample({out_.labels.leaf_key(event), leaf});
  if (event == Event::wall) known_threads_[last_sampled_].last_wall_sample = out_.samples.size() - 1;
  const uint64_t allocation = key();
  if (allocation == 0) return;
  // Memory that is handed out again has been freed, even if nobody saw it.
  freed(allocation);
  out_.samples.set_last(&Sample::life,
                        (allocation & kUnexaminedKey) == 0 ? Sample::Life::live : Sample::Life::unexamined);
  live_samples_[allocation] = out_.samples.size() - 1;
}

void Parser::lengthened() {
  const uint32_t count = u32();
  uint64_t id = 0;
  for (size_t left = in_.get_count(); left > 0; --left) {
    const uint32_t thread = threads_.index_of(in_, id += static_cast<uint64_t>(in_.get_signed()) + 1);
    const std::optional<uint32_t> index = in_.ok() ? known_threads_[thread].last_wall_sample : std::nullopt;
    if (!index) return in_.fail();
    Sample sample = out_.samples[*index];
    if (count > UINT32_MAX - sample.count) return in_.fail();
    const uint64_t more_ns = sample.amount / sample.count * count;
    sample.count += count;
    sample.amount += more_ns;
    sample.duration_ns += more_ns;
    sample.time_ns += more_ns;
    out_.samples.set(*index, sample);
  }
}

void Parser::freed(uint64_t allocation) {
  if (const auto live = live_samples_.extract(allocation))
    out_.samples.set(live.mapped(), &Sample::life, Sample::Life::freed);
}

void Parser::survived(uint64_t allocation) {
  const auto known = live_samples_.find(allocation);
  if (known != live_samples_.end()) out_.samples.set(known->second, &Sample::life, Sample::Life::live);
}

void Parser::gc_pause() {
  const uint64_t start_ns = last_pause_ns_ += at_most(UINT64_MAX - last_pause_ns_);
  add_pause({start_ns, at_most(UINT64_MAX - start_ns)});
}

void Parser::add_pause(GcPause pause) {
  pause.reaching_ns = at_most(pause.duration_ns);
  pause.collects = at_most(1) == 0;
  // One that lasts across the end of a chunk is written in parts.
  GcPause* before = out_.gc_pauses.empty() ? nullptr : &out_.gc_pauses.back();
  if (before == nullptr || before->start_ns + before->duration_ns != pause.start_ns)
    return out_.gc_pauses.push_back(pause);
  before->duration_ns += pause.duration_ns;
  before->reaching_ns += pause.reaching_ns;
  before->collects |= pause.collects;
}

}  // namespace hotseam::recording
