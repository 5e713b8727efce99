// The short forms of texts and of steps between sites.
#include <boost/test/unit_test.hpp>
#include <random>

#include "recording/writer.hpp"
#include "tests/recording/describe.hpp"
#include "tests/recording/run_of.hpp"

namespace hotseam::recording {
namespace {

BOOST_AUTO_TEST_SUITE(packing)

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

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::recording
