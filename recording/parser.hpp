// Reads the records of a recording's chunks, and checks every index.
#pragma once

#include <unordered_map>

#include "base/index_table.hpp"
#include "recording/reader.hpp"
#include "recording/stack_builder.hpp"

namespace hotseam::recording {

// From the writer's numbers to indexes in one of the recording's tables.
class Numbering {
 public:
  void define_next(IntReader& in, size_t index) {
    define(in, last_ += static_cast<uint64_t>(in.get_signed()) + 1, index);
  }

  void define(IntReader& in, uint64_t id, size_t index) {
    constexpr size_t kLargestGap = 1024;
    if (find(id)) return in.fail();
    if (id >= 4 * index + kLargestGap) {
      others_.put(id, index);
      return;
    }
    if (id >= dense_.size()) dense_.resize(id + 1, IndexTable::kNone);
    dense_[id] = index;
  }

  std::optional<uint32_t> find(uint64_t id) const {
    const uint32_t index = id < dense_.size() && dense_[id] != IndexTable::kNone ? dense_[id] : others_.find(id);
    return index == IndexTable::kNone ? std::nullopt : std::optional(index);
  }

  uint32_t index_of(IntReader& in, uint64_t id) const {
    const std::optional<uint32_t> index = find(id);
    if (!index) in.fail();
    return index.value_or(0);
  }

 private:
  uint64_t last_ = 0;
  std::vector<uint32_t> dense_;  // by id: a run's first file numbers from 1 with few gaps
  IndexTable others_;
};

class Parser {
 public:
  Parser(RecordingFile& file, TextBudget& budget) : out_(file.recording), file_(file), budget_(budget) {}
  virtual ~Parser() = default;

  // False if it makes no sense.
  bool parse_chunk(std::string_view payload);
  bool has_run_info() const { return has_run_info_; }
  virtual void end_of_file();

 protected:
  // An older version overrides the parts that it stores in another way.
  virtual void parse_record(RecordType type);
  virtual void get_duration_and_labels(Sample& sample);
  virtual uint64_t stored_registers(uint64_t known) const { return known; }
  virtual std::string get_stack_bytes(uint64_t copied_from);
  virtual void add_pause(GcPause pause);

  uint64_t at_most(uint64_t largest) { return in_.get_at_most(largest); }
  uint32_t u32() { return static_cast<uint32_t>(at_most(UINT32_MAX)); }
  std::string bytes() { return std::string(in_.get_bytes()); }
  std::string text(uint64_t number) { return texts_.text(in_, number, budget_); }
  void set_degradation(const Degradation& degradation);

  Recording& out_;
  IntReader in_{{}};

 private:
  struct KnownThread {
    uint32_t first_name;  // these two are entries in the recording's table of threads
    uint32_t present_name;
    std::optional<uint32_t> last_wall_sample;
  };

  // One for each type of record.
  void progress();
  void module();
  void method();
  void site(RecordType type);
  void jit_note();
  void site_address();
  void thread();
  void renamed();
  void label_set();
  void span();
  void in_span();
  void span_counts();
  void sample();
  void copied_stack();
  void crash();
  void deopt();
  void measured();
  void lengthened();
  void freed(uint64_t allocation);
  void survived(uint64_t allocation);
  void gc_pause();

  void stack_in(uint32_t slot);
  void link_spans();
  void registers(StackSnapshot& start);
  bool retype_last_sample(Event event);
  void label_last_sample(const Label& label);
  uint32_t java_site();
  // Nothing, and a failure, unless the next number is that of a Java site or a stub.
  std::optional<uint32_t> generated_site();
  uint64_t key() { return last_key_ += in_.get_signed(); }
  std::string recent_text() { return text(texts_.count() - in_.get()); }
  Word word_numbered(uint64_t number);
  Word word() { return word_numbered(in_.get()); }
  Word word_or_none() {
    const uint64_t number = in_.get();
    return number == 0 ? 0 : word_numbered(number);
  }

  RecordingFile& file_;
  TextBudget& budget_;
  bool has_run_info_ = false;
  Numbering modules_, methods_, sites_, threads_, spans_;
  std::vector<uint64_t> parent_ids_;  // by span
  std::vector<KnownThread> known_threads_;
  uint32_t last_sampled_ = 0;  // in `known_threads_`
  std::map<std::pair<uint32_t, std::string>, uint32_t> later_names_;
  TextList texts_;
  StepGuesses steps_;
  std::map<Degradation::Identity, size_t> degradation_places_;
  IndexTable word_of_text_;
  std::vector<uint32_t> label_sets_{0};  // by their number in the file
  std::unordered_map<uint64_t, size_t> live_samples_;
  uint64_t last_key_ = 0;
  uint64_t last_pause_ns_ = 0;
  uint64_t last_span_ns_ = 0;
  uint64_t ticks_ = 0;
  std::array<std::vector<uint64_t>, kStackSlots> last_stacks_;  // of the sites' ids
  std::vector<JavaFrame> frames_;                               // of the last site
  StackBuilder stacks_{out_};
};

}  // namespace hotseam::recording
