// Whatever is written at random reads back.
#include <boost/test/unit_test.hpp>
#include <random>

#include "recording/reader.hpp"
#include "recording/writer.hpp"
#include "tests/recording/describe.hpp"
#include "tests/recording/run_of.hpp"

namespace hotseam::recording {
namespace {

BOOST_AUTO_TEST_SUITE(round_trip)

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

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::recording
