// The lock-free structures that feed a recording.
#include <boost/test/unit_test.hpp>
#include <random>
#include <thread>

#include "base/lossy_cache.hpp"
#include "recording/ring.hpp"
#include "tests/recording/describe.hpp"

namespace hotseam::recording {
namespace {

BOOST_AUTO_TEST_SUITE(lock_free)

BOOST_AUTO_TEST_CASE(the_ring_keeps_the_order_of_reservation_and_refuses_when_full) {
  std::vector<uint64_t> memory(8);
  Ring ring(memory);
  std::string seen;
  const auto drain = [&] {
    ring.drain([&](uint32_t type, const char*, uint32_t size) { seen += words(type, size, ""); });
  };
  void* first = ring.reserve(9);
  void* second = ring.reserve(0);
  Ring::abandon(ring.reserve(16), 16);
  BOOST_CHECK(ring.is_half_full() && ring.reserve(1) == nullptr);
  Ring::commit(second, 0, 2);
  drain();
  BOOST_CHECK_EQUAL(seen, "");
  Ring::commit(first, 9, 1);
  drain();
  Ring::commit(ring.reserve(24), 24, 3);  // it does not fit before the end
  drain();
  BOOST_CHECK_EQUAL(seen, "1 9 2 0 3 24 ");
  BOOST_CHECK(!ring.is_half_full() && ring.reserve(64) == nullptr);
}

constexpr uint32_t kWriters = 4;

BOOST_AUTO_TEST_CASE(the_ring_delivers_each_record_of_concurrent_writers_once) {
  constexpr uint32_t kRecords = 20'000;
  std::vector<uint64_t> memory(4096);
  Ring ring(memory);
  const auto record = [](uint32_t writer, uint32_t n) {
    return std::string(n % 90, static_cast<char>(n * kWriters + writer));
  };
  std::vector<std::jthread> writers;
  writers.reserve(kWriters);
  for (uint32_t writer = 0; writer < kWriters; ++writer) {
    writers.emplace_back([&, writer] {
      for (uint32_t n = 0; n < kRecords; ++n) {
        const std::string bytes = record(writer, n);
        void* place = nullptr;
        while ((place = ring.reserve(bytes.size())) == nullptr) std::this_thread::yield();
        bytes.copy(static_cast<char*>(place), bytes.size());
        Ring::commit(place, bytes.size(), writer + 1);
      }
    });
  }
  std::array<uint32_t, kWriters> next{};
  size_t wrong = 0;
  for (size_t total = 0; total < kWriters * kRecords; std::this_thread::yield()) {
    ring.drain([&](uint32_t type, const char* data, uint32_t size) {
      wrong += std::string_view(data, size) != record(type - 1, next.at(type - 1)++) ? 1 : 0;
      ++total;
    });
  }
  BOOST_CHECK_EQUAL(wrong, 0U);
  for (const uint32_t count : next) BOOST_CHECK_EQUAL(count, kRecords);
}

BOOST_AUTO_TEST_CASE(the_cache_never_gives_a_torn_value_or_another_keys) {
  using Value = std::array<uint64_t, 6>;
  const auto cache = std::make_unique<LossyCache<Value, 8>>();
  std::atomic<size_t> hits = 0;
  std::atomic<size_t> wrong = 0;
  std::vector<std::jthread> threads;
  for (uint32_t seed = 1; seed <= kWriters; ++seed) {
    threads.emplace_back([&, seed] {
      std::minstd_rand random(seed);
      for (int i = 0; i < 50'000; ++i) {
        const uint64_t key = 1 + random() % 16;
        Value value;
        value.fill(random() << 8 | key);
        if (i % 2 == 0) cache->put(key, value);
        const std::optional<Value> found = cache->find(key);
        if (!found) continue;
        value.fill(found->front() >> 8 << 8 | key);
        ++(*found == value ? hits : wrong);
      }
    });
  }
  threads.clear();
  BOOST_CHECK_EQUAL(wrong, 0U);
  BOOST_CHECK_GT(hits, 1000U);
  cache->put(99, {1});
  cache->put(99, {2});
  BOOST_CHECK(cache->find(99) == Value{2} && !cache->find(100));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::recording
