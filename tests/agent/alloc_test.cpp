#include <boost/test/unit_test.hpp>
#include <map>
#include <random>

#include "agent/events/alloc/live_objects.hpp"
#include "agent/events/object_sample.hpp"
#include "agent/events/sample_points.hpp"
#include "hotspot/heap/heap_sampler.hpp"

namespace hotseam::agent {
namespace {

// Weak references as the JVM makes them: tagged pointers to words, which its collector clears.
struct FakeHeap {
  static constexpr uint64_t kObject = 0x7000'0000;
  static constexpr uint64_t kHumongous = 1000;

  FakeHeap() { live.begin_run({kHumongous, reinterpret_cast<uint64_t>(&full_collections)}, 3); }

  uint64_t allocate(size_t number, uint64_t size) {
    const auto refer = [](uint64_t& word) {
      word = kObject;
      return reinterpret_cast<jweak>(reinterpret_cast<char*>(&word) + 1);
    };
    const uint64_t key = live.new_key();
    if (key != 0) live.add(memory, key, size, {refer(objects.at(number)), refer(markeres.at(number))});
    return key;
  }

  std::map<uint64_t, MessageType> review() {
    std::map<uint64_t, MessageType> updates;
    live.review(memory, outbox);
    outbox.ring().drain([&](uint32_t type, const char* data, size_t size) {
      for (const uint64_t key : std::span(reinterpret_cast<const uint64_t*>(data), size / sizeof(uint64_t))) {
        updates[key] = static_cast<MessageType>(type);
      }
    });
    return updates;
  }

  unwind::ProcessMemory memory = unwind::ProcessMemory::through_kernel();
  std::vector<uint64_t> ring = std::vector<uint64_t>(1024);
  Outbox outbox{ring};
  LiveObjects live;
  std::array<uint64_t, 4> objects{}, markeres{};
  uint32_t full_collections = 0;
};
using News = std::map<uint64_t, MessageType>;

BOOST_AUTO_TEST_SUITE(alloc)

BOOST_AUTO_TEST_CASE(labels_are_spelled_as_in_java) {
  BOOST_TEST(label_of_signature("Ljava/lang/String;") == "java/lang/String");
  BOOST_TEST(label_of_signature("[B") == "byte[]");
  BOOST_TEST(label_of_signature("[[Z") == "boolean[][]");
  BOOST_TEST(label_of_signature("[[LB;") == "B[][]");
}

BOOST_AUTO_TEST_CASE(each_site_of_a_repeating_pattern_gets_its_bytes) {
  constexpr uint64_t kInterval = 1024;
  // Some repeat with the interval, which points at fixed distances would get wrong.
  for (const std::vector<uint64_t>& sizes :
       std::vector<std::vector<uint64_t>>{{128, 896}, {256, 256, 512}, {1023, 1024, 1025}, {64, 100'000, 700}}) {
    constexpr int kRounds = 100'000;
    SamplePoints points;
    points.start(kInterval, sizes[0]);
    std::vector<uint64_t> estimates(sizes.size());
    for (int round = 0; round < kRounds; ++round) {
      for (size_t site = 0; site < sizes.size(); ++site) estimates[site] += points.count(sizes[site]).value_or(0);
    }
    for (size_t site = 0; site < sizes.size(); ++site) {
      BOOST_TEST(std::abs(static_cast<double>(estimates[site]) / static_cast<double>(sizes[site] * kRounds) - 1) <
                 0.05);
    }
  }
}

BOOST_AUTO_TEST_CASE(short_threads_get_their_bytes_to_a_few_samples) {
  constexpr int64_t kInterval = 512 * int64_t{1024};
  constexpr int64_t kThreads = 4000;
  constexpr int64_t kEach = 10'240;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    FirstPoints first_points;
    first_points.seed(seed * 1'000'003);
    int64_t estimate = 0;
    for (int thread = 0; thread < kThreads; ++thread) {
      SamplePoints points;
      points.start(kInterval, first_points.next());
      estimate += static_cast<int64_t>(points.count(kEach).value_or(0));
    }
    BOOST_TEST(std::abs(estimate - kThreads * kEach) <= 4 * kInterval);
  }
}

BOOST_AUTO_TEST_CASE(bytes_that_are_skipped_in_any_pieces_have_one_point_an_interval) {
  std::mt19937_64 random(3);
  for (const uint64_t interval : {1, 7, 1000}) {
    SamplePoints points;
    points.start(interval, random());
    uint64_t bytes = 0;
    uint64_t found = 0;
    for (int step = 0; step < 10'000; ++step) {
      const uint64_t piece = random() % (3 * interval);
      const bool is_quiet = piece <= points.bytes_without_sample();
      const uint64_t in_piece = points.skip(piece);
      bytes += piece;
      found += in_piece;
      BOOST_REQUIRE((!is_quiet || in_piece == 0) && found - bytes / interval <= 1);
    }
  }
}

BOOST_AUTO_TEST_CASE(points_lie_at_the_same_bytes_however_those_are_cut_up) {
  SamplePoints at_once;
  SamplePoints in_two;
  at_once.start(1000, 5);
  in_two.start(1000, 5);
  for (uint64_t cut = 0; cut < 1000; ++cut) {
    const uint64_t first = in_two.skip(cut);
    BOOST_REQUIRE(at_once.skip(1000) == first + in_two.skip(1000 - cut));
  }
}

// The sampler of JDK 17, from one callback to the next. It gives the bytes that went by unseen.
uint64_t unseen_bytes(uint64_t distance, uint64_t free, std::mt19937& random) {
  const uint64_t largest = uint64_t{16} << random() % 12;
  uint64_t until_end = std::min(distance, free);
  uint64_t planned = until_end;
  for (uint64_t unseen = 0;;) {
    const uint64_t size = 16 + random() % (random() % 4 == 0 ? largest : 64);
    if (size > until_end) {
      const bool is_outside = size > free && random() % 8 != 0;
      const uint64_t counted = is_outside ? size : size + planned;
      if (counted >= distance) return unseen;
      distance -= counted;
      if (!is_outside) free = size > free ? random() % largest : free - size;
      until_end = std::min(distance, free);
      planned = (is_outside ? planned : 0) + until_end;
    } else {
      until_end -= size;
      free -= size;
    }
    unseen += size;
  }
}

BOOST_AUTO_TEST_CASE(a_safe_distance_brings_the_callback_in_time_and_the_plain_one_does_not) {
  std::mt19937 random(4);
  int late_with_plain_distance = 0;
  for (int round = 0; round < 20'000; ++round) {
    const uint64_t bytes = random() % 10'000;
    const uint64_t free = random() % (round % 2 == 0 ? 10'000 : 1000);
    BOOST_REQUIRE(unseen_bytes(hotspot::safe_distance(bytes, free), free, random) <= bytes);
    if (unseen_bytes(bytes, free, random) > bytes) ++late_with_plain_distance;
  }
  BOOST_TEST(late_with_plain_distance > 0);
}

BOOST_FIXTURE_TEST_CASE(an_object_survives_only_once_its_marker_is_gone, FakeHeap) {
  const std::array keys{allocate(0, 16), allocate(1, 16), allocate(2, 16)};
  BOOST_TEST(allocate(3, 16) == 0U);
  BOOST_TEST(review().empty());
  markeres[0] = markeres[1] = 0;
  objects[1] = 0x1510;  // a null of generational ZGC
  BOOST_TEST((review() == News{{keys[0], MessageType::survived}, {keys[1], MessageType::freed}}));
  objects[0] = 0;
  BOOST_TEST((review() == News{{keys[0], MessageType::freed}}));
  live.end_run();
  int unused = 0;
  while (live.take_unused() != nullptr) ++unused;
  BOOST_TEST(unused == 6);
}

BOOST_FIXTURE_TEST_CASE(a_humongous_object_survives_only_marking, FakeHeap) {
  const std::array keys{allocate(0, kHumongous + 1), allocate(1, kHumongous + 1), allocate(2, kHumongous + 1)};
  markeres = {};
  BOOST_TEST(review().empty());
  objects[1] = 0;
  BOOST_TEST((review() == News{{keys[0], MessageType::survived}, {keys[1], MessageType::freed}}));
  ++full_collections;
  BOOST_TEST((review() == News{{keys[2], MessageType::survived}}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
