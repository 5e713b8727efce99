// Writes the pages that the browser tests open into the folder given.
#include <array>
#include <filesystem>
#include <random>
#include <string>

#include "base/file.hpp"
#include "log/log.hpp"
#include "output/source/source_finder.hpp"
#include "recording/narrow.hpp"
#include "tests/output/jit_recording.hpp"
#include "tests/output/render.hpp"
#include "tests/output/server_recording.hpp"
#include "tests/output/spans_recording.hpp"
#include "tests/viewer/mixed_recording.hpp"
#include "tests/viewer/store_recording.hpp"

namespace {

using namespace hotseam;
using recording::Recording;
using test::RecordingBuilder;

const char* const kMarkup = R"(</script><!--<script><img src=x onerror="document.title='run'">&amp \" ${1} @PROFILE@)";

Recording markup_recording() {
  RecordingBuilder b;
  b.recording.threads = {{1, kMarkup}};
  b.recording.run.command = kMarkup;
  b.recording.degradations = {{"worded", {kMarkup}}};
  b.sample({b.stub(kMarkup), b.java(Tier::c2, {{{"Größe", "<b>\xed\xa0\xbd\xed\xb8\x80\n", "()V", "<i>.java"}, 1}})},
           1);
  const uint32_t marked = b.java(Tier::c2, {{{"shop/Store", kMarkup, "()V", "Store.java"}, 21}});
  b.sample({marked}, 1);
  b.deopt(1, {marked}, DeoptKind::trap, marked, 1, kMarkup, kMarkup);
  return b.recording;
}

// Line N of Store.java reads "step N;", but for the first and the 21st.
Status write_sources(const std::string& folder) {
  std::filesystem::create_directories(folder + "/shop");
  std::string store = "package shop;\n";
  for (int line = 2; line <= 200; ++line)
    store += line == 21 ? kMarkup + std::string("\n") : "\tstep " + std::to_string(line) + ";\n";
  if (Status written = replace_file(folder + "/shop/Store.java", store); !written) return written;
  if (Status written = replace_file(folder + "/shop/Tree.java", "package shop;\n"); !written) return written;
  return replace_file(folder + "/zip.cpp", "void Java_Zip_pack() {\n  open();\n  deflate();\n}\n");
}

// More functions than a table shows at once, on more virtual threads than a page keeps apart.
Recording crowd_recording() {
  RecordingBuilder b;
  for (uint32_t i = 1; i <= 1005; ++i) {
    b.sample({b.stub("task" + std::to_string(i % 250))}, i <= 1000 ? 2 : 1);
    b.recording.samples.set_last(&recording::Sample::labels, b.mounted(i));
  }
  return b.recording;
}

// Stacks that share prefixes and recur, of functions with many callees, with counts both small and huge.
Recording random_recording() {
  std::mt19937 random(6);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
  const auto below = [&](size_t limit) { return static_cast<uint32_t>(random() % limit); };
  RecordingBuilder b;
  b.recording.threads = {{1, "a"}, {2, "b"}, {3, "c"}};
  const auto call = [&](const char* verb) {
    return RecordingBuilder::JavaCall{{"C", verb + std::to_string(below(30)), "()V", "C.java"}, 1 + below(3)};
  };
  for (int site = 0; site < 100; ++site) b.java(Tier::c2, {call("run"), call("get"), call("get")});
  for (int site = 0; site < 100; ++site) b.java(Tier::interpreted, {call("run")});
  for (int sample = 0; sample < 1000; ++sample) {
    const uint32_t stack = b.stack({below(200), below(4)}, below(b.recording.stacks.size()));
    b.recording.samples.push_back(
        {.time_ns = random(), .thread = below(3), .count = below(50) == 0 ? UINT32_MAX : 1 + below(2), .stack = stack});
  }
  return b.recording;
}

Recording deep_recording() {
  RecordingBuilder b;
  std::vector<uint32_t> sites(16'383, b.java(Tier::c2, {{{"Deep", "recurse", "()V", "Deep.java"}, 5}}));
  sites.push_back(b.stub("bottom"));
  b.sample(sites, 100'000);
  b.sample({b.stub("rare"), b.stub("needle")}, 1);
  return b.recording;
}

// So many stacks that the page decodes them on a second thread: part N has N samples, each 15,000 frames deep.
Recording large_recording() {
  RecordingBuilder b;
  const std::vector<recording::SourceFrame> inlined(15, {"step"});
  std::vector<uint32_t> sites(1000, b.native("libdeep.so", 1, inlined));
  for (uint32_t part = 1; part <= 20; ++part) {
    sites[0] = b.stub("part" + std::to_string(part));
    for (uint32_t sample = 0; sample < part; ++sample) {
      sites[1] = b.stub("way" + std::to_string(sample));
      b.sample(sites, 1);
    }
  }
  return b.recording;
}

// Two frames side by side, for a test that narrows the window.
Recording long_names_recording() {
  RecordingBuilder b;
  b.sample({b.java(Tier::c2, {{{"com/acme/warehouse/inventory/StockKeeper$Ledger", "reconcile", "()V"}}})}, 1);
  b.sample({b.native("libjvm.so", 1, {{"gc::heap::Sweeper<Region<Card, 512>, Closure<false> >::operator<<(int)"}})}, 1);
  return b.recording;
}

Recording deopt_recording() {
  RecordingBuilder b;
  const uint32_t poll = b.java(Tier::c2, {{{"Shop", "poll", "()V", "Shop.java"}, 40}});
  for (uint32_t id = 1; id <= 12; ++id)
    b.deopt(id * 1'000'000, {poll}, DeoptKind::trap, poll, id, "unstable_if", "reinterpret");
  return b.recording;
}

// 40 threads, which stand still for random times on one of two stacks. Batches of all lengths abut or do not.
Recording restless_recording() {
  constexpr uint64_t kInterval = 20'000'000;
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
  RecordingBuilder b;
  b.recording.run.duration_ns = 4'000'000'000;
  test::record_only(b.recording, {Event::wall});
  b.recording.run.main_event = Event::wall;
  const std::array stacks{b.stack({b.stub("read")}), b.stack({b.stub("park")})};
  for (uint32_t thread = 1; thread <= 40; ++thread) {
    b.recording.threads.push_back({100 + thread, "worker"});
    for (uint64_t time_ns = random() % 20 * 1'000'000; time_ns < 3'000'000'000;) {
      const auto count = static_cast<uint32_t>(1 + random() % 25);
      time_ns += count * kInterval + (random() % 4 == 0 ? 7'000'000 : 0);
      b.recording.samples.push_back({.time_ns = time_ns,
                                     .thread = thread,
                                     .count = count,
                                     .stack = stacks[random() % 4 == 0 ? 0 : 1],
                                     .event = Event::wall,
                                     .amount = count * kInterval,
                                     .duration_ns = count * kInterval});
    }
  }
  return b.recording;
}

// Crowded as a real one is, over 10 s. Under App.main are 300 steps of 3 samples, and 3 parts of 300 that each call
// find. A sliver lies between the first two parts, and one more find on another thread. 250 sites deoptimize under 60
// frames, at lines 2 to 5 of Store.java, and two instances of a template have one brief name.
Recording crowded_recording() {
  test::StackBuilder b;
  b.recording.run.duration_ns = 10'000'000'000;
  const auto numbered = [](const char* stem, int number) { return stem + std::to_string(1000 + number) + ":1"; };
  for (int step = 0; step < 300; ++step) b.cpu({"a/App.main:1", "a/App.steps:2", numbered("a/Steps.step", step)}, 3);
  for (const char* part : {"a/App.part1:3", "a/App.part2:4", "a/App.part3:5"})
    b.cpu({"a/App.main:1", part, "a/Map.find:9"}, 300);
  b.cpu({"a/App.main:1", "a/App.part1sliver:3"}, 1);
  b.cpu({"libjvm.so`Compile::run", "libjvm.so`Table<Key, 1>::find"}, 500, b.thread("C2 CompilerThread0"));
  b.cpu({"libjvm.so`Compile::run", "libjvm.so`Table<Key, 2>::find"}, 100, 1);
  for (size_t i = 0; i < b.recording.samples.size(); ++i)
    b.recording.samples.set(i, &recording::Sample::time_ns, i * 32'000'000);
  std::vector<uint32_t> stack(60, b.site("a/App.recurse:6"));
  stack.push_back(0);
  for (uint32_t site = 0; site < 250; ++site) {
    stack.back() =
        b.site("shop/Store.trap" + std::to_string(1000 + site) + ":" + std::to_string(site == 0 ? 21 : 2 + site % 4));
    b.deopt(site * uint64_t{1'000'000}, stack, DeoptKind::trap, stack.back(), site,
            "bimorphic_or_optimized_type_check");
  }
  return b.recording;
}

// What the other writers make of the recordings that the pages show.
Status write_references(const std::string& folder) {
  std::vector<std::pair<std::string, std::string>> files;
  const Recording mixed = test::mixed_recording();
  for (const auto& [name, event] : {std::pair("cpu", Event::cpu),
                                    {"wall", Event::wall},
                                    {"alloc", Event::alloc},
                                    {"live", Event::alloc},
                                    {"lock", Event::lock},
                                    {"nativemem", Event::nativemem},
                                    {"page-faults", Event::perf},
                                    {"deopt", Event::deopt}}) {
    ViewOptions view{.event = event, .live = name == std::string_view("live"), .total = true};
    files.emplace_back(std::string(name) + ".collapsed", test::render(mixed, view, Format::collapsed));
    files.emplace_back(std::string(name) + ".svg", test::render(mixed, view, Format::svg));
    view.reverse = true;
    files.emplace_back(std::string(name) + ".reverse.svg", test::render(mixed, view, Format::svg));
  }
  // No edge is half way through a count, where either answer is right.
  for (const uint64_t from_us : {0, 333'300, 1'010'500, 2'765'400}) {
    ViewOptions view{.event = Event::wall};
    view.from_ns = from_us * 1000;
    view.to_ns = view.from_ns + 300'100'000;
    Recording window = restless_recording();
    if (Status narrowed = recording::narrow(window, view); !narrowed) return narrowed;
    files.emplace_back("from" + std::to_string(from_us) + ".collapsed", test::render(window, view, Format::collapsed));
  }
  for (const auto& [name, text] : files) {
    if (Status written = replace_file(std::filesystem::path(folder) / name, text); !written) return written;
  }
  return kOk;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): any failure fails the test
  if (argc != 2) return 2;
  bool ok = true;
  const auto check = [&](const auto& result) {
    if (!result) log::error(result.error().message);
    return ok = ok && result;
  };
  const std::string folder = argv[1];
  check(write_sources(folder + "/src"));
  const auto write = [&](const std::string& name, const Recording& recording, const ViewOptions& view,
                         bool with_text = false) {
    Result<output::source::SourceFinder> finder = output::source::SourceFinder::open({folder + "/src"}, "");
    if (!check(finder)) return;
    check(replace_file(folder + "/" + name + ".html",
                       test::render(recording, view, Format::html, with_text ? &*finder : nullptr)));
  };
  const Recording store = test::store_recording();
  write("store", store, {});
  write("sources", store, {}, true);
  write("filtered", store, {.exclude = {"*.price"}}, true);
  write("icicle", store, {.inverted = true});
  write("threads", store, {.threads = true, .simple = true});
  write("crowd", crowd_recording(), {.threads = true});
  const Recording shop = test::shop_recording();
  write("shop", shop, {});
  write("lines", shop, {.threads = true, .total = true, .lines = true, .title = "Shop by line"});
  write("reverse", shop, {.reverse = true});
  write("markup", markup_recording(), {.threads = true, .title = kMarkup}, true);
  write("server", test::server_recording(), {});
  write("server_idle", test::server_recording(), {.event = Event::wall, .idle = true, .group_by = "compiling"});
  write("spans", test::SpansBuilder().recording, {.event = Event::spans, .total = true});
  write("jit", test::jit_recording(), {}, true);
  write("jit_markup", test::jit_recording("<img src=x>"), {});
  write("crowded", crowded_recording(), {}, true);
  write("deep", deep_recording(), {});
  write("large", large_recording(), {});
  write("long_names", long_names_recording(), {});
  write("deopt", deopt_recording(), {.event = Event::deopt, .total = true});
  write("alloc", test::events_recording(), {.event = Event::alloc});
  write("mixed", test::mixed_recording(), {.total = true});
  write("mixed_threads", test::mixed_recording(), {.threads = true, .total = true});
  write("mixed_lines", test::mixed_recording(), {.total = true, .lines = true});
  write("idle", test::idle_recording(1), {.event = Event::wall});
  write("idle_crowd", test::idle_recording(2000), {.event = Event::wall});
  write("restless", restless_recording(), {.event = Event::wall});
  check(write_references(folder));
  write("empty", RecordingBuilder().recording, {});
  const Recording random = random_recording();
  for (const bool threads : {false, true}) {
    const std::string name = threads ? "random_threads" : "random";
    const std::string stem = std::filesystem::path(folder) / name;
    write(name, random, {.threads = threads});
    for (const bool reverse : {false, true}) {
      check(replace_file(stem + (reverse ? ".reverse" : ".collapsed"),
                         test::render(random, {.threads = threads, .reverse = reverse}, Format::collapsed)));
    }
  }
  return ok ? 0 : 1;
}
