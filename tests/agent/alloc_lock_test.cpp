#include <boost/test/unit_test.hpp>
#include <map>
#include <random>

#include "agent/alloc/live_objects.hpp"
#include "agent/lock/class_file.hpp"
#include "agent/lock/lock_capture.hpp"

namespace hotseam::agent {
namespace {

using namespace std::string_literals;

constexpr MethodName kCalled{"a/Holder", "call", "()V"};

// A class whose pool has constants of every size around one call, and near misses of it.
struct RandomClass {
  explicit RandomClass(std::mt19937& random) {
    add_noise(random);
    add_method("a/Holder", "call", "(I)V");
    add_method("a/Other", "call", "()V");
    add_method("a/Holder", "calls", "()V");
    add_noise(random);
    add_method(kCalled.holder, kCalled.name, kCalled.signature);
    call_at = pool.size() - 4;
    add_noise(random);
  }

  void add_noise(std::mt19937& random) {
    constexpr std::array<std::pair<char, size_t>, 12> kKinds{
        {{3, 4}, {4, 4}, {5, 8}, {6, 8}, {8, 2}, {9, 4}, {11, 4}, {15, 3}, {16, 2}, {17, 4}, {18, 4}, {20, 2}}};
    for (size_t left = random() % 200; left != 0; --left) {
      const auto [tag, size] = kKinds[random() % kKinds.size()];
      pool += tag + std::string(size, static_cast<char>(random()));
      count += size == 8 ? 2 : 1;
    }
  }

  void add_method(std::string_view holder, std::string_view name, std::string_view signature) {
    for (const std::string_view text : {holder, name, signature}) pool += ("\1" + u2(text.size())).append(text);
    pool += "\7" + u2(count) + "\14" + u2(count + 1) + u2(count + 2) + "\12" + u2(count + 3) + u2(count + 4);
    count += 6;
  }

  std::string file() const { return "\xca\xfe\xba\xbe\0\0\0\x41"s + u2(count) + pool + "the rest"; }

  std::string pool;
  size_t count = 1;
  size_t call_at = 0;
};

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

BOOST_AUTO_TEST_SUITE(alloc_and_lock)

BOOST_AUTO_TEST_CASE(labels_are_spelled_as_in_java) {
  BOOST_TEST(label_of_signature("Ljava/lang/String;") == "java/lang/String");
  BOOST_TEST(label_of_signature("[B") == "byte[]");
  BOOST_TEST(label_of_signature("[[Z") == "boolean[][]");
  BOOST_TEST(label_of_signature("[[LB;") == "B[][]");
}

BOOST_AUTO_TEST_CASE(a_redirect_changes_one_reference_and_adds_two_constants) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    RandomClass subject(random);
    const Result<std::string> edited = redirect_calls(subject.file(), kCalled, "b/New");
    subject.pool.replace(subject.call_at, 2, u2(subject.count + 1));
    subject.pool += "\1\0\5b/New\7"s + u2(subject.count);
    subject.count += 2;
    BOOST_REQUIRE(edited && *edited == subject.file());
    BOOST_REQUIRE(!redirect_calls(*edited, kCalled, "b/New"));
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_class_is_refused_or_keeps_its_other_bytes) {
  std::mt19937 random(2);
  for (int round = 0; round < 1000; ++round) {
    const RandomClass subject(random);
    std::string file = subject.file();
    BOOST_REQUIRE(!redirect_calls(file.substr(0, random() % (10 + subject.pool.size())), kCalled, "b/New"));
    file[random() % (10 + subject.pool.size())] = static_cast<char>(random());
    const Result<std::string> edited = redirect_calls(file, kCalled, "b/New");
    BOOST_REQUIRE(!edited || edited->size() == file.size() + 11);
  }
}

BOOST_AUTO_TEST_CASE(a_full_constant_pool_is_refused) {
  std::mt19937 random(3);
  RandomClass subject(random);
  for (; subject.count < 0xfffe; ++subject.count) subject.pool += "\10\0\1"s;
  const Result<std::string> edited = redirect_calls(subject.file(), kCalled, "b/New");
  BOOST_TEST((!edited && edited.error().message == "its constant pool is full"));
}

BOOST_AUTO_TEST_CASE(waits_of_ever_new_threads_keep_to_few_pages_and_many_at_once_fit) {
  std::vector<OpenWaits::Slot> slots(1 << 19);
  OpenWaits waits(slots);
  uint64_t refused = 0;
  for (uint64_t id = 1; id <= 200'000; ++id) {
    refused += waits.open(2 * id, 7) ? 0 : 1;
    if (id > 100) waits.close(2 * id);
  }
  BOOST_TEST(std::none_of(slots.begin() + 65'536, slots.end(), [](const auto& slot) { return slot.since_ns != 0; }));
  for (uint64_t id = 101; id <= 200'000; ++id) refused += waits.open(2 * id, 7) ? 0 : 1;
  BOOST_TEST(refused == 0U);
  BOOST_TEST(waits.count_opened_between(7, 7) == 200'000U);
}

BOOST_AUTO_TEST_CASE(open_waits_agree_with_a_map_until_they_are_full) {
  std::vector<OpenWaits::Slot> slots(64);
  OpenWaits waits(slots);
  std::map<uint64_t, uint64_t> expected;
  std::mt19937 random(4);
  int refused = 0;
  for (uint64_t now = 1; now < 20000; ++now) {
    const uint64_t key = random() % 130 + 1;
    if (const auto open = expected.extract(key)) {
      BOOST_REQUIRE(waits.close(key) == open.mapped());
    } else if (waits.close(key) == 0 && waits.open(key, now)) {
      expected[key] = now;
    } else {
      BOOST_REQUIRE(expected.size() > slots.size() / 2);
      ++refused;
    }
  }
  BOOST_TEST(refused != 0);
  BOOST_TEST(waits.count_opened_between(0, UINT64_MAX) == expected.size());
}

BOOST_AUTO_TEST_CASE(amounts_add_up_to_the_time_waited) {
  std::mt19937 random(5);
  for (const uint64_t interval : {0, 1, 300, 10000}) {
    std::atomic<uint64_t> short_waits = random();
    int64_t error = 0;
    for (int i = 0; i < 10000; ++i) {
      const uint64_t wait = random() % 1000;
      error += static_cast<int64_t>(nanoseconds_stood_for(wait, interval, short_waits) - wait);
    }
    BOOST_TEST(static_cast<uint64_t>(std::abs(error)) <= interval);
  }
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
