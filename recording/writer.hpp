#pragma once

#include <array>
#include <bitset>
#include <memory>
#include <span>

#include "base/int_codec.hpp"
#include "base/lossy_cache.hpp"
#include "recording/definitions.hpp"
#include "recording/format.hpp"
#include "recording/packing.hpp"

namespace hotseam::recording {

// Encodes records into chunks, in memory that does not grow with the run. The caller numbers modules, methods, sites
// and threads, from 1 and best in order, and defines each before its first use.
//
// A run may go on over several files. Times, counts of degradations and ids are then the run's, and each file gets its
// own share of them. Only threads have to be defined again.
class Writer {
 public:
  using Frame = DefinedFrame;

  struct SampleInfo {
    uint64_t time_ns;
    uint64_t thread;
    uint32_t count;
    WalkEnd end;
    uint64_t duration_ns = 0;
    uint64_t labels = 0;  // from `label_set`
  };

  struct SpanInfo {
    uint64_t id;  // not 0
    std::string_view name;
    uint64_t thread;
    int64_t begin_ns;
    uint64_t duration_ns;
    uint64_t labels = 0;  // from `label_set`
    uint64_t parent = 0;  // an id, which need not be defined
    uint64_t weight = 0;
    uint64_t flags = kSpanHasEnded;
  };

  struct LabelText {
    std::string_view key;
    std::string_view text;
    uint64_t number = 0;

    auto fields() const { return std::tie(key, text, number); }
  };

  explicit Writer(RunInfo run) { run_info(std::move(run)); }

  const RunInfo& run_info() const { return run_; }
  // Replaces what was said before.
  void run_info(RunInfo run);
  void progress(uint64_t duration_ns, uint64_t process_cpu_ns, bool ended);
  // A later one with the same identity replaces it. One that `lasts`, or has no count, is told in later files too.
  void degradation(const Degradation& degradation, bool lasts = false);

  void module(uint64_t id, const Module& module);
  void method(uint64_t id, std::string_view class_name, std::string_view name, std::string_view signature,
              std::string_view source_file);
  void native_site(uint64_t id, uint64_t module, uint64_t address);
  void java_site(uint64_t id, Tier tier, bool osr, std::span<const Frame> innermost_first);
  void stub_site(uint64_t id, std::string_view name);
  void jit_note(uint64_t site, const JitNote& note);
  // As Site has these. A later file does not get the code by itself.
  void site_address(uint64_t site, uint64_t code, uint64_t address);
  void code(const MachineCode& code);
  // Defining a thread again corrects its first name, also for the samples that are written already.
  void thread(uint64_t id, uint32_t tid, std::string_view name);
  // For its samples from here on.
  void renamed(uint64_t thread, std::string_view name);
  // The number by which samples and spans in this file can have these labels.
  uint64_t label_set(std::span<const LabelText> labels);
  // It replaces one with the same id that had not ended.
  void span(const SpanInfo& info);
  // Says which span the last sample lies in. This file must have it already.
  void in_span(uint64_t id);
  void span_counts(std::string_view name, uint64_t time_ns, uint64_t longest_ns, std::span<const BucketCount> buckets);

  void sample(const SampleInfo& info, std::span<const uint64_t> sites_from_leaf);
  // Belongs to the last sample.
  void copied_stack(uint32_t outer_sites, const StackSnapshot& start, std::span<const uint64_t> modules,
                    std::string_view bytes);

  // Makes the last sample a deoptimization's.
  void deopt(DeoptKind kind, uint64_t site, uint32_t compile_id, std::string_view reason, std::string_view detail);
  // Makes the last sample one of an event that has an amount. An allocation with a `key` other than 0 is live until
  // that key is freed, and the key may then be used again.
  void measured(Event event, uint64_t amount, std::string_view label, uint64_t key);
  // Adds `count` intervals to the last wall sample of each of these threads, which are best in order.
  void lengthened(uint32_t count, std::span<const uint64_t> threads);
  // A key that is not live is passed over.
  void freed(uint64_t key);
  // Makes an unexamined allocation live.
  void survived(uint64_t key);
  // Says which virtual thread the last sample is of.
  void virtual_thread(uint64_t id, std::string_view name);
  // Says what the last sample's thread was compiling.
  void compiling(uint64_t site);

  // In order of time. One that began before this file is put at its first moment, whole.
  void gc_pause(const GcPause& pause);

  // Makes the last sample the stack of a crash. `crash.sample` is not used.
  void crash(const Crash& crash);

  size_t pending_size() const { return out_.data_size(); }
  // Everything since the last call, as one chunk. The first comes with the file's header.
  std::string take_chunk();

  // Call this before any definition, or the functions below cannot be used.
  void keep_definitions();
  // Straight after `take_chunk`. `start_ns` is in the run's time.
  void next_file(int64_t start_unix_ns, uint64_t start_ns);
  uint32_t file_number() const { return file_.number; }
  size_t definitions_in_file() const { return file_.definitions; }
  const Definitions* kept() const { return kept_.get(); }
  // `forget_unused` spares the ids that have been used, or given to `keep`, since `begin_generation`.
  void begin_generation() { ++kept_->generation; }
  void keep(std::span<const uint64_t> sites);
  void forget_unused(const LastIds& last);

 private:
  void begin(RecordType type) { out_.put(static_cast<uint64_t>(type)); }
  void begin_definition(RecordType type, uint64_t id, uint64_t& last_id);
  void put_key(uint64_t key);
  uint64_t number_of(std::string_view text);

  void tell(Degradation degradation, uint64_t count);
  void put_module(uint64_t id, const Module& module);
  void put_method(uint64_t id, std::string_view class_name, std::string_view name, std::string_view signature,
                  std::string_view source_file);
  void put_native_site(uint64_t id, uint64_t module, uint64_t address);
  void put_java_site(uint64_t id, Tier tier, bool osr, std::span<const Frame> frames);
  void put_stub_site(uint64_t id, std::string_view name);

  void put_jit_note(uint64_t site, const JitNote& note);
  void put_site_address(uint64_t site, uint64_t code, uint64_t address);
  void put_site_again(uint64_t id, const SiteDefinition& site);

  // Each defines it again if it is from an earlier file, so they come before the record that uses it is begun.
  void need_module(uint64_t id);
  void need_method(uint64_t id);
  void need_site(uint64_t id);
  template <class Definition>
  const Definition* missing(std::unordered_map<uint64_t, Kept<Definition>>& table, uint64_t id);

  // By a 64-bit hash. A text that was forgotten is written again.
  using TextNumbers = LossyCache<uint64_t, 16384>;
  // What the reader of the present file knows.
  struct File {
    uint32_t number = 1;
    uint64_t start_ns = 0;
    bool has_header = false;
    size_t definitions = 0;
    LastIds last;
    uint64_t last_ticks = 0;
    uint64_t last_key = 0;
    uint64_t last_pause_ns = 0;
    uint64_t last_span_ns = 0;
    uint64_t label_sets = 0;
    std::unique_ptr<TextNumbers> label_set_numbers;  // once there is a set
    uint64_t text_count = 0;
    std::unique_ptr<TextNumbers> text_numbers = std::make_unique<TextNumbers>();
    TextPacker texts;
    StepGuesses steps;
    std::bitset<kStackSlots> has_last_stack;
  };
  struct Tally {
    Degradation latest;
    uint64_t before_this_file = 0;
    bool lasts = false;
  };

  RunInfo run_;
  IntWriter out_;
  File file_;
  std::array<std::vector<uint64_t>, kStackSlots> last_stacks_;
  std::map<Degradation::Identity, Tally> degradations_;
  std::unique_ptr<Definitions> kept_;
  uint64_t forgotten_ = 0;
};

}  // namespace hotseam::recording
