#pragma once

#include <array>
#include <memory>
#include <span>

#include "base/int_codec.hpp"
#include "base/lossy_cache.hpp"
#include "recording/format.hpp"
#include "recording/recording.hpp"

namespace hotseam::recording {

// Encodes records into chunks, in memory that does not grow with the run. The caller numbers modules, methods, sites
// and threads, from 1 and best in order, and defines each before its first use.
class Writer {
 public:
  struct Frame {
    uint64_t method;
    int32_t bci;
    uint32_t line;
  };

  struct SampleInfo {
    uint64_t time_ns;
    uint64_t thread;
    uint32_t count;
    WalkEnd end;
  };

  Writer(int64_t start_unix_ns, uint32_t pid, uint64_t interval_ns);

  void property(std::string_view name, std::string_view value);
  void progress(uint64_t duration_ns, uint64_t process_cpu_ns, bool ended);
  // A later one with the same message replaces it.
  void degradation(std::string_view message, uint64_t count);

  void module(uint64_t id, const Module& module);
  void method(uint64_t id, std::string_view class_name, std::string_view name, std::string_view signature,
              std::string_view source_file);
  void native_site(uint64_t id, uint64_t module, uint64_t address);
  void java_site(uint64_t id, Tier tier, bool osr, std::span<const Frame> innermost_first);
  void stub_site(uint64_t id, std::string_view name);
  // Defining a thread again renames it.
  void thread(uint64_t id, uint32_t tid, std::string_view name);

  void sample(const SampleInfo& info, std::span<const uint64_t> sites_from_leaf);
  // The thread's last sample's sites, from the leaf, unless another thread has taken its slot since.
  std::vector<uint64_t> last_stack(uint64_t thread) const {
    const std::vector<uint64_t>& stack = last_stacks_[thread % kStackSlots];
    return {stack.rbegin(), stack.rend()};
  }
  // Belongs to the last sample.
  void copied_stack(uint32_t outer_sites, const StackSnapshot& start, std::span<const uint64_t> modules,
                    std::string_view bytes);

  // Makes the last sample a deoptimization's.
  void deopt(DeoptKind kind, uint64_t site, uint32_t compile_id, std::string_view reason, std::string_view detail);
  // Makes the last sample one of an event that has an amount. An allocation with a `key` other than 0 is live until
  // that key is freed, and the key may then be used again.
  void measured(Event event, uint64_t amount, std::string_view label, uint64_t key);
  // A key that is not live is passed over.
  void freed(uint64_t key);
  // Says which virtual thread the last sample is of.
  void virtual_thread(uint64_t id, std::string_view name);
  // Says what the last sample's thread was compiling.
  void compiling(uint64_t site);

  // Makes the last sample the stack of a crash. `crash.sample` is not used.
  void crash(const Crash& crash);

  size_t pending_size() const { return out_.data_size(); }
  // Everything since the last call, as one chunk. The first comes with the file's header.
  std::string take_chunk();

 private:
  void begin(RecordType type) { out_.put(static_cast<uint64_t>(type)); }
  void begin_definition(RecordType type, uint64_t id, uint64_t& last_id);
  void put_key(uint64_t key);
  uint64_t number_of(std::string_view text);

  IntWriter out_;
  bool has_written_header_ = false;
  uint64_t last_module_ = 0;
  uint64_t last_method_ = 0;
  uint64_t last_site_ = 0;
  uint64_t last_ticks_ = 0;
  uint64_t last_key_ = 0;
  uint64_t text_count_ = 0;
  // By a 64-bit hash. A text that was forgotten is written again.
  using TextNumbers = LossyCache<uint64_t, 16384>;
  std::unique_ptr<TextNumbers> text_numbers_ = std::make_unique<TextNumbers>();
  std::array<std::vector<uint64_t>, kStackSlots> last_stacks_;
};

}  // namespace hotseam::recording
