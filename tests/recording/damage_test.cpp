// Recordings that are cut or damaged at every byte.
#include <boost/test/unit_test.hpp>
#include <random>

#include "recording/reader.hpp"
#include "recording/writer.hpp"
#include "tests/faults/watched_heap.hpp"
#include "tests/recording/describe.hpp"
#include "tests/recording/run_of.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::recording {
namespace {

std::string with_every_kind_of_record() {
  RunInfo run = test::run_of(1'700'000'000, 42, 1000);
  run.jvm = "some";
  run.sources = {{7, 9}};
  Writer writer(run);
  std::string file = writer.take_chunk();

  const std::array<Writer::Frame, 2> frames{{{2, 4, 31}, {1, -1, 0}}};
  const std::array<uint64_t, 3> stack{3, 2, 1};
  writer.module(1, {"/lib.so", "id", 0x1000, 0x2000, 0x3000});
  writer.method(1, "A", "outer", "()V", "A.java");
  writer.method(2, "A", "inner", "(I)J", "");
  writer.native_site(1, 1, 0x123);
  writer.stub_site(2, "stub");
  writer.java_site(3, Tier::c2, true, frames);
  writer.thread(1, 7, "main");
  writer.sample({1000, 1, 2, WalkEnd::whole}, stack);
  writer.copied_stack(1, {.known_registers = 1}, std::span(stack).last(1), "a word, and bytes");
  writer.compiling(3);
  writer.sample({2000, 1, 1, WalkEnd::truncated}, std::span(stack).first(2));
  writer.deopt(DeoptKind::trap, 3, 93, "unstable_if", "none");
  writer.progress(3000, 2000, false);
  file += writer.take_chunk();

  writer.thread(2, 8, "other");
  for (const uint64_t key : {uint64_t{5}, kUnexaminedKey}) {
    writer.renamed(2, words("job", key));
    writer.sample({4000, 2, 1, WalkEnd::whole, 300, writer.label_set(std::array{Writer::LabelText{"tenant", "a"}})},
                  stack);
    writer.measured(Event::alloc, 64, "[B", key);
    writer.virtual_thread(31, "request");
  }
  writer.sample({4000, 2, 1, WalkEnd::whole, 100}, stack);
  writer.measured(Event::wall, 100, "parked", 0);
  writer.lengthened(3, std::array<uint64_t, 1>{2});
  writer.gc_pause({4500, 200, 50, false});
  file += writer.take_chunk();

  writer.freed(5);
  writer.survived(kUnexaminedKey);
  writer.degradation({"no-symbol", {"libz.so"}, 3});
  writer.span({.id = 8, .name = "checkout", .thread = 2, .begin_ns = 1000, .duration_ns = 4000, .weight = 3});
  writer.span({.id = 9, .name = "price", .thread = 1, .begin_ns = 2000, .duration_ns = 3500, .parent = 8});
  writer.span_counts("checkout", 5000, 4000, std::array{BucketCount{70, 2}, BucketCount{latency_bucket(4000), 1}});
  writer.sample({5000, 1, 1, WalkEnd::whole}, std::span(stack).last(1));
  writer.in_span(9);
  writer.crash({0, 11, 1, 0x10, 0x2123, true});
  writer.progress(6000, 4000, true);
  file += writer.take_chunk();

  Finish finish{.unwound = {{WalkEnd::whole, {{0, 0x456}}}}, .degradations = {{"worded", {"no lines"}}}};
  finish.symbols[{0, 0x123}] = {{"inlined", "a.hpp", 3}, {"start", "a.cpp", 7}};
  return file + encode_finish(finish);
}

struct Specimen {
  Specimen(std::string file_name, std::string file, size_t sample_count)
      : name(std::move(file_name)), bytes(std::move(file)), samples(sample_count) {
    while (bounds.back() < bytes.size()) {
      bounds.push_back(bounds.back() + kChunkHeaderSize + ByteReader(bytes.substr(bounds.back())).fixed<uint32_t>());
    }
  }

  size_t chunks() const { return bounds.size() - 1; }
  size_t chunks_before(size_t at) const {
    return std::upper_bound(bounds.begin() + 1, bounds.end(), at) - bounds.begin() - 1;
  }
  std::string payload(size_t chunk) const {
    return bytes.substr(bounds[chunk] + kChunkHeaderSize, bounds[chunk + 1] - bounds[chunk] - kChunkHeaderSize);
  }
  // With the size and the checksum made right.
  std::string with_payload(size_t chunk, const std::string& other) const {
    return bytes.substr(0, bounds[chunk]) + frame_chunk(other) + bytes.substr(bounds[chunk + 1]);
  }

  std::string name;
  std::string bytes;
  size_t samples;
  std::vector<size_t> bounds{kFileHeaderSize};  // where each chunk starts, and then the file's size
};

std::vector<Specimen> specimens() {
  const auto fixture = [](const std::string& name, size_t samples) {
    return Specimen(name, test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/" + name), samples);
  };
  return {fixture("example.hsr", 3),
          fixture("example-crash.hsr", 2),
          fixture("version2.hsr", 12),
          fixture("version2-packed.hsr", 5),
          {"every kind", with_every_kind_of_record(), 6}};
}

// All that it holds. An index that leads nowhere throws.
std::string contents(RecordingFile file) {
  Recording& all = file.recording;
  std::string text = words(all.run.start_unix_ns, all.run.pid, all.run.interval_ns(), all.run.duration_ns,
                           all.run.process_cpu_ns, all.run.ended);
  for (const CopiedStack& copied : all.copied_stacks) {
    text += words(all.samples.at(copied.sample).time_ns, copied.bytes);
    for (const uint32_t module : copied.modules) text += all.modules.at(module).path;
  }
  if (file.finish) apply_finish(*file.finish, all);
  if (all.crash) text += words(all.samples.at(all.crash->sample).time_ns, all.crash->pc);
  text += all.run.jvm + all.run.command + all.run.events.name_of(all.run.main_event);
  for (const Span& span : all.spans)
    text += word_or_dash(all, span.name) + all.threads.at(span.thread).name + labels_of(all, span.labels, Event::cpu);
  for (const auto& [address, frames] : all.symbols)
    text += all.modules.at(address.first).path + frames.at(0).function.str();
  for (const Site& site : all.sites) text += describe(all, site);
  for (const std::string& sample : samples_of(all)) text += sample;
  for (const Degradation& degradation : all.degradations) text += describe(degradation);
  return text + lives_of(all) + pauses_of(all);
}

// Each of these gives what is wrong, or nothing.

// The tables that any recording needs, and then in step with the size: a byte holds up to eight integers.
std::string fault_in_appetite(const std::string& bytes) {
  const uint64_t asked = test::WatchedHeap::bytes_requested();
  return asked <= (64 << 10) + 256 * bytes.size() ? "" : words("it asked for", asked, "bytes");
}

std::string fault_in(const Error& error) {
  return error.message.find("; ") != std::string::npos ? "" : "no cause and remedy in: " + error.message;
}

Result<RecordingFile> read_watched(const std::string& bytes) {
  const test::WatchedHeap heap;
  return read_recording(bytes);
}

// `bytes` are sound up to `whole_size`, where they hold `expected`.
std::string fault_in_reading_up_to(const std::string& bytes, size_t whole_size, const std::string& expected) {
  Result<RecordingFile> file = read_watched(bytes);
  if (std::string fault = fault_in_appetite(bytes); !fault.empty()) return fault;
  if (whole_size == kFileHeaderSize) return file ? "it was read with no whole chunk" : fault_in(file.error());
  if (!file) return file.error().message;
  if (file->whole_size != whole_size) return words("it was read up to", file->whole_size);
  if (bytes.size() != whole_size) {
    std::vector<Degradation>& told = file->recording.degradations;
    if (told.empty() || sentence_of(told.back()).find(words("at byte", whole_size, "of")) == std::string::npos) {
      return "the loss is not reported";
    }
    told.pop_back();
  }
  const std::string found = contents(std::move(*file));
  return found == expected ? "" : "it reads as " + found;
}

// Nothing can tell such bytes from a recording of something else.
std::string fault_in_reading_resealed(const std::string& bytes, size_t& accepted) {
  Result<RecordingFile> file = read_watched(bytes);
  if (std::string fault = fault_in_appetite(bytes); !fault.empty()) return fault;
  if (!file) return fault_in(file.error());
  ++accepted;
  try {
    contents(std::move(*file));
  } catch (const std::out_of_range& error) {
    return words("a bad index or value:", error.what());
  }
  return "";
}

std::array<char, 3> others_than(char byte, size_t at) {
  return {static_cast<char>(byte ^ 1 << at % 8), byte != '\0' ? '\0' : '\x80', byte != '\xff' ? '\xff' : '\x7f'};
}

BOOST_AUTO_TEST_SUITE(damage)

BOOST_AUTO_TEST_CASE(whole_chunks_hold_the_first_samples) {
  for (const Specimen& specimen : specimens()) {
    const Recording whole = read_recording(specimen.bytes)->recording;
    BOOST_REQUIRE_EQUAL(whole.samples.size(), specimen.samples);
    for (size_t chunks = 1; chunks < specimen.chunks(); ++chunks) {
      Recording part = read_recording(specimen.bytes.substr(0, specimen.bounds[chunks]))->recording;
      part.threads = whole.threads;  // a later chunk may correct a name
      const std::vector<std::string> first = samples_of(part);
      std::vector<std::string> expected = samples_of(whole);
      expected.resize(first.size());
      BOOST_CHECK_MESSAGE(first == expected, specimen.name << ", " << chunks << " chunks");
    }
  }
}

// Nothing else shows a cut between two chunks.
BOOST_AUTO_TEST_CASE(only_the_last_chunk_says_that_the_run_has_ended) {
  const Specimen specimen = specimens().back();
  std::string seen;
  for (size_t chunks = 1; chunks <= specimen.chunks(); ++chunks) {
    const RecordingFile file = *read_recording(specimen.bytes.substr(0, specimen.bounds[chunks]));
    seen += words(file.recording.samples.size()) + (file.recording.run.ended ? " ended" : "") +
            (file.finish ? " finished" : ", ");
  }
  BOOST_CHECK_EQUAL(seen, "0, 2, 5, 6 ended, 6 ended finished");
}

BOOST_AUTO_TEST_CASE(a_cut_or_a_damaged_byte_keeps_the_chunks_before_it) {
  for (const Specimen& specimen : specimens()) {
    std::vector<std::string> expected{""};
    while (expected.size() < specimen.chunks()) {
      expected.push_back(contents(*read_recording(specimen.bytes.substr(0, specimen.bounds[expected.size()]))));
    }
    for (size_t at = 0; at < specimen.bytes.size(); ++at) {
      std::vector<std::string> variants{specimen.bytes.substr(0, at)};
      for (const char other : others_than(specimen.bytes[at], at)) variants.emplace_back(specimen.bytes)[at] = other;
      const size_t chunks = specimen.chunks_before(at);
      for (size_t i = 0; i < variants.size(); ++i) {
        const std::string fault = fault_in_reading_up_to(variants[i], specimen.bounds[chunks], expected[chunks]);
        BOOST_REQUIRE_MESSAGE(fault.empty(), specimen.name << ", byte " << at << ", variant " << i << ": " << fault);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_cut_or_a_damaged_byte_under_a_good_checksum_gives_an_error_or_valid_indexes) {
  for (const Specimen& specimen : specimens()) {
    size_t tried = 0;
    size_t accepted = 0;
    for (size_t chunk = 0; chunk < specimen.chunks(); ++chunk) {
      const std::string payload = specimen.payload(chunk);
      for (size_t at = 0; at < payload.size(); ++at) {
        // The second makes a number as large as one can be.
        std::vector<std::string> variants{payload.substr(0, at), std::string(payload).insert(at, 4 + at % 6, '\xff')};
        for (const char other : others_than(payload[at], at)) variants.emplace_back(payload)[at] = other;
        for (size_t i = 0; i < variants.size(); ++i, ++tried) {
          const std::string fault = fault_in_reading_resealed(specimen.with_payload(chunk, variants[i]), accepted);
          BOOST_REQUIRE_MESSAGE(fault.empty(), specimen.name << ", chunk " << chunk << ", byte " << at << ", variant "
                                                             << i << ": " << fault);
        }
      }
    }
    BOOST_CHECK_MESSAGE(accepted > tried / 20 && accepted < tried, specimen.name << ": " << accepted << " accepted");
  }
}

BOOST_AUTO_TEST_CASE(so_do_several_mutations_at_once) {
  constexpr size_t kRounds = 6000;
  const std::vector<Specimen> all = specimens();
  std::mt19937 random(7);
  size_t accepted = 0;
  for (size_t round = 0; round < kRounds; ++round) {
    const Specimen& specimen = all[round % all.size()];
    const size_t chunk = random() % specimen.chunks();
    std::string payload = specimen.payload(chunk);
    for (size_t left = 1 + round % 3; left > 0; --left) {
      const size_t at = random() % payload.size();
      if (round % 5 == 0) payload.insert(at, 1 + random() % 9, '\xff');
      if (round % 5 == 1) payload.erase(at, 1);
      if (round % 5 > 1) payload[at] = static_cast<char>(random() >> random() % 32);
    }
    const std::string fault = fault_in_reading_resealed(specimen.with_payload(chunk, payload), accepted);
    BOOST_REQUIRE_MESSAGE(fault.empty(), "round " << round << ": " << fault);
  }
  BOOST_CHECK_MESSAGE(accepted > kRounds / 20 && accepted < kRounds, accepted << " accepted");
}

BOOST_AUTO_TEST_CASE(a_reader_without_memory_throws_and_leaks_nothing) {
  const std::string bytes = with_every_kind_of_record();
  const int64_t before = test::WatchedHeap::live_blocks();
  uint64_t failing = 0;
  for (bool has_thrown = true; has_thrown; ++failing) {
    try {
      const test::WatchedHeap heap({failing});
      Result<RecordingFile> file = read_recording(bytes);
      apply_finish(std::move(file->finish.value()), file->recording);
      has_thrown = false;
    } catch (const std::bad_alloc&) {
      has_thrown = true;
    }
  }
  const int64_t leaked = test::WatchedHeap::live_blocks() - before;
  BOOST_CHECK_EQUAL(leaked, 0);
  BOOST_CHECK_MESSAGE(failing > 20 && !test::WatchedHeap::has_refused(),
                      "allocation " << failing - 1 << " was ignored");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::recording
