#include <sys/mman.h>

#include <boost/test/unit_test.hpp>
#include <cstring>
#include <random>
#include <thread>

#include "agent/events/deopt/invalid_callers.hpp"
#include "agent/events/deopt/nmethod_watch.hpp"
#include "agent/patch/module_extent.hpp"
#include "agent/patch/pointer_patch.hpp"
#include "agent/record/held_invalidations.hpp"
#include "hotspot/arch.hpp"
#include "hotspot/layout/deopt_layout.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using unwind::AddressRange;
using unwind::ProcessMemory;

constexpr size_t kPage = 4096;

int one() {
  return 1;
}
int two() {
  return 2;
}

// Executable memory, written from its start.
class Code {
 public:
  Code()
      : start_(static_cast<uint8_t*>(
            mmap(nullptr, kPage, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {}
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;
  ~Code() { munmap(start_, kPage); }

  Code& bytes(std::initializer_list<uint8_t> list) {
    for (const uint8_t byte : list) start_[size_++] = byte;
    return *this;
  }
  template <class T>
  Code& value(T number) {
    std::memcpy(start_ + size_, &number, sizeof number);
    size_ += sizeof number;
    return *this;
  }
  Address at(size_t offset) const { return reinterpret_cast<Address>(start_) + offset; }
  AddressRange written() const { return {at(0), at(size_)}; }
  int run() const { return reinterpret_cast<int (*)()>(start_)(); }

 private:
  uint8_t* start_;
  size_t size_ = 0;
};

// Flips the patch while another thread runs the code, which must only ever reach one of the two functions.
void check_redirection(const Code& code, const hotspot::RuntimeCall& call) {
  const Result<hotspot::CallPatch> patch = hotspot::CallPatch::prepare(call, reinterpret_cast<void*>(two));
  BOOST_REQUIRE(patch);
  const std::string before(reinterpret_cast<const char*>(code.at(0)), kPage);
  BOOST_TEST(code.run() == 1);
  patch->apply();
  BOOST_TEST(code.run() == 2);

  std::atomic<bool> is_done = false;
  int others = 0;
  std::thread runner([&] {
    while (!is_done) others += (code.run() - 1) / 2 != 0 ? 1 : 0;
  });
  for (int i = 0; i < 20000; ++i) i % 2 == 0 ? patch->apply() : patch->restore();
  is_done = true;
  runner.join();
  BOOST_TEST(others == 0);
  BOOST_TEST(code.run() == 1);
  BOOST_TEST(before == std::string(reinterpret_cast<const char*>(code.at(0)), kPage));
}

}  // namespace

BOOST_AUTO_TEST_CASE(only_the_noted_caller_of_the_same_thread_is_spared_a_walk) {
  constexpr uint64_t kThread = 0x7f0000001000;
  InvalidCallers callers;
  BOOST_TEST(callers.distance_of(kThread, {64, 500, 7}) == 0U);
  callers.note(kThread, {64, 500, 7}, 3);
  BOOST_TEST(callers.distance_of(kThread, {64, 500, 7}) == 3U);
  for (const InvalidCallers::Frame other : {InvalidCallers::Frame{80, 500, 7}, {64, 501, 7}, {64, 500, 8}}) {
    BOOST_TEST(callers.distance_of(kThread, other) == 0U);
  }
  // So many that some share its slot.
  uint32_t distances = 0;
  for (uint64_t i = 1; i < 20'000; ++i) distances += callers.distance_of(kThread + i * 8, {64, 500, 7});
  BOOST_TEST(distances == 0U);
  callers.note(kThread, {}, 4);
  BOOST_TEST(callers.distance_of(kThread, {64, 500, 7}) == 0U);
}

BOOST_AUTO_TEST_CASE(only_ud0_after_a_call_shows_who_invalidates) {
  const auto is_closed = [](std::initializer_list<uint8_t> instructions) {
    Code code;
    code.bytes({0x90, 0x90, 0x90, 0x90, 0x90}).bytes(instructions);
    return hotspot::has_closed_call(ProcessMemory::through_kernel(), {code.at(5), code.written().end});
  };
  BOOST_TEST(is_closed({0xe8, 1, 0, 0, 0, 0x0f, 0xff, 0x00, 0, 0, 0, 0, 0}));
  // The no-op of a call that is in use, and an entry barrier whose value looks like ud0.
  BOOST_TEST(!is_closed({0xe8, 1, 0, 0, 0, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0}));
  BOOST_TEST(!is_closed({0x41, 0x81, 0x7f, 0x20, 0x0f, 0xff, 0x00, 0x00}));
}

BOOST_AUTO_TEST_CASE(a_line_shows_closed_code_wherever_that_lies_in_it) {
  for (size_t at = 0; at + 3 <= 64; ++at) {
    const auto shows = [at](std::initializer_list<uint8_t> written) {
      alignas(64) std::array<uint8_t, 64> line{};
      std::copy(written.begin(), written.end(), line.begin() + at);
      return hotspot::may_show_closed_code(reinterpret_cast<unwind::Address>(line.data()));
    };
    BOOST_TEST(shows({0x0f, 0xff, 0x00}));
    BOOST_TEST(shows({0xe9}) == (at % 4 == 0));
    BOOST_TEST(!shows({0x0f, 0x1f, 0xff}));
    BOOST_TEST(!shows({0xe8, 0xff, 0x0f}));
  }
}

BOOST_AUTO_TEST_CASE(a_near_call_is_found_and_redirected_across_a_cache_line) {
  Code code;
  // The lea's displacement looks like a call, to whatever follows.
  code.bytes({0x55, 0x48, 0x8d, 0x84, 0x24, 0xe8, 0, 0, 0});
  while (code.written().end != code.at(61)) code.bytes({0x90});
  code.bytes({0xe8}).value(int32_t{2}).bytes({0x5d, 0xc3});
  code.bytes({0xb8}).value(int32_t{1}).bytes({0xc3});
  const auto calls = hotspot::calls_into(ProcessMemory::through_kernel(), code.written(), {1, UINT64_MAX});
  BOOST_REQUIRE(calls.size() == 1U);
  BOOST_TEST(calls[0].target == code.at(68));
  BOOST_TEST(hotspot::callee_before(ProcessMemory::through_kernel(), code.at(66)) == code.at(68));
  BOOST_TEST(hotspot::calls_into(ProcessMemory::through_kernel(), code.written(), {1, 2}).empty());
  check_redirection(code, calls[0]);
}

BOOST_AUTO_TEST_CASE(a_far_call_is_found_and_redirected_through_either_register) {
  for (const bool through_r10 : {true, false}) {
    Code code;
    code.bytes({0x55});
    (through_r10 ? code.bytes({0x49, 0xba}) : code.bytes({0x48, 0xb8})).value(code.at(64));
    (through_r10 ? code.bytes({0x41, 0xff, 0xd2}) : code.bytes({0xff, 0xd0})).bytes({0x5d, 0xc3});
    while (code.written().end != code.at(64)) code.bytes({0x90});
    code.bytes({0xb8}).value(int32_t{1}).bytes({0xc3});
    const auto calls = hotspot::calls_into(ProcessMemory::through_kernel(), code.written(), {1, UINT64_MAX});
    BOOST_REQUIRE(calls.size() == 1U);
    BOOST_TEST(calls[0].is_far);
    check_redirection(code, calls[0]);
  }
}

BOOST_AUTO_TEST_CASE(calls_in_random_bytes_lie_within_them) {
  std::mt19937 random(7);
  for (int round = 0; round < 100; ++round) {
    Code code;
    for (int i = 0; i < 200; ++i) code.bytes({static_cast<uint8_t>(random() % 4 == 0 ? 0xe8 : random())});
    for (const auto& call : hotspot::calls_into(ProcessMemory::through_kernel(), code.written(), {1, UINT64_MAX})) {
      BOOST_TEST((call.operand > code.at(0) && call.operand < code.at(216)));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_pointer_that_another_tool_has_patched_since_stays_chained) {
  static int (*variable)() = one;
  const auto place = reinterpret_cast<Address>(&variable);
  BOOST_TEST(extent_of(&variable).variables.contains(place));
  PointerPatch<int()> patch;
  patch.apply(place, two);
  BOOST_TEST((variable == two && patch.original() == one));
  patch.restore();
  BOOST_TEST((variable == one));

  patch.apply(place, two);
  int (*const other)() = [] { return 3; };
  variable = other;
  patch.restore();
  // Taking the other tool's function for the original would make the two call each other for ever.
  patch.apply(place, two);
  BOOST_TEST((variable == other && patch.original() == one));
}

BOOST_AUTO_TEST_CASE(a_watched_nmethod_is_taken_once) {
  const auto watch = std::make_unique<NmethodWatch>();
  BOOST_TEST((watch->add(0x100) && watch->add(0x200) && watch->add(0x100)));
  BOOST_TEST((watch->replace_newest(0x300) == 0U && watch->add(0x300)));
  watch->mark_old(0x200);
  // The writer's round may fall between an invalidation and its invalidator's check, and must not report it.
  BOOST_TEST((!watch->is_seen_again(0x100) && watch->is_seen_again(0x100) && !watch->is_seen_again(0x400)));
  std::vector<std::pair<Address, bool>> seen;
  watch->for_each([&](Address nmethod, bool is_old) { seen.emplace_back(nmethod, is_old); });
  BOOST_TEST((seen == decltype(seen){{0x100, false}, {0x200, true}, {0x300, false}}));
  BOOST_TEST((watch->take(0x200) && !watch->take(0x200)));
  watch->drop_if([](Address) { return true; });
  BOOST_TEST((!watch->take(0x100) && watch->take(0x300)));

  size_t added = 0;
  while (added < 10000 && watch->add(0x1000 + added * 8)) ++added;
  BOOST_TEST(added == 4096U);
}

BOOST_AUTO_TEST_CASE(a_cause_releases_only_its_own_action) {
  HeldInvalidations held;
  held.hold(10, {1, 7}, "earlier action");
  held.hold(20, {3, 8}, "other thread");
  held.hold(30, {3, 7}, "this action");
  std::string released;
  const auto note = [&](std::string_view message) { released.append(message).append(";"); };
  held.release_those_of({3, 7}, note);
  held.release_before(15, note);
  BOOST_TEST(released == "this action;earlier action;");
}

BOOST_AUTO_TEST_CASE(a_trap_request_has_its_reason_above_its_action) {
  hotspot::DeoptLayout layout;
  layout.reasons[23] = "unstable_if";
  // What C2 passes for this trap on JDK 17, and the same with a debug id of JVMCI's.
  for (const int32_t request : {-187, -187 - (5 << 8)}) {
    BOOST_TEST(layout.words_for(request).reason == "unstable_if");
    BOOST_TEST(layout.words_for(request).action == "reinterpret");
  }
  BOOST_TEST(layout.words_for(12).reason == "unloaded");
  BOOST_TEST(layout.words_for(~7).action == "unknown");
}

}  // namespace hotseam::agent
