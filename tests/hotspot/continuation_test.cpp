// Virtual threads' frozen frames, and the references that lead to them.
#include <boost/test/unit_test.hpp>

#include "tests/hotspot/scene.hpp"

namespace hotseam::test {
namespace {

using namespace unwind;

BOOST_AUTO_TEST_SUITE(continuations)

BOOST_AUTO_TEST_CASE(a_virtual_thread_ends_at_the_return_barrier) {
  Scene jvm(Dialect::jdk25);
  jvm.pc = jvm.stub("StubRoutines (continuation stubs)", "", 0) + 32;
  jvm.call_compiled("A.task", 2);
  jvm.call_native(Scene::kPlain);
  BOOST_CHECK_EQUAL(jvm.observer.walk().text, "plain | c2 A.task@2:100 | [broken: virtual thread]");
}

// A continuation with one frame on the stack, one in its newest chunk, and two in the chunk before.
struct Mounted : Scene {
  Mounted() : Scene(Dialect::jdk25) {
    hotspot::ContinuationLayout& at = threads.continuations;
    const Address stubs = stub("StubRoutines (continuation stubs)", "", 0);
    at = {.entry = static_cast<hotspot::Offset>(allocate(kWord) - thread),
          .stubs = {stubs, stubs + 64},
          .enter_code = allocate(kWord),
          .yield_code = allocate(kWord),
          .outermost_method = method("Continuation.enter"),
          .newest_chunk = 16,
          .chunk_parent = 8,
          .chunk_size = 16,
          .chunk_sp = 20,
          .chunk_bottom = 24,
          .chunk_frames = 32};
    const Address enter = nmethod({method("Continuation.enterSpecial", 0)});
    memory.put(at.enter_code, enter - kBlobHeader);
    call_blob(enter + 16);
    entry = sp();
    memory.put(thread + at.entry, entry);
    memory.put(entry + hotspot::ContinuationLayout::kParentEntry, 0);
    const Address continuation = allocate(32);
    memory.put(entry + hotspot::ContinuationLayout::kEntryObject, continuation);

    // An interpreted frame of 12 words, whose caller's frame begins 2 words past its own end.
    older = chunk(2 + 12 + 2 + kFrameWords, 0);
    const Address words = older + at.chunk_frames;
    const Address task = method("A.task");
    const Address frame = words + 12 * kWord;
    memory.put<std::array<Address, 2>>(words, {12, interpreter + 0x100});
    memory.put(frame - 8, 4);
    memory.put(frame - 24, task);
    memory.put(frame + layout.interpreter.locals_slot(), 3);
    memory.put(frame + layout.interpreter.bcp_slot, bytecodes_of(task) + 11);
    memory.put(frame + 8, nmethod({at.outermost_method, Tier::c1, false, {{16, {{at.outermost_method, 1}}}}}) + 16);

    const Address newer = chunk(2 + kFrameWords, older);
    const Address middle = method("A.middle");
    memory.put(newer + at.chunk_frames + kWord, nmethod({middle, Tier::c2, false, {{16, {{middle, 3}}}}}) + 16);
    memory.put(continuation + at.newest_chunk, newer);
    pc = stubs + 32;
    call_compiled("A.leaf", 2);
    call_native(kPlain);
  }

  Address chunk(uint32_t size, Address parent) {
    const Address object = allocate(32 + size * kWord);
    memory.put(object + 8, parent);
    memory.put<std::array<uint32_t, 3>>(object + 16, {size, 2, size});
    return object;
  }

  Address entry;
  Address older;
};

BOOST_FIXTURE_TEST_CASE(frozen_frames_lie_between_the_thawed_ones_and_the_carrier, Mounted) {
  const std::string inner = "plain | c2 A.leaf@2:100 | c2 A.middle@3:100 | ";
  const std::string frozen = inner + "int A.task@11:101 | c1 Continuation.enter@1:100 | ";
  const std::string carrier = "native Continuation.enterSpecial";
  expect(frozen + carrier);
  BOOST_CHECK_EQUAL(observer.walk(3).text, inner + "[truncated]");

  // As when the collector has moved it, and cleared its place.
  const std::string saved = memory.text({older, 32});
  memory.write(older, std::string(32, '\0'));
  BOOST_CHECK_EQUAL(observer.walk().text, inner + "[broken: virtual thread]");
  memory.write(older, saved);

  memory.put(thread + layout.thread.anchor + layout.thread.anchor_sp, entry);
  expect("plain | " + carrier);
}

BOOST_FIXTURE_TEST_CASE(a_damaged_chunk_ends_the_walk, Mounted) {
  std::mt19937_64 random(5);
  const size_t whole = observer.walk().count;
  for (int round = 0; round < 2000; ++round) {
    const Address place = older + random() % 26 * kWord;
    const Address saved = memory.word(place);
    memory.put(place, round % 3 == 0 ? random() : round % 3 == 1 ? random() % 40 - 20 : older);
    const WalkResult walk = observer.walk();
    BOOST_TEST_REQUIRE((walk.end != WalkEnd::whole || walk.count >= whole), walk.text);
    memory.put(place, saved);
  }
}

BOOST_AUTO_TEST_CASE(an_outdated_reference_leads_through_its_generations_forwarding) {
  constexpr Address kTables = 0x10000;
  constexpr Address kRecord = kTables + 0x100;
  constexpr Address kField = kTables + 0x200;
  constexpr Address kHeap = Address{1} << 42;
  constexpr Address kPage = 2 << 20;
  FakeMemory memory;
  memory.map(kTables, 0x1000);
  const hotspot::ReferenceLayout layout{.collector = hotspot::ReferenceLayout::Collector::generational_zgc,
                                        .zgc = {kHeap - 1, kField + 8, {kTables, kTables + 0x80}, 0, 8, 16, 24}};
  memory.put(kTables + kWord, kRecord);
  // With every entry in use, the one wanted is found wherever the search begins.
  const auto entry = [](Address place, Address to) { return place << 46 | to << 1 | 1; };
  memory.put<std::array<Address, 5>>(kRecord, {kPage, 3, 2, entry(1, 0x7000), entry(8, 0x9000)});
  memory.put(kField + 8, 0x2000);
  const auto follow = [&](Address offset, int colour) {
    Reads in(memory);
    memory.put(kField, (kHeap + offset) << (13 + colour) | 0x1000 << colour);
    const Address object = hotspot::References(in, layout).in_field(kField);
    return in.ok() ? object - kHeap : 0;
  };
  BOOST_TEST(follow(kPage + 64, 1) == kPage + 64);  // up to date
  BOOST_TEST(follow(kPage + 64, 0) == 0x9000U);     // the young generation has moved on
  BOOST_TEST(follow(kPage + 64, 3) == kPage + 64);  // only the old one has
  BOOST_TEST(follow(kPage + 8, 2) == 0x7000U);
  BOOST_TEST(follow(2 * kPage, 0) == 2 * kPage);
  BOOST_TEST(follow(kPage + 16, 0) == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::test
