// The file format.
#include <boost/test/unit_test.hpp>
#include <random>

#include "recording/reader.hpp"
#include "recording/writer.hpp"
#include "tests/recording/describe.hpp"
#include "tests/recording/run_of.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::recording {
namespace {

// Format version 2, from the writer of commit 2be682b. Never write these again: they stand for users' files.
std::string example() {
  return test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/example.hsr");
}

std::string version2() {
  return test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/version2.hsr");
}

BOOST_AUTO_TEST_SUITE(format)

BOOST_AUTO_TEST_CASE(version_2_with_a_crash_opens) {
  const Result<RecordingFile> file =
      read_recording(test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/example-crash.hsr"));
  BOOST_REQUIRE(file && file->recording.crash && file->recording.samples.size() == 2);
  const Crash& crash = *file->recording.crash;
  BOOST_CHECK(crash.sample == 1 && crash.signal == 11 && crash.code == 1 && crash.stack_starts_at_pc);
  BOOST_CHECK(crash.address == 0x10 && crash.pc == 0x7f0000001143);
  BOOST_CHECK(file->recording.samples[0].event == Event::cpu && file->recording.samples[1].event == Event::crash);
}

BOOST_AUTO_TEST_CASE(a_finished_version_2_file_reads) {
  Result<RecordingFile> file = read_recording(example());
  BOOST_REQUIRE(file && file->finish);
  Recording& all = file->recording;
  BOOST_CHECK_EQUAL(words(all.run.start_unix_ns, all.run.pid, all.run.interval_ns(), all.run.duration_ns,
                          all.run.process_cpu_ns, all.run.ended),
                    "1700000000000000000 4242 10000000 45000000 40000000 1");
  BOOST_CHECK_EQUAL(words(all.run.jvm, all.run.command), "Example VM 17 Shop --fast");
  const Module& module = all.modules.at(0);
  BOOST_CHECK_EQUAL(words(std::hex, module.build_id, module.bias, module.start, module.end),
                    " \x01\xfe 7f0000000000 7f0000001000 7f0000009000");
  const CopiedStack copied = all.copied_stacks.at(0);
  const StackSnapshot& start = copied.start;
  BOOST_CHECK_EQUAL(words(copied.sample, copied.outer_sites, copied.modules.at(0), copied.bytes),
                    "1 3 0 sixteen bytes...");
  BOOST_CHECK_EQUAL(words(std::hex, start.known_registers, start.registers[7], start.registers[16],
                          start.pc_is_return_address, start.copied_from, start.java_code_start, start.java_code_end),
                    " 10080 7ffc0000 7f0000002000 1 7ffc0000 40000000 50000000");

  apply_finish(*file->finish, all);
  const std::string compiled = "tier 4 osr 1 shop/Cart price (I)J Cart.java 4 31 shop/Cart total ()J Cart.java 17 12";
  const std::string root = " | call_stub | /opt/example/libshop.so 4660";
  const std::vector<std::string> expected{
      "10000000 4243 main 1 0 | " + compiled + root,
      "30000000 4243 main 2 0 | /opt/example/libshop.so 8191 | tier 0 osr 0 shop/Cart total ()J Cart.java -1 0" + root,
      "29000000 4250 worker 1 1 | " + compiled};
  BOOST_TEST(samples_of(all) == expected, boost::test_tools::per_element());
  std::string rest;
  for (const auto& [address, frames] : all.symbols) {
    for (const SourceFrame& frame : frames) rest += words(address.second, frame.function, frame.file, frame.line, "");
  }
  for (const Degradation& degradation : all.degradations)
    rest += words(sentence_of(degradation), degradation.count, "");
  BOOST_CHECK_EQUAL(rest,
                    "4660 start shop.cpp 7 8191 add sum.hpp 3 8191 sum shop.cpp 40 samples were dropped 3 a debug file "
                    "is missing 0 ");
}

BOOST_AUTO_TEST_CASE(a_version_2_file_still_reads) {
  const Result<RecordingFile> file = read_recording(version2());
  BOOST_REQUIRE(file && version2()[8] == 2);
  const std::string inlined = " | tier 4 osr 0 shop/Cart price (I)J Cart.java 4 31 shop/Cart total ()J Cart.java 17 12";
  const std::string entry = " | tier 4 osr 0 shop/Cart total ()J Cart.java 0 10";
  const std::string loop = " | tier 3 osr 0 shop/Cart total ()J Cart.java 20 13";
  const std::string loader = " | tier 0 osr 0 shop/Admin load ()V Admin.java 8 70";
  const std::vector<std::string> expected{
      "5000000 4243 main 1 0" + loop + " deopt 3 90 osr " + loop,
      "10000000 4243 main 1 0" + inlined + " | call_stub deopt 0 93 unstable_if reinterpret" + inlined,
      "20000000 4250 C2 CompilerThread0 2 0 | call_stub compiling" + entry,
      "31000000 4243 main 1 0" + inlined + " | call_stub deopt 1 97 invalidated " + inlined,
      "30000000 4243 main 1 0" + loader + " | call_stub deopt 2 97 class_loading shop/Gift" + entry,
      "40000000 0  1 0 deopt 2 99 unknown " + entry,
      "41000000 4260 worker 3 0 | call_stub wall 150000000 sleeping over 150000000",
      "42000000 4260 worker 1 0 | call_stub alloc 524288 [B",
      "43000000 4260 worker 1 0 | call_stub lock 12000 java/lang/Object vthread 31 request over 12000",
      "44000000 4260 worker 1 0 | call_stub nativemem 64 malloc",
      "45000000 4260 worker 1 0 | call_stub nativemem 96 calloc",
      "46000000 4260 worker 1 0 | call_stub perf 1000 - vthread 32 -"};
  BOOST_TEST(samples_of(file->recording) == expected, boost::test_tools::per_element());
  BOOST_TEST(lives_of(file->recording) == "-------L-fL-");
  BOOST_TEST(pauses_of(file->recording) == "12000000 3500000 33000000 41250 ");
}

// Put together from recording/FORMAT.md, not by our writer.
BOOST_AUTO_TEST_CASE(a_packed_file_reads) {
  const Result<RecordingFile> file =
      read_recording(test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/version2-packed.hsr"));
  BOOST_REQUIRE(file && file->finish);
  const std::vector<std::string> expected{
      "1000000 4243 main 1 0 | (Lshop/Cart;)V | ========", "2000000 4243 main 1 0 | libshop.so 16 | ========",
      "3000000 4243 main 1 0 | libshop.so 16 | ========", "4000000 4243 main 1 0 | (Lshop/Cart;)V | ========",
      "5000000 4243 main 1 0 | shop/Cart | ========"};
  BOOST_TEST(samples_of(file->recording) == expected, boost::test_tools::per_element());
  const SourceFrame& frame = file->finish->symbols.at({0, 16}).at(0);
  BOOST_TEST(words(frame.function, frame.file, frame.line) == "Cart::total src/Cart.cpp 7");
}

BOOST_AUTO_TEST_CASE(an_older_file_takes_a_new_finish) {
  const std::string name = "shop::Cart<shop::Cart<int>>::total";
  const Result<RecordingFile> file =
      read_recording(example() + encode_finish({.unwound = {{}}, .symbols = {{{0, 1}, {{name, "a.cpp", 1}}}}}, 2));
  BOOST_REQUIRE(file && file->finish);
  BOOST_TEST(file->finish->symbols.at({0, 1}).at(0).function == name);
}

// Enough text for the packer's window to move and its positions to wrap, and texts longer than both.
BOOST_AUTO_TEST_CASE(packed_texts_read_back_and_shrink) {
  std::mt19937 random(7);
  std::vector<std::string> texts{"", std::string(70'000, 'x')};
  for (int i = 0; i < 4000; ++i) {
    const size_t package = random() % 40;
    texts.push_back(words("org/example/shop/package", package, "/Class", random(), std::string(package, '\0')));
  }
  IntWriter out;
  TextPacker packer;
  size_t plain_size = 0;
  for (const std::string& text : texts) {
    packer.put(out, text);
    plain_size += text.size();
  }
  const std::string bytes = out.take();
  BOOST_TEST(bytes.size() < plain_size / 2);

  IntReader in(bytes);
  TextList list;
  TextBudget budget(0);
  for (const std::string& text : texts) {
    list.read_next(in);
    BOOST_REQUIRE_MESSAGE(list.text(in, list.count(), budget) == text && in.ok(), "text " << list.count());
  }
}

BOOST_AUTO_TEST_CASE(a_copy_from_nowhere_or_too_long_is_refused) {
  const auto is_read = [](uint64_t length, uint64_t distance) {
    IntWriter out;
    out.put_bytes("abc");
    for (const uint64_t value : {length, distance, uint64_t{0}, uint64_t{0}}) out.put(value);
    const std::string bytes = out.take();
    IntReader in(bytes);
    TextList().read_next(in);
    return in.ok();
  };
  BOOST_CHECK(is_read(128, 3) && !is_read(129, 3) && !is_read(1, 4) && !is_read(1, 0));
}

BOOST_AUTO_TEST_CASE(a_frame_that_was_called_from_there_before_takes_a_bit) {
  Writer writer{test::run_of(0, 1, 1)};
  writer.thread(1, 1, "main");
  std::vector<uint64_t> stack;
  for (uint64_t i = 1; i <= 400; ++i) writer.stub_site(stack.emplace_back(i * i % 10'007), "stub");
  writer.sample({0, 1, 1, WalkEnd::whole}, stack);
  writer.sample({0, 1, 1, WalkEnd::whole}, {});
  const size_t before = writer.pending_size();
  writer.sample({0, 1, 1, WalkEnd::whole}, stack);
  BOOST_TEST(writer.pending_size() - before < stack.size() / 8 + 10);
}

BOOST_AUTO_TEST_CASE(stacks_read_back_across_batches_whatever_the_ids_of_their_sites) {
  const std::vector<uint64_t> ids{1, 2, 3, 900, 5000, uint64_t{1} << 40};
  Writer writer({});
  writer.module(1, {});
  for (const uint64_t id : ids) writer.native_site(id, 1, id);
  for (uint64_t thread = 1; thread <= 3; ++thread) writer.thread(thread, thread, "");
  std::mt19937_64 random(1);
  std::vector<std::vector<uint64_t>> stacks(12'000);
  for (std::vector<uint64_t>& from_leaf : stacks) {
    from_leaf.resize(random() % 100);
    for (uint64_t& site : from_leaf) site = ids[random() % ids.size()];
    writer.sample({0, 1 + random() % 3, 1, WalkEnd::whole}, from_leaf);
  }
  const Result<RecordingFile> file = read_recording(writer.take_chunk());
  BOOST_REQUIRE(file && file->recording.samples.size() == stacks.size());
  const Recording& all = file->recording;
  std::vector<std::vector<uint64_t>> found;
  for (const Sample& sample : all.samples) {
    std::vector<uint64_t>& addresses = found.emplace_back();
    for (uint32_t node = sample.stack; node != StackTree::kRoot; node = all.stacks.parent(node)) {
      addresses.push_back(all.sites[all.stacks.key(node)].address);
    }
  }
  BOOST_CHECK(found == stacks);
}

BOOST_AUTO_TEST_CASE(a_pause_across_a_seam_is_whole_in_the_file_in_which_it_ends) {
  Writer writer{test::run_of(0, 1, 1)};
  writer.keep_definitions();
  writer.gc_pause({700, 50});
  const Result<RecordingFile> first = read_recording(writer.take_chunk());
  writer.next_file(0, 1000);
  writer.gc_pause({900, 150});
  writer.gc_pause({1300, 20});
  const Result<RecordingFile> second = read_recording(writer.take_chunk());
  BOOST_REQUIRE(first && second);
  BOOST_TEST(pauses_of(first->recording) == "700 50 ");
  BOOST_TEST(pauses_of(second->recording) == "0 150 300 20 ");
}

BOOST_AUTO_TEST_CASE(the_parts_of_a_pause_are_joined) {
  Writer writer{test::run_of(0, 1, 1)};
  writer.gc_pause({100, 50, 50, false});
  writer.gc_pause({150, 30, 10, true});
  writer.gc_pause({181, 5, 1, false});
  BOOST_TEST(pauses_of(read_recording(writer.take_chunk())->recording) == "100 80 reaching 60 1 181 5 reaching 1 0 ");
}

BOOST_AUTO_TEST_CASE(a_copied_stack_reads_back_and_its_zeros_take_a_bit_a_word) {
  constexpr uint64_t kFrom = 0x7f00'1234'5000;
  std::mt19937_64 random(3);
  for (const size_t words_apart : {1, 64}) {
    std::vector<uint64_t> stack(4096);
    for (size_t i = 0; i < stack.size(); i += words_apart) {
      const std::array<uint64_t, 3> kinds{kFrom + random() % 40'000, 0x7f55'0000'0000 + random() % 9'000'000, random()};
      stack[i] = kinds[random() % (words_apart == 1 ? 3 : 2)];
    }
    const std::string bytes = std::string(reinterpret_cast<const char*>(stack.data()), stack.size() * 8) + "end";
    StackSnapshot start{.known_registers = 1 << 7 | 1 << 16, .copied_from = kFrom};
    start.registers[3] = 33;
    start.registers[7] = kFrom;
    start.registers[16] = 16;
    Writer writer{test::run_of(0, 1, 1)};
    writer.thread(1, 1, "main");
    writer.sample({0, 1, 1, WalkEnd::whole}, {});
    writer.copied_stack(0, start, {}, bytes);
    const std::string file = writer.take_chunk();
    const CopiedStack copied = read_recording(file)->recording.copied_stacks.at(0);
    start.registers[3] = 0;
    BOOST_CHECK(copied.bytes == bytes && copied.start.registers == start.registers);
    if (words_apart != 1) BOOST_TEST(file.size() < 1000U);
  }
}

BOOST_AUTO_TEST_CASE(a_thread_that_goes_on_standing_still_takes_a_bit) {
  Writer writer{test::run_of(0, 1, 1)};
  std::vector<uint64_t> threads;
  for (uint32_t id = 1; id <= 800; ++id) {
    writer.thread(threads.emplace_back(id), id, "idle");
    writer.sample({9000, id, 2, WalkEnd::whole, 6000}, {});
    writer.measured(Event::wall, 6000, "parked", 0);
    writer.sample({9000, id, 1, WalkEnd::whole}, {});
  }
  const size_t before = writer.pending_size();
  writer.lengthened(5, threads);
  BOOST_TEST(writer.pending_size() - before < 110U);
  const std::vector<std::string> samples = samples_of(read_recording(writer.take_chunk())->recording);
  BOOST_TEST(samples.at(1598) == "24000 800 idle 7 0 wall 21000 parked over 21000");
  BOOST_TEST(samples.at(1599) == "9000 800 idle 1 0");
}

BOOST_AUTO_TEST_CASE(a_small_file_that_would_fill_the_memory_is_refused) {
  Writer names{test::run_of(0, 1, 1)};
  const std::string name(1 << 20, 'x');
  for (int i = 0; i < 300; ++i) names.stub_site(i + 1, name);
  const Result<RecordingFile> named = read_recording(names.take_chunk());
  BOOST_CHECK(!named && named.error().message.starts_with("has names that would take far more memory"));

  Writer stacks{test::run_of(0, 1, 1)};
  stacks.thread(1, 1, "main");
  stacks.method(1, "A", "a", "()V", "");
  stacks.java_site(1, Tier::c2, false, std::vector<Writer::Frame>(1000, {1, 0, 0}));
  stacks.sample({0, 1, 1, WalkEnd::whole}, std::vector<uint64_t>(100'000, 1));
  const Result<RecordingFile> stacked = read_recording(stacks.take_chunk());
  BOOST_CHECK(!stacked && stacked.error().message.starts_with("has stacks that would take far more memory"));
}

BOOST_AUTO_TEST_CASE(the_header_names_the_processor) {
  RunInfo run = test::run_of(0, 1, 1);
  run.processor = "aarch64";
  Writer writer(run);
  writer.thread(1, 1, "main");
  writer.sample({0, 1, 1, WalkEnd::whole}, {});
  writer.copied_stack(0, {.known_registers = 1}, {}, "");
  const Result<RecordingFile> file = read_recording(writer.take_chunk());
  BOOST_REQUIRE(file && file->recording.format_version == 3);
  BOOST_TEST(file->recording.run.processor == "aarch64");
  BOOST_TEST(file->recording.copied_stacks.at(0).start.known_registers == 0U);
  BOOST_TEST(read_recording(version2())->recording.run.processor == "x86_64");
}

BOOST_AUTO_TEST_CASE(spans_and_coded_degradations_read_back) {
  Writer writer{test::run_of(0, 1, 1)};
  writer.thread(1, 7, "main");
  writer.span({1, "checkout", 1, 5000, 4000, writer.label_set(std::array{Writer::LabelText{"tenant", "acme"}})});
  writer.span({2, "login", 1, 2000, 1});
  writer.degradation({"no-symbol", {"'libz.so'"}, 2});
  writer.degradation({"lock-dropped", {}, 5});
  const Recording file = read_recording(writer.take_chunk())->recording;
  std::string spans;
  for (const Span& span : file.spans) {
    spans += words(file.labels.text(span.name), file.threads.at(span.thread).tid, span.begin_ns, span.end_ns()) +
             labels_of(file, span.labels, Event::cpu) + ";";
  }
  BOOST_TEST(spans == "checkout 7 5000 9000 tenant = acme 0;login 7 2000 2001;");
  BOOST_TEST(describe(file.degradations.at(0)) ==
             "an address in 'libz.so' has no symbol and shows as an offset (2 times)");
  BOOST_CHECK(!file.degradations.at(0).event && file.degradations.at(1).event == Event::lock);
}

BOOST_AUTO_TEST_CASE(each_degradation_has_a_code_of_its_own) {
  for (const DegradationKind& kind : kDegradationKinds) BOOST_TEST(&DegradationCode::named(kind.code)->kind() == &kind);
}

// Writes at random, and notes what each sample should read as.
class RandomRun {
 public:
  explicit RandomRun(uint64_t seed) : random_(seed) {
    writer_.module(9, {"lib"});
    for (int i = 0; i < 300; ++i) {
      if (sites_.empty() || random_() % 3 == 0) define_site();
      sample();
      if (random_() % 4 == 0) writer_.freed(ended(key()));
      if (random_() % 4 == 0) survive(key());
      if (random_() % 8 == 0) pause();
      if (random_() % 20 == 0) file += writer_.take_chunk();
    }
    file += writer_.take_chunk();
  }

  std::string file;
  std::vector<std::string> unfinished, finished;
  std::string lives, pauses;
  Finish finish;

 private:
  uint64_t number() { return random_() % 4 == 0 ? 0 : random_() >> random_() % 64; }
  std::string text() {
    std::string bytes(random_() % 3, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random_() % 8 * 36);
    return bytes;
  }

  void pause() {
    GcPause pause{pause_ns_ += (number() >> 11) * 2, number() >> 1 | 1};  // even and odd, so that none meet
    pause.reaching_ns = number() % (pause.duration_ns + 1);
    pause.collects = random_() % 2 == 0;
    writer_.gc_pause(pause);
    pauses += words(pause.start_ns, pause.duration_ns, "");
    if (pause.reaching_ns != 0 || !pause.collects) pauses += words("reaching", pause.reaching_ns, pause.collects, "");
  }

  void define_site() {
    const uint64_t id = random_() % 2 == 0 ? sites_.size() + 1 : random_();
    std::string expected = text();
    if (const uint64_t kind = random_() % 3; kind == 0) {
      writer_.stub_site(id, expected);
    } else if (kind == 1) {
      const uint64_t address = number();
      writer_.native_site(id, 9, address);
      expected = words("lib", address);
    } else {
      const auto tier = static_cast<Tier>(random_() % 6);
      const bool osr = random_() % 2 == 0;
      expected = words("tier", static_cast<int>(tier), "osr", osr);
      std::vector<Writer::Frame> frames(1 + random_() % 3);
      for (Writer::Frame& frame : frames) {
        const std::array names{text(), text(), text(), text()};
        frame = {random_(), static_cast<int32_t>(number() % 70000) - 1, static_cast<uint32_t>(number())};
        writer_.method(frame.method, names[0], names[1], names[2], names[3]);
        expected = words(expected, names[0], names[1], names[2], names[3], frame.bci, frame.line);
      }
      writer_.java_site(id, tier, osr, frames);
    }
    sites_.emplace_back(id, " | " + expected);
  }

  // Few, so that they come again, far apart, and some unexamined.
  uint64_t key() { return (1 + random_() % 12) * 0x9e3779b97f4a7c15; }
  uint64_t ended(uint64_t key) {
    if (const auto live = live_samples_.extract(key)) lives[live.mapped()] = 'f';
    return key;
  }

  void survive(uint64_t key) {
    writer_.survived(key);
    if (live_samples_.contains(key)) lives[live_samples_[key]] = 'L';
  }

  std::string measure_sample() {
    const auto event = static_cast<Event>(static_cast<uint64_t>(Event::wall) + random_() % 5);
    const uint64_t amount = number();
    const uint64_t allocation = random_() % 2 == 0 ? 0 : ended(key());
    const std::array texts{text(), text()};
    writer_.measured(event, amount, texts[0], allocation);
    if (allocation != 0) {
      lives.back() = (allocation & kUnexaminedKey) == 0 ? 'L' : 'u';
      live_samples_[allocation] = lives.size() - 1;
    }
    std::string expected = words("", event_name(event), amount, texts[0].empty() ? "-" : texts[0]);
    const uint64_t id = number();
    if (id == 0) return expected;
    writer_.virtual_thread(id, texts[1]);
    return words(expected, "vthread", id, texts[1].empty() ? "-" : texts[1]);
  }

  std::string add_to_sample() {
    lives += '-';
    if (random_() % 3 == 0) return measure_sample();
    const auto& [site, description] = sites_[random_() % sites_.size()];
    if (!description.starts_with(" | tier")) return "";
    if (random_() % 2 == 0) {
      writer_.compiling(site);
      return " compiling" + description;
    }
    const uint64_t kind = random_() % 4;
    const auto compile_id = static_cast<uint32_t>(number());
    const std::array texts{text(), text()};
    writer_.deopt(static_cast<DeoptKind>(kind), site, compile_id, texts[0], texts[1]);
    return words(" deopt", kind, compile_id, texts[0], texts[1]) + description;
  }

  void sample() {
    // Threads 256 apart share the slot for their last stack.
    const uint64_t thread = 1 + random_() % 3 * 128;
    if (!stacks_.contains(thread)) writer_.thread(thread, thread, names_[thread] = "t");
    if (random_() % 4 == 0) writer_.renamed(thread, names_[thread] = random_() % 3 == 0 ? "t" : text());
    const std::array texts{"key" + text(), text()};
    const std::vector<Writer::LabelText> labels(random_() % 3, {texts[0], texts[1], number()});
    std::vector<size_t>& stack = stacks_[thread];
    stack.erase(stack.begin(), stack.begin() + random_() % (stack.size() + 1));
    for (uint64_t left = random_() % 5; left > 0; --left) stack.insert(stack.begin(), random_() % sites_.size());

    const Writer::SampleInfo info{number(),
                                  thread,
                                  static_cast<uint32_t>(number()) | 1,
                                  static_cast<WalkEnd>(number() % 11),
                                  number(),
                                  writer_.label_set(labels)};
    std::vector<uint64_t> ids;
    std::vector<std::string> frames;
    for (const size_t site : stack) {
      ids.push_back(sites_[site].first);
      frames.push_back(sites_[site].second);
    }
    writer_.sample(info, ids);
    std::string addition = add_to_sample();
    std::string more = info.duration_ns == 0 ? "" : words(" over", info.duration_ns);
    for (const auto& [name, value, id] : labels) more += words("", name, '=', value.empty() ? "-" : value, id);
    addition.insert(addition.starts_with(" deopt") ? 0 : addition.size(), more);
    const auto line = [&](WalkEnd end) {
      std::string all = words(info.time_ns / 1000 * 1000, thread, names_[thread], info.count, static_cast<int>(end));
      for (const std::string& frame : frames) all += frame;
      return all + addition;
    };
    unfinished.push_back(line(info.end));
    if (random_() % 8 != 0) return finished.push_back(unfinished.back());

    const size_t outer = random_() % (stack.size() + 1);
    writer_.copied_stack(outer, {}, {}, text());
    UnwoundFrames& unwound = finish.unwound.emplace_back(UnwoundFrames{static_cast<WalkEnd>(random_() % 2)});
    for (uint64_t left = random_() % 4; left > 0; --left) {
      const NativeAddress address = unwound.innermost_first.emplace_back(0, number());
      frames.insert(frames.end() - outer, words(" | lib", address.second));
      finish.symbols[address].push_back({text(), text(), static_cast<uint32_t>(number()), number()});
    }
    finished.push_back(line(info.end == WalkEnd::whole ? unwound.end : info.end));
  }

  std::mt19937_64 random_;
  Writer writer_{test::run_of(-5, 1, 1)};
  uint64_t pause_ns_ = 0;
  std::vector<std::pair<uint64_t, std::string>> sites_;
  std::map<uint64_t, std::vector<size_t>> stacks_;
  std::map<uint64_t, std::string> names_;
  std::map<uint64_t, size_t> live_samples_;
};

BOOST_AUTO_TEST_CASE(what_is_written_reads_back) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const RandomRun run(seed);
    const std::string finish = encode_finish(run.finish);
    // Of several finishes, the last counts.
    const Finish earlier{.unwound = std::vector<UnwoundFrames>(run.finish.unwound.size())};
    Result<RecordingFile> file = read_recording(run.file + encode_finish(earlier) + finish);
    BOOST_REQUIRE_MESSAGE(file && file->finish, "seed " << seed);
    BOOST_CHECK_MESSAGE(samples_of(file->recording) == run.unfinished, "seed " << seed);
    BOOST_CHECK_MESSAGE(lives_of(file->recording) == run.lives, "seed " << seed);
    BOOST_CHECK_MESSAGE(pauses_of(file->recording) == run.pauses, "seed " << seed);
    BOOST_CHECK_MESSAGE(encode_finish(*file->finish) == finish, "seed " << seed);
    apply_finish(*file->finish, file->recording);
    BOOST_CHECK_MESSAGE(samples_of(file->recording) == run.finished, "seed " << seed);
    BOOST_CHECK(file->recording.degradations.empty() && file->recording.run.start_unix_ns == -5);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::recording
