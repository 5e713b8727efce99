#include <boost/test/unit_test.hpp>
#include <random>
#include <set>

#include "base/text.hpp"
#include "tests/output/recording_builder.hpp"
#include "tests/output/render.hpp"

namespace hotseam {
namespace {

using recording::Recording;
using recording::Site;
using recording::SourceFrame;

// With so few names and lines, neighbours often have some of their outer frames in common.
Recording random_native_sites(std::mt19937& random) {
  Recording recording;
  recording.modules = {{.path = "/lib/liba.so"}, {.path = "/lib/libb.so"}};
  for (uint32_t i = 0; i < 30; ++i) {
    const Site site{.module = static_cast<uint32_t>(random() % 2), .address = i * 7 % 30 + 10};
    recording.sites.push_back(site);
    for (uint32_t depth = random() % 4; depth > 0; --depth) {
      recording.symbols[{site.module, site.address}].push_back(
          {random() % 8 == 0 ? "" : "f", random() % 8 == 0 ? "b.c" : "a.c", static_cast<uint32_t>(random() % 2)});
    }
  }
  return recording;
}

BOOST_AUTO_TEST_SUITE(profile)

BOOST_AUTO_TEST_CASE(each_native_site_has_its_own_frames_whatever_its_neighbours_have) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const Recording recording = random_native_sites(random);
    const Profile profile = build_profile(recording);
    BOOST_REQUIRE_EQUAL(std::set(profile.frames.begin(), profile.frames.end()).size(), profile.frames.size());
    for (size_t index = 0; index < recording.sites.size(); ++index) {
      const Site site = recording.sites[index];
      const auto known = recording.symbols.find({site.module, site.address});
      const std::vector<SourceFrame> chain =
          known != recording.symbols.end() ? known->second : std::vector<SourceFrame>(1);
      const std::string library = site.module == 0 ? "liba.so" : "libb.so";
      const std::span<const Line> lines = profile.locations[index].lines;
      BOOST_REQUIRE_EQUAL(lines.size(), chain.size());
      for (size_t i = 0; i < chain.size(); ++i) {
        const Frame& frame = profile.frame_of(lines[i]);
        const Function& function = profile.function_of(lines[i]);
        BOOST_REQUIRE_EQUAL(function.name, chain[i].function.empty() ? library + "+0x" + hex(site.address) : "f");
        BOOST_REQUIRE_EQUAL(function.library, library);
        BOOST_REQUIRE(profile.files[frame.file] == chain[i].file.str() && frame.line == chain[i].line);
        BOOST_REQUIRE(frame.kind == (i + 1 == chain.size() ? FrameKind::native : FrameKind::inlined_native));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_page_has_one_node_for_a_stack_with_a_label) {
  std::mt19937 random(2);
  test::RecordingBuilder b;
  test::record_only(b.recording, {Event::alloc});
  const std::array sites{b.stub("a"), b.stub("b"), b.stub("c")};
  for (int i = 0; i < 200; ++i) b.measured(Event::alloc, sites[random() % 3], 8, random() % 2 == 0 ? "[B" : "[I");
  const View view = test::view_of(b.recording, {.event = Event::alloc}, Format::html);
  BOOST_TEST(view.samples.size() == 200U);
  BOOST_TEST(view.stacks.size() == 1U + 3 + 3 * 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
