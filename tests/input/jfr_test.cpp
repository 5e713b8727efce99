// What no JDK of the tests writes: async-profiler's events, and damage. jtreg/formats/ has real files.
#include <boost/test/unit_test.hpp>
#include <random>

#include "profile/import/jfr_import.hpp"
#include "recording/encode.hpp"
#include "recording/event_totals.hpp"
#include "recording/reader.hpp"
#include "tests/output/render.hpp"

namespace hotseam::input {
namespace {

// Writes what JfrExport would. Times are in milliseconds.
class Export {
 public:
  uint64_t text(const std::string& value) {
    record({0, value.size()});
    bytes_ += value;
    return ++texts_;
  }

  // Each frame is a class, a name, a descriptor and a type, from the innermost.
  void stack(const std::vector<std::array<std::string, 4>>& frames) {
    std::vector<uint64_t> values{2, 0, frames.size()};
    for (const auto& [holder, name, descriptor, type] : frames) {
      record({1, text(holder), text(name), text(descriptor)});
      values.insert(values.end(), {++methods_, text(type), 7, 1});
    }
    record(values);
  }

  void event(std::string_view type, uint64_t end, uint64_t duration, const std::vector<uint64_t>& fields) {
    const auto row = static_cast<uint64_t>(std::ranges::find(kJfrTypes, type, &JfrType::name) - kJfrTypes.begin());
    std::vector<uint64_t> values{4, row, time(end), duration * kMillisecond, 1, 1};
    values.insert(values.end(), fields.begin(), fields.end());
    record(values);
  }

  void record(const std::vector<uint64_t>& values) {
    for (uint64_t value : values) {
      for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
      bytes_ += static_cast<char>(value);
    }
  }

  static uint64_t time(uint64_t millis) { return (1'700'000'000'000 + millis) * kMillisecond; }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  uint64_t texts_ = 0;
  uint64_t methods_ = 0;
};

std::string async_profilers_export() {
  Export out;
  out.stack({{"libjvm.so", "G1::scan", "()L;", "C++"},
             {"a/Map", "get", "()V", "Inlined"},
             {"a/Shop$1", "run", "()V", "C1 compiled"},
             {"libc.so.6", "start_thread", "()L;", "Native"}});
  out.record({3, 42, out.text("worker"), 0});
  for (const auto& [name, value] : std::map<std::string, std::string>{
           {"engine", "perf_events"}, {"event", "cpu"}, {"interval", "0"}, {"wall", "20000000"}, {"live", "true"}}) {
    out.event("jdk.ActiveSetting", 0, 0, {0, out.text(name), out.text(value)});
  }
  for (const uint64_t end : {30, 10, 90}) out.event("jdk.ExecutionSample", end, 0, {out.text("STATE_DEFAULT")});
  out.event("profiler.WallClockSample", 20, 0, {out.text("STATE_SLEEPING"), 3, 40 * kMillisecond});
  const uint64_t bytes = out.text("[B");
  for (const uint64_t end : {11, 12}) out.event("jdk.ObjectAllocationInNewTLAB", end, 0, {bytes, end * 100});
  out.event("profiler.LiveObject", 99, 0, {bytes, Export::time(11) + 5});
  out.event("profiler.Malloc", 1, 0, {0x1000, 8});
  out.event("profiler.Free", 2, 0, {0x1000});
  out.event("profiler.Malloc", 3, 0, {0x1000, 16});
  out.event("jdk.ThreadPark", 50, 5, {out.text("java/util/concurrent/locks/ReentrantLock$NonfairSync")});
  out.event("jdk.ThreadPark", 60, 9,
            {out.text("java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject")});
  out.event("jdk.Deoptimization", 61, 0, {2, 7, 1, out.text("null_check"), out.text("none")});
  out.event("jdk.GCPhasePause", 70, 2, {});
  out.event("profiler.Span", 40, 35, {out.text("outer")});
  out.event("jdk.MethodTrace", 15, 7, {2});
  out.record({6, Export::time(100), 0});
  return out.bytes();
}

BOOST_AUTO_TEST_SUITE(jfr)

BOOST_AUTO_TEST_CASE(each_event_of_async_profiler_reaches_its_view) {
  const Result<recording::Recording> imported =
      import_jfr(parse_jfr_events(async_profilers_export()).value_or(JfrEvents{}), "a");
  BOOST_REQUIRE(imported);
  const auto shown = [&](ViewOptions view) {
    view.total = true;
    return test::render(*imported, view, Format::collapsed);
  };
  const std::string stack = "start_thread;a/Shop$1.run;a/Map.get;G1::scan";
  BOOST_TEST(
      shown({.threads = true, .lines = true, .annotate = true}) ==
      "[worker tid=42];start_thread;a/Shop$1.run (Shop.java:7)_[1];a/Map.get (Map.java:7)_[i];G1::scan 30000000\n");
  BOOST_TEST(shown({.event = Event::wall}) == stack + ";[not running] 60000000\n");
  BOOST_TEST(shown({.event = Event::alloc}) == stack + ";byte[] 2300\n");
  BOOST_TEST(shown({.event = Event::alloc, .live = true}) == stack + ";byte[] 1100\n");
  BOOST_TEST(shown({.event = Event::nativemem, .live = true}) == stack + " 16\n");
  BOOST_TEST(shown({.event = Event::lock}) ==
             stack + ";java/util/concurrent/locks/ReentrantLock$NonfairSync 5000000\n");
  std::string spans;
  for (const recording::Sample& sample : imported->samples) {
    if (sample.event != Event::cpu) continue;
    recording::any_enclosing(imported->spans, sample.span, [&](uint32_t span, bool) {
      spans += imported->labels.text(imported->spans[span].name) + " ";
      return false;
    });
    spans += "| ";
  }
  BOOST_TEST(spans == "a.Map.get outer | outer | | ");
  BOOST_TEST(imported->run.duration_ns == 100 * kMillisecond);
}

BOOST_AUTO_TEST_CASE(a_damaged_export_is_refused_or_gives_a_sound_recording) {
  std::mt19937 random(17);
  const std::string sound = async_profilers_export();
  int imports = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string bytes = sound;
    bytes[random() % bytes.size()] = static_cast<char>(random() % 2 == 0 ? random() : random() % 8);
    BOOST_REQUIRE(!parse_jfr_events(sound.substr(0, random() % sound.size())));
    std::optional<JfrEvents> events = parse_jfr_events(bytes);
    if (!events) continue;
    const Result<recording::Recording> imported = import_jfr(std::move(*events), "a");
    if (!imported) continue;
    ++imports;
    const Result<std::string> encoded = recording::encode_recording(*imported);
    const Result<recording::RecordingFile> read = recording::read_recording(*encoded);
    BOOST_REQUIRE_MESSAGE(read && read->recording.samples.size() == imported->samples.size(), "round " << round);
  }
  BOOST_TEST(imports > 500);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::input
