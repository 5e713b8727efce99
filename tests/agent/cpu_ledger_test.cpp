#include "agent/clocks/cpu_ledger.hpp"

#include <boost/test/unit_test.hpp>
#include <map>
#include <random>

#include "agent/signal/tick_weights.hpp"
#include "agent/support/pacing.hpp"

namespace hotseam::agent {
namespace {

constexpr int64_t kTolerance = 8;

// Threads whose true CPU time is known, in intervals.
struct Books {
  struct Worker {
    CpuAccount account{.credit = kTolerance};
    int64_t used = 0;
    int64_t sampled = 0;
  };

  void work(int tid, bool is_seen) {
    Worker& worker = workers[tid];
    ++worker.used;
    if (is_seen) tick(tid, 1);
  }

  void tick(int tid, int64_t measured) {
    Worker& worker = workers[tid];
    worker.sampled += shared.count(worker.account, measured, true, [&] { return thread(tid).owed; });
  }

  CpuLedger::Thread thread(int tid) {
    return {tid, &workers[tid].account, workers[tid].account.owed(workers[tid].used, 1)};
  }

  std::vector<CpuLedger::Thread> threads() {
    std::vector<CpuLedger::Thread> all;
    all.reserve(workers.size());
    for (const auto& [tid, worker] : workers) all.push_back(thread(tid));
    return all;
  }

  int64_t end(int tid) {
    ledger.end(thread(tid));
    return workers.extract(tid).mapped().sampled;
  }

  SharedAccount shared{.tolerance = kTolerance};
  std::map<int, Worker> workers;
  std::map<int, int64_t> unsampled;
  CpuLedger ledger{shared, [this](int tid, int64_t intervals) { unsampled[tid] += intervals; }};
};

BOOST_FIXTURE_TEST_SUITE(cpu_ledger, Books)

BOOST_AUTO_TEST_CASE(a_stretch_with_no_tick_adds_nothing_to_the_sample_after_it) {
  for (int i = 0; i < kTolerance; ++i) work(1, false);
  ledger.settle(threads(), kTolerance);
  work(1, true);
  BOOST_CHECK_EQUAL(workers[1].sampled, 1);
  BOOST_CHECK(unsampled.empty());
}

BOOST_AUTO_TEST_CASE(a_thread_that_no_tick_finds_is_not_sampled_and_adds_nothing_to_another) {
  for (int round = 0; round < 20; ++round) {
    for (int i = 0; i < 50; ++i) work(1, true);
    for (int i = 0; i < 10; ++i) work(2, false);
    ledger.settle(threads(), kTolerance);
  }
  ledger.close(threads());
  BOOST_CHECK_EQUAL(unsampled[2], 200);
  BOOST_CHECK_EQUAL(unsampled[1], 0);
  BOOST_CHECK_LE(std::abs(workers[1].sampled - 1000), kTolerance);
}

BOOST_AUTO_TEST_CASE(a_long_call_that_the_ledger_sees_unfinished_is_counted_once) {
  constexpr int kCall = kTolerance;
  workers[1].account.credit = 0;
  for (int round = 0; round < 20; ++round) {
    // A new thread whose time no tick finds leaves a debt for the others to share.
    for (int i = 0; i < kTolerance; ++i) work(2 + round, false);
    for (int i = 0; i < kCall; ++i) work(1, false);
    ledger.settle(threads(), 0);
    tick(1, kCall);
    BOOST_TEST(workers[1].sampled == workers[1].used);
  }
}

BOOST_AUTO_TEST_CASE(short_threads_that_ticks_often_miss_stand_in_for_one_another) {
  std::mt19937 random(1);
  int64_t sampled = 0;
  for (int tid = 1; tid <= 2000; ++tid) {
    work(tid, random() % 2 == 0);
    sampled += end(tid);
    if (tid % 50 == 0) ledger.settle(threads(), kTolerance);
  }
  ledger.close(threads());
  BOOST_CHECK_GE(sampled, 1960);
  BOOST_CHECK_LE(sampled + unsampled[0], 2000 + kTolerance);
}

BOOST_AUTO_TEST_CASE(each_file_has_its_own_time_whatever_the_ticks_find) {
  std::mt19937 random(2);
  int64_t before = 0;
  for (int file = 0; file < 40; ++file) {
    const unsigned percent_seen = random() % 101;
    for (int i = 1; i <= 400; ++i) {
      work(1 + static_cast<int>(random() % 30), random() % 100 < percent_seen);
      if (i % 100 == 0) ledger.settle(threads(), kTolerance);
    }
    ledger.close(threads());
    int64_t counted = 0;
    for (const auto& [tid, worker] : workers) counted += worker.sampled + unsampled[tid];
    BOOST_CHECK_LE(std::abs(counted - before - 400), 10);
    before = counted;
  }
}

BOOST_AUTO_TEST_CASE(perf_samples_make_up_for_a_few_skipped_intervals_and_not_for_many) {
  const auto counted_of_1000 = [](int64_t one_skipped_in) {
    SharedAccount with_perf{.tolerance = 8};
    CpuAccount own{};
    for (int64_t used = 1; used <= 1000; ++used) {
      if (used % one_skipped_in == 0) continue;
      const auto owed = [&] { return own.owed(used, 1); };
      with_perf.count(own, with_perf.trim(own, 1, false, owed), false, owed);
    }
    return own.counted.load();
  };
  BOOST_TEST(counted_of_1000(2000) == 1000);
  BOOST_TEST(counted_of_1000(30) >= 996);
  BOOST_TEST(counted_of_1000(2) <= 500 * 9 / 8);
}

BOOST_AUTO_TEST_CASE(ticks_in_the_kernel_that_count_too_much_are_brought_back_to_the_clock) {
  SharedAccount with_perf{.tolerance = 32, .tick = 4};
  CpuAccount own{};
  // Every tick finds the thread in the kernel, and perf_event finds it in user mode in a tenth of the intervals too.
  for (int64_t used = 1; used <= 1000; ++used) {
    const auto owed = [&] { return own.owed(used, 1); };
    if (used % 10 == 0) with_perf.count(own, with_perf.trim(own, 1, false, owed), false, owed);
    if (used % 4 == 0) with_perf.count(own, with_perf.trim(own, 4, true, owed), true, owed);
  }
  BOOST_TEST(std::abs(own.counted - 1000) <= 8);
}

BOOST_AUTO_TEST_CASE(a_thread_in_the_kernel_stays_near_its_clock_though_it_gets_too_many_ticks_or_too_few) {
  for (const int64_t between_ticks : {3, 5}) {
    SharedAccount with_perf{.tolerance = 32, .tick = 4};
    CpuAccount own{};
    int64_t farthest = 0;
    for (int64_t used = between_ticks; used <= 1000; used += between_ticks) {
      const auto owed = [&] { return own.owed(used, 1); };
      with_perf.count(own, with_perf.trim(own, 4, true, owed), true, owed);
      farthest = std::max(farthest, std::abs(owed()));
    }
    BOOST_TEST(farthest <= 4 * with_perf.tick);
  }
}

BOOST_AUTO_TEST_CASE(a_debt_that_samples_have_made_up_does_not_have_the_next_written_off) {
  constexpr int kThreads = 4;
  for (int round = 0; round < 20; ++round) {
    for (int tid = 1; tid <= kThreads; ++tid) {
      Worker& worker = workers[tid];
      const auto owed = [&] { return thread(tid).owed; };
      // Perf samples make up for what ticks missed before the ledger last looked, and then ticks miss as much again.
      for (int i = 0; i < 100; ++i) {
        ++worker.used;
        shared.count(worker.account, shared.trim(worker.account, 1, false, owed), false, owed);
      }
      worker.used += kTolerance - 2;
    }
    ledger.settle(threads(), 0);
  }
  BOOST_TEST(unsampled.empty());
}

BOOST_AUTO_TEST_CASE(corrections_move_no_time_between_user_mode_and_the_kernel) {
  SharedAccount with_perf{.tolerance = 32, .tick = 4};
  CpuAccount own{};
  std::mt19937 random(1);
  int64_t computed = 0;
  int64_t sampled = 0;
  // It computes for 11 intervals, and then is mostly in the kernel for 18.
  for (int64_t used = 1; used <= 100'000; ++used) {
    const auto owed = [&] { return own.owed(used, 1); };
    const bool computes = used % 29 < 11;
    const auto is_in_kernel = [&] { return !computes && random() % 10 != 0; };
    const int64_t count = is_in_kernel() ? 0 : with_perf.count(own, with_perf.trim(own, 1, false, owed), false, owed);
    if (used % 4 == 0 && is_in_kernel()) with_perf.count(own, with_perf.trim(own, 4, true, owed), true, owed);
    computed += computes ? 1 : 0;
    sampled += computes ? count : 0;
  }
  BOOST_TEST(std::abs(sampled - computed) <= computed / 200);
}

BOOST_AUTO_TEST_CASE(a_thread_that_stays_awake_is_not_charged_for_the_ticks_of_others) {
  constexpr int64_t kIntervalNs = 1000;
  for (const int one_sampled_in : {1, 5}) {
    TickWeights ticks{};
    int64_t counted = 0;
    // A tick stands for 4 intervals, of which the thread has had 2.5.
    for (int64_t tick = 1; tick <= 1000; ++tick) {
      if (tick % one_sampled_in == 0) {
        counted += ticks.weigh(4, tick * 2500, kIntervalNs);
      } else {
        ticks.skip(4);
      }
    }
    BOOST_TEST(std::abs(counted - 2500 / one_sampled_in) <= 2);
    // After a sleep, it may have run for any time that no tick saw.
    BOOST_TEST(ticks.weigh(4, std::nullopt, kIntervalNs) == 4);
    BOOST_TEST(ticks.weigh(4, 9'000'000, kIntervalNs) == 4);
  }
}

BOOST_AUTO_TEST_CASE(one_slow_turn_does_not_put_off_the_next_and_two_do) {
  Pacing pacing(500);
  std::vector<uint64_t> pauses;
  std::ranges::transform(std::array{900, 2, 900, 2, 40, 50}, std::back_inserter(pauses),
                         [&](uint64_t cost) { return pacing.pause_after(cost); });
  BOOST_TEST(pauses == (std::vector<uint64_t>{0, 1000, 1000, 1000, 1000, 20'000}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
