// Writes the pages that the browser tests open into the folder given.
#include <string>

#include "base/file.hpp"
#include "base/log.hpp"
#include "output/render.hpp"
#include "tests/output/recording_builder.hpp"

namespace {

using namespace hotseam;
using recording::Recording;
using test::RecordingBuilder;

const char* const kMarkup = R"(</script><!--<script><img src=x onerror="document.title='run'">&amp \" ${1} @PROFILE@)";

Recording markup_recording() {
  RecordingBuilder b;
  b.recording.threads = {{1, kMarkup}};
  b.recording.properties = {{"command", kMarkup}};
  b.recording.degradations = {{kMarkup, 0}};
  b.sample({b.stub(kMarkup), b.java(Tier::c2, {{{"Größe", "<b>\xed\xa0\xbd\xed\xb8\x80\n", "()V", "<i>.java"}, 1}})},
           1);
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

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): any failure fails the test
  if (argc != 2) return 2;
  bool ok = true;
  const auto write = [&](const std::string& name, const Recording& recording, const ViewOptions& view) {
    const Status written =
        replace_file(argv[1] + ("/" + name + ".html"), output::render(recording, view, Format::html));
    if (!written) log::error(written.error().message);
    ok = ok && written;
  };
  const Recording shop = test::shop_recording();
  write("shop", shop, {});
  write("lines", shop, {.threads = true, .total = true, .lines = true, .title = "Shop by line"});
  write("reverse", shop, {.reverse = true});
  write("markup", markup_recording(), {.threads = true, .title = kMarkup});
  write("deep", deep_recording(), {});
  write("long_names", long_names_recording(), {});
  write("deopt", deopt_recording(), {.event = Event::deopt, .total = true});
  write("alloc", test::events_recording(), {.event = Event::alloc});
  write("empty", RecordingBuilder().recording, {});
  return ok ? 0 : 1;
}
