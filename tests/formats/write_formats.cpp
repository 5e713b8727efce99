// write_formats FOLDER ENDING...: writes recordings with known contents in those formats, for their real readers.
#include <cstdio>
#include <span>

#include "base/file.hpp"
#include "tests/output/recording_builder.hpp"
#include "tests/output/render.hpp"
#include "tests/output/spans_recording.hpp"

namespace hotseam::test {
namespace {

using recording::Recording;

// libzip.so is loaded at 0x7000, and the samples were taken in the reverse of their order.
Recording placed_shop() {
  Recording shop = shop_recording();
  shop.modules.at(1) = {"/opt/libzip.so", "\x01\xab", 0x7000, 0x7000, 0x9000};
  for (size_t i = 0; i < shop.samples.size(); ++i)
    shop.samples.set(i, &recording::Sample::time_ns, (5 - i) * 400'000'000);
  shop.degradations = {{"worded", {"the ring was full"}, 3}};
  return shop;
}

// 7 samples in all.
Recording odd_names() {
  RecordingBuilder b;
  b.recording.threads = {{100, "<b>\"th\\read\"\n"}};
  const auto call = [&](const std::string& name, const std::string& signature) {
    return b.java(Tier::c2, {{{"pkg/Größe", name, signature, "Größe.java"}, 5}});
  };
  b.sample({call("计算\xed\xa0\xbd\xed\xb8\x80", "()V")}, 1);  // an emoji in the JVM's modified UTF-8
  b.sample({call(std::string(10'000, 'x'), "")}, 2);
  b.sample({call("</title><script>alert(\"&amp\")</script>\x01\xef\xbf\xbf", "(Lunended)V")}, 4);
  return b.recording;
}

// A sample at each depth of a recursion. It takes several JFR pools and gzip pieces.
Recording deep_recursion() {
  RecordingBuilder b;
  const uint32_t down = b.java(Tier::c2, {{{"Deep", "down", "()V", "Deep.java"}, 3}});
  uint32_t stack = 0;
  for (int depth = 1; depth <= 900; ++depth) {
    stack = b.stack({down}, stack);
    b.recording.samples.push_back({.stack = stack});
  }
  return b.recording;
}

// Of 10,000 samples in Wide.main, 5,000 are its own, 4,000 are in `pop` and 1,000 in 200 callees of 5.
Recording narrow_callees() {
  RecordingBuilder b;
  const uint32_t main = b.java(Tier::c2, {{{"Wide", "main", "()V", "Wide.java"}, 1}});
  b.sample({main}, 5000);
  b.sample({main, b.native("/jdk/libjvm.so", 1, {{"gc::Queue<" + std::string(100, 'T') + ">::pop()"}})}, 3700);
  b.sample({main, b.java(Tier::c1, {{{"org/example/shop/Basket", "sum", "()V", "Basket.java"}, 1}})}, 300);
  for (int i = 0; i < 200; ++i) b.sample({main, b.stub("stub" + std::to_string(i))}, 5);
  return b.recording;
}

// As from another tool's file, with no time, interval or thread.
Recording counts_only(uint32_t first, uint32_t second, uint32_t decimals) {
  RecordingBuilder b;
  b.recording.run.events.set(Event::cpu, 0);
  b.recording.threads = {{}};
  b.recording.run.origin = "by hand";
  b.recording.run.decimals = decimals;
  b.sample({b.stub("first")}, first);
  b.sample({b.stub("second")}, second);
  return b.recording;
}

// A trap, an invalidation, a pause, a compiler at work inside an inlined frame, and a virtual thread that is cut short.
Recording jvm_at_work() {
  RecordingBuilder b;
  b.recording.run.events.set(Event::deopt);
  const uint32_t price = b.java(Tier::c2, {{{"Shop", "price", "(I)J", "Shop.java"}, 31}});
  const uint32_t load = b.java(Tier::interpreted, {{{"Shop", "load", "()V", "Shop.java"}, 20}});
  b.deopt(1000, {load, price}, DeoptKind::trap, price, 93, "unstable_if", "reinterpret");
  b.deopt(2000, {load}, DeoptKind::invalidated, price, 94, "class_loading", "Sale");
  b.recording.gc_pauses = {{5'000'000, 2'000'000}, {8'000'000, 1'000'000, 0, false}};
  b.sample({b.native("/jdk/libjvm.so", 1, {{"CompileBroker::invoke_compiler_on_method()"}, {"inner()"}}),
            b.native("/jdk/libjvm.so", 2, {{"Compile::Compile()"}})},
           2);
  b.recording.samples.set_last(&recording::Sample::labels, b.compiling(price));
  b.sample({load}, 1, 0, WalkEnd::truncated);
  b.recording.samples.set_last(&recording::Sample::labels, b.mounted(77));
  return b.recording;
}

// Two threads with one tid, and two virtual threads, of which one is renamed. The first sample lasts for 20 ms.
Recording many_names() {
  RecordingBuilder b;
  b.recording.threads = {{100, "invoice"}, {100, "export"}};
  const uint32_t stack = b.stack({b.stub("work")});
  b.recording.samples = {{.time_ns = 30'000'000, .count = 2, .stack = stack, .duration_ns = 20'000'000},
                         {.thread = 1, .stack = stack},
                         {.stack = stack, .labels = b.mounted(100, "first")},
                         {.stack = stack, .labels = b.mounted(100, "second")},
                         {.stack = stack, .labels = b.mounted(101, "first")}};
  return b.recording;
}

struct Case {
  std::string name;
  Recording recording;
  ViewOptions view = {};
};

std::vector<Case> cases() {
  return {{"shop", placed_shop()},
          {"named", placed_shop(), {.threads = true, .lines = true, .simple = true, .exclude = {"*Zip.pack", "G1*"}}},
          {"inverted", placed_shop(), {.inverted = true}},
          {"reversed", placed_shop(), {.reverse = true}},
          {"odd", odd_names(), {.title = "<i>title</i>"}},
          {"empty", {}},
          {"deep", deep_recursion()},
          {"narrow", narrow_callees()},
          {"fractions", counts_only(125, 250, 2)},
          {"huge", counts_only(100'000'000, 10'000'000, 0)},
          {"threads", many_names()},
          {"jvm", jvm_at_work()},
          {"deopt", jvm_at_work(), {.event = Event::deopt, .picks_event = true}},
          {"wall", events_recording(), {.event = Event::wall, .picks_event = true}},
          {"alloc", events_recording(), {.event = Event::alloc, .picks_event = true}},
          {"live", events_recording(), {.event = Event::alloc, .picks_event = true, .live = true}},
          {"spans", SpansBuilder().recording, {.event = Event::spans, .picks_event = true}},
          {"events", events_recording(), {.event = Event::lock}},
          {"lock", events_recording(), {.event = Event::lock, .picks_event = true}},
          {"nativemem", events_recording(), {.event = Event::nativemem, .picks_event = true}},
          {"perf", events_recording(), {.event = Event::perf, .picks_event = true}}};
}

Status write_all(const std::string& folder, std::span<char*> endings) {
  for (const Case& each : cases()) {
    for (const char* ending : endings) {
      const std::string file = folder + "/" + each.name + ending;
      const Result<Format> format = output_format({.file = file});
      if (!format) return format.error();
      if (Status written = replace_file(file, test::render(each.recording, each.view, *format)); !written)
        return written;
    }
  }
  return kOk;
}

}  // namespace
}  // namespace hotseam::test

int main(int argc, char** argv) try {
  const std::span<char*> arguments(argv, argc);
  const hotseam::Status status = argc < 3 ? hotseam::Error{"usage: write_formats FOLDER ENDING..."}
                                          : hotseam::test::write_all(arguments[1], arguments.subspan(2));
  if (!status) std::fprintf(stderr, "%s\n", status.error().message.c_str());
  return status ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
