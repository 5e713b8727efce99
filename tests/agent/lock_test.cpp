#include <boost/test/unit_test.hpp>
#include <map>
#include <random>

#include "agent/bytecode/class_file.hpp"
#include "agent/events/lock/lock_capture.hpp"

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

  std::string file() const { return "\xca\xfe\xba\xbe\0\0\0\x41"s + u2(count) + pool + rest; }

  std::string pool;
  std::string rest = "the rest";
  size_t count = 1;
  size_t call_at = 0;
};

// What lies between a class's pool and its methods.
std::string random_interfaces_and_fields(std::mt19937& random) {
  const size_t interfaces = random() % 4;
  size_t fields = random() % 6;
  std::string bytes = "flname" + u2(interfaces) + std::string(2 * interfaces, 'i') + u2(fields);
  for (; fields != 0; --fields) {
    size_t attributes = random() % 3;
    for (bytes += "flname" + u2(attributes); attributes != 0; --attributes) {
      const size_t size = random() % 300;
      bytes += "at" + u4(size) + std::string(size, 'x');
    }
  }
  return bytes;
}

OpenWait wait_of(uint64_t thread, WaitKind kind, uint64_t since_ns = 0) {
  return {.kind = kind, .waiter = {.id = thread}, .since_ns = since_ns};
}

std::vector<OpenWait> waits_in(WaitTable& table, bool timed) {
  std::vector<OpenWait> waits;
  table.for_each(timed, [&](const OpenWait& wait) { waits.push_back(wait); });
  return waits;
}

BOOST_AUTO_TEST_SUITE(locks)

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

BOOST_AUTO_TEST_CASE(a_wrapper_gets_the_calls_and_becomes_the_first_method) {
  std::mt19937 random(6);
  const auto wrap = [](const std::string& file) {
    return wrap_calls(file, kCalled, "outer", [](NewConstants& /*pool*/) { return "new method"s; });
  };
  for (int round = 0; round < 300; ++round) {
    RandomClass subject(random);
    const std::string middle = random_interfaces_and_fields(random);
    subject.rest = middle.substr(0, random() % (middle.size() + 1));
    BOOST_REQUIRE(!wrap(subject.file()));
    subject.rest = middle + u2(255) + "old methods";
    const Result<std::string> edited = wrap(subject.file());
    subject.pool.replace(subject.call_at + 2, 2, u2(subject.count + 2));
    subject.pool += "\1\0\5outer\1\0\3()V\14"s + u2(subject.count) + u2(subject.count + 1);
    subject.count += 3;
    subject.rest = middle + u2(256) + "new methodold methods";
    BOOST_REQUIRE(edited && *edited == subject.file());
  }
}

BOOST_AUTO_TEST_CASE(the_parts_of_waits_add_up_to_their_times) {
  WaitTable table;
  std::map<uint64_t, uint64_t> began;
  std::vector<OpenWait> copies;
  uint64_t waited = 0;
  uint64_t in_parts = 0;
  std::mt19937 random(4);
  for (uint64_t now = 1; now < 5000 || !began.empty(); ++now) {
    const uint64_t thread = random() % 130 + 1;
    if (const auto open = began.extract(thread)) {
      waited += now - open.mapped();
      in_parts += now - table.close(thread, WaitKind::park).value_or(OpenWait{}).since_ns;
    } else if (now < 5000) {
      BOOST_REQUIRE(!table.open(wait_of(thread, WaitKind::park, now)));
      began[thread] = now;
    }
    if (now % 100 != 0) continue;
    // Some of these have ended by now, and their threads have begun other waits.
    for (const OpenWait& copy : copies) {
      const bool is_same = began.contains(copy.waiter.id) && began[copy.waiter.id] <= now - 100;
      const std::optional<uint64_t> since = table.take_so_far(copy, now);
      BOOST_REQUIRE(since.has_value() == is_same);
      in_parts += now - since.value_or(now);
    }
    copies = waits_in(table, true);
    BOOST_REQUIRE(copies.size() == began.size());
  }
  BOOST_TEST(in_parts == waited);
}

BOOST_AUTO_TEST_CASE(a_thread_has_one_wait_for_a_monitor_and_one_for_another_lock) {
  WaitTable table;
  const auto kind_of = [](const std::optional<OpenWait>& wait) { return wait ? static_cast<int>(wait->kind) : -1; };
  BOOST_TEST(!table.open(wait_of(7, WaitKind::reentry)));
  BOOST_TEST(!table.open(wait_of(7, WaitKind::signal)));
  BOOST_TEST(kind_of(table.open(wait_of(7, WaitKind::monitor))) == static_cast<int>(WaitKind::reentry));
  BOOST_TEST(kind_of(table.open(wait_of(7, WaitKind::reentry), false)) == static_cast<int>(WaitKind::reentry));
  BOOST_TEST(kind_of(table.open(wait_of(7, WaitKind::acquire))) == static_cast<int>(WaitKind::signal));
  BOOST_TEST(waits_in(table, false).empty());

  // The parks inside an acquire are part of it.
  BOOST_TEST(kind_of(table.open(wait_of(7, WaitKind::park))) == static_cast<int>(WaitKind::park));
  BOOST_TEST(!table.close(7, WaitKind::park));
  BOOST_TEST(kind_of(table.close(7, WaitKind::acquire)) == static_cast<int>(WaitKind::acquire));
  BOOST_TEST(kind_of(table.close(7, WaitKind::monitor)) == static_cast<int>(WaitKind::monitor));
  BOOST_TEST(waits_in(table, true).empty());
}

BOOST_AUTO_TEST_CASE(a_notified_thread_is_timed_once) {
  WaitTable table;
  table.open(wait_of(7, WaitKind::notify));
  const OpenWait asleep = waits_in(table, false).at(0);
  table.time_from(asleep, 40);
  table.time_from(asleep, 50);
  BOOST_TEST(waits_in(table, false).empty());
  BOOST_TEST(table.close(7, WaitKind::monitor).value_or(OpenWait{}).since_ns == 40U);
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

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
