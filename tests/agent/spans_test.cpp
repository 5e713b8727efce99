// Whether rewritten code is right is for the JVM's verifier to say, in jtreg/spans.
#include <boost/test/unit_test.hpp>
#include <map>
#include <memory>
#include <random>

#include "agent/bytecode/timed_class.hpp"
#include "agent/events/span/span_helper.hpp"
#include "agent/signal/span_table.hpp"

namespace hotseam::agent {
namespace {

struct Timing {
  Result<std::optional<std::string>> file = Error{};
  std::string refusals;
};

Timing time_all(std::string_view file, bool chooses = true) {
  Timing timing;
  const MethodChooser chooser{
      [&](const DeclaredMethod& method) {
        return chooses && (method.access & DeclaredMethod::kNative) == 0 ? std::optional<uint16_t>(7) : std::nullopt;
      },
      [&](const DeclaredMethod& /*method*/, const Error& why) { timing.refusals += why.message; }};
  timing.file = with_timed_methods(file, chooser);
  return timing;
}

// With one static method, in a version that needs no stack maps.
std::string class_with_code(const std::string& code) {
  NewConstants pool;
  const std::string classes = u2(pool.type("A")) + u2(pool.type("java/lang/Object"));
  const std::string body = u2(1) + u2(1) + u4(code.size()) + code + u2(0) + u2(0);
  const std::string method = u2(DeclaredMethod::kStatic) + u2(pool.text("run")) + u2(pool.text("()V")) + u2(1) +
                             u2(pool.text("Code")) + u4(body.size()) + body;
  return u4(0xcafebabe) + u4(49) + u2(pool.count()) + pool.bytes() + u2(1) + classes + u4(0) + u2(1) + method + u2(0);
}

BOOST_AUTO_TEST_SUITE(timed_methods)

BOOST_AUTO_TEST_CASE(a_class_changes_only_if_a_method_is_chosen_and_can_be_read_again) {
  BOOST_TEST(!*time_all(kSpanHelperClassFile, false).file);
  const Timing once = time_all(kSpanHelperClassFile);
  BOOST_REQUIRE(once.file && *once.file && once.refusals.empty());
  const Timing twice = time_all(**once.file);
  BOOST_REQUIRE(twice.file && *twice.file && twice.refusals.empty());
  BOOST_TEST(class_name_in(**twice.file) == kSpanHelperClass);
}

BOOST_AUTO_TEST_CASE(a_damaged_class_is_refused_or_gives_one_that_can_be_read) {
  std::mt19937 random(15);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string file(kSpanHelperClassFile);
    BOOST_REQUIRE(!time_all(file.substr(0, random() % (file.size() * 9 / 10))).file);
    for (int i = 0; i < 2; ++i) file[file.size() - 1 - random() % (file.size() / 2)] = static_cast<char>(random());
    const Timing timing = time_all(file);
    refused += static_cast<int>(!timing.file || !timing.refusals.empty());
    if (timing.file && *timing.file) BOOST_REQUIRE(time_all(**timing.file, false).file);
  }
  BOOST_TEST((refused > 300 && refused < 2900), refused);
}

BOOST_AUTO_TEST_CASE(a_method_that_would_outgrow_the_format_stays_as_it_is) {
  BOOST_TEST(time_all(class_with_code(std::string(60'000, '\0') + "\xb1")).file->has_value());
  const Timing timing = time_all(class_with_code(std::string(65'530, '\0') + "\xb1"));
  BOOST_TEST((timing.file && !*timing.file && !timing.refusals.empty()));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(the_table_of_spans_finds_what_was_claimed_and_reuses_slots) {
  const auto table = std::make_unique<SpanTable>();
  std::map<uint64_t, ThreadSpans*> claimed;
  std::mt19937 random(16);
  for (int round = 0; round < 20'000; ++round) {
    const uint64_t key = span_key(static_cast<int>(1 + random() % 500), random() % 2 * (random() % 500));
    const auto known = claimed.find(key);
    BOOST_REQUIRE(table->find(key) == (known != claimed.end() ? known->second : nullptr));
    if (known == claimed.end()) {
      BOOST_REQUIRE((claimed[key] = table->claim(key)) != nullptr);
    } else {
      BOOST_REQUIRE(known->second->key == key);
      table->release(key);
      claimed.erase(known);
    }
  }
  BOOST_TEST(table->last_slot() < 1000U);
}

}  // namespace
}  // namespace hotseam::agent
