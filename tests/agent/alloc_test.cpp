#include <boost/test/unit_test.hpp>
#include <map>

#include "agent/alloc/live_objects.hpp"
#include "agent/object_sample.hpp"

namespace hotseam::agent {
namespace {

// Weak references as the JVM makes them: tagged pointers to words, which its collector clears.
struct FakeHeap {
  static constexpr uint64_t kObject = 0x7000'0000;
  static constexpr uint64_t kHumongous = 1000;

  FakeHeap() { live.begin_run({kHumongous, reinterpret_cast<uint64_t>(&full_collections)}); }

  uint64_t allocate(size_t number, uint64_t size) {
    const auto refer = [](uint64_t& word) {
      word = kObject;
      return reinterpret_cast<jweak>(reinterpret_cast<char*>(&word) + 1);
    };
    const uint64_t key = live.new_key();
    if (key != 0) live.add(memory, key, size, {refer(objects.at(number)), refer(witnesses.at(number))});
    return key;
  }

  std::map<uint64_t, MessageType> review() {
    std::map<uint64_t, MessageType> news;
    on_trial = live.review(memory, outbox);
    outbox.ring().drain([&](uint32_t type, const char* data, size_t size) {
      for (const uint64_t key : std::span(reinterpret_cast<const uint64_t*>(data), size / sizeof(uint64_t))) {
        news[key] = static_cast<MessageType>(type);
      }
    });
    return news;
  }

  unwind::ProcessMemory memory = unwind::ProcessMemory::through_kernel();
  std::vector<uint64_t> ring = std::vector<uint64_t>(1024);
  Outbox outbox{ring};
  LiveObjects live{3};
  std::array<uint64_t, 4> objects{}, witnesses{};
  uint32_t full_collections = 0;
  size_t on_trial = 0;
};
using News = std::map<uint64_t, MessageType>;

BOOST_AUTO_TEST_SUITE(alloc)

BOOST_AUTO_TEST_CASE(labels_are_spelled_as_in_java) {
  BOOST_TEST(label_of_signature("Ljava/lang/String;") == "java/lang/String");
  BOOST_TEST(label_of_signature("[B") == "byte[]");
  BOOST_TEST(label_of_signature("[[Z") == "boolean[][]");
  BOOST_TEST(label_of_signature("[[LB;") == "B[][]");
}

BOOST_FIXTURE_TEST_CASE(an_object_survives_only_once_its_witness_is_gone, FakeHeap) {
  const std::array keys{allocate(0, 16), allocate(1, 16), allocate(2, 16)};
  BOOST_TEST(allocate(3, 16) == 0U);
  BOOST_TEST(review().empty());
  witnesses[0] = witnesses[1] = 0;
  objects[1] = 0x1510;  // a null of generational ZGC
  BOOST_TEST((review() == News{{keys[0], MessageType::survived}, {keys[1], MessageType::freed}}));
  BOOST_TEST(on_trial == 1U);
  objects[0] = 0;
  BOOST_TEST((review() == News{{keys[0], MessageType::freed}}));
  live.end_run();
  int spent = 0;
  while (live.take_spent() != nullptr) ++spent;
  BOOST_TEST(spent == 6);
}

BOOST_FIXTURE_TEST_CASE(a_humongous_object_survives_only_marking, FakeHeap) {
  const std::array keys{allocate(0, kHumongous + 1), allocate(1, kHumongous + 1), allocate(2, kHumongous + 1)};
  witnesses = {};
  BOOST_TEST(review().empty());
  objects[1] = 0;
  BOOST_TEST((review() == News{{keys[0], MessageType::survived}, {keys[1], MessageType::freed}}));
  ++full_collections;
  BOOST_TEST((review() == News{{keys[2], MessageType::survived}}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
