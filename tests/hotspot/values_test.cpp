// The values of a deoptimized frame, in a JVM on paper. jtreg/deopt/ValuesTest.java has the real ones.
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>
#include <sstream>

#include "hotspot/deopt/frame_lines.hpp"
#include "tests/unwind/fake_process.hpp"

namespace hotseam::test {
namespace {

using hotspot::HeapObject;
using hotspot::JavaText;

// One frame of `static void Shop.run(boolean, long)`, in an exception handler.
struct PaperFrame {
  // clang-format off
  enum : Address {
    kMethod = 0x1000, kConstMethod = 0x1010, kPool = 0x1080, kTags = 0x1100, kCache = 0x1120, kSymbols = 0x1140,
    kRoot = 0x1200, kShop = 0x1210, kInts = 0x1240, kFields = 0x1270, kNmethod = 0x1300, kScopes = 0x1380,
    kThread = 0x1400, kArray = 0x1410, kLists = 0x1460, kObject = 0x1600, kIntArray = 0x1620, kFlags = 0x1660,
    kEnd = 0x1700, kObjectClass = 0x7770,
  };
  // clang-format on
  static constexpr Address kCode = kConstMethod + 24;
  static constexpr Address kField = kObject + 16;

  PaperFrame() {
    memory.map(kMethod, kEnd - kMethod);
    describe_layout();
    add_method();
    add_objects();
    add_frame();
  }

  void describe_layout() {
    layout.vm.method = {0, 0, 12, 14, 16, 18, 24, 1, 0, 8, 32, 12, false, 0, 0, 2};
    layout.tables = {8, 20, 22, 0x780, 16, 32, 2, 8, 4};
    layout.pool = {16, 24, {}, {hotspot::kAbsent, 0, 2, 0}, {}};
    layout.classes = {.object_class = kRoot, .name = 0, .super = 8, .layout_helper = 24, .constants = 32, .fields = 40};
    layout.classes.array_data = 4;
    layout.classes.pool_length = 8;
    layout.classes.pool_entries = 32;
    layout.classes.symbol_body = 2;
    layout.heap.first_super = 16;
    layout.vm.nmethod = {.pc_descs = {.offset = 0},
                         .pc_descs_end = {.offset = 4},
                         .scopes = {.offset = 8},
                         .metadata = {.offset = 12},
                         .pc_desc_size = 12,
                         .pc_desc_scope = 4};
    layout.vm.deoptimizing.array = 0;
    layout.vm.code_cache.array_data = 8;
    layout.frames = {8, 40, 0, 8, 16, 8};
    layout.scopes = {8, 15, 0, 2, 9, 4, 6, true};
  }

  void add_method() {
    memory.put(kMethod, kConstMethod);
    memory.put(kConstMethod, kPool);
    memory.put<std::array<uint16_t, 8>>(kConstMethod + 8, {10, 0, 8 | 4, 22, 1, 2, 6, 3});
    // 0: iconst_0, istore_3, goto 14.  5: fast_iload 0, fconst_2, swap, invokestatic (I)D, 12: nop, return.
    // 14: return.  15, its handler: astore 4, fconst_1, fstore_3, goto 5.
    memory.write(kCode, hex("03 3e a7 00 0c e0 00 0d 5f b8 00 00 00 b1 b1 3a 04 0c 46 a7 ff f2"));
    memory.put<std::array<uint16_t, 12>>(kConstMethod + 56, {5, 9, 4, 5, 0, 4, 1, 14, 15, 15, 0, 1});

    memory.put<std::array<Address, 4>>(kPool, {kShop, 10, kTags, kCache});
    memory.write(kTags + 5, hex("01 01 01 01 01 01 01 0c 0a"));
    Address entry = kPool + 32;
    Address symbol = kSymbols;
    for (const std::string_view text : {"run", "(ZJ)V", "(I)D", "a\nb", "[I", "Shop", "I"}) {
      memory.put(entry += kWord, symbol += 16);
      memory.put<uint16_t>(symbol, text.size());
      memory.write(symbol + 2, text);
    }
    memory.put<std::array<Address, 2>>(entry + kWord, {3 << 16, 8 << 16});
    memory.put<uint16_t>(kCache, 9);
  }

  void add_objects() {
    memory.put(kRoot, kObjectClass);
    memory.put<std::array<Address, 6>>(kShop, {kSymbols + 6 * 16, 0, kObjectClass, 24, kPool, kFields});
    memory.put<std::array<Address, 4>>(kInts, {kSymbols + 5 * 16, 0, kObjectClass, 0xc0180a02});
    memory.put<std::array<uint16_t, 8>>(kFields, {6, 0, 0, 1, 5, 0, 16 << 2 | 1, 0});
    memory.put<std::array<Address, 3>>(kObject, {1, kShop, kIntArray});
    memory.put<std::array<Address, 4>>(kIntArray, {1, kInts, 1, 0xffffffff});
  }

  void add_frame() {
    memory.put<std::array<uint32_t, 10>>(kNmethod, {16, 28, kScopes - kNmethod, 32, 100, 1, 64, 0, kMethod, 0});
    // The scope; its locals, expressions and monitors; and two objects, of which the second is a merge of the first
    // with one that is written inside it.
    memory.write(kScopes + 1, hex("00 01 0d 10 20 30"));
    memory.write(kScopes + 16, hex("06 00 03 01 00 00 04 00 01 06 08 00 01"));
    memory.write(kScopes + 32, hex("03 01 00 01 00 03 00 00"));
    memory.write(kScopes + 48, hex("01 01 06 07 01"));
    memory.write(kScopes + 64, hex("02 05 07 01 02 01 01 04 00 00 09 08 00 01 00 02 02 06 07 05 09 00 02 01 00"));

    constexpr Address kJunk = 0xbad00000000;
    const Address locals = add_list({{10, kJunk + 1}, {10, 0}, {10, -5}, {10, 0x3f800000}, {12, kIntArray}, {10, 1}});
    const Address expressions = add_list({{10, 0x40000000}, {10, 0}, {10, 0x4005000000000000}});
    memory.put<std::array<Address, 4>>(unused, {1, unused + 16, 0, kObject});
    memory.put(kThread, kArray);
    memory.put<std::array<Address, 6>>(kArray, {1, 12, kMethod, unused, locals, expressions});
  }

  Address add_list(std::initializer_list<std::pair<Address, Address>> values) {
    const Address list = unused;
    Address pointer = list + 24;
    memory.put<std::array<Address, 3>>(list, {list + 8, values.size(), pointer});
    unused = pointer + values.size() * kWord;
    for (const auto& [type, bits] : values) {
      memory.put(std::exchange(pointer, pointer + kWord), unused);
      memory.put<std::array<Address, 2>>(std::exchange(unused, unused + 16), {type, bits});
    }
    return list;
  }

  std::string describe(size_t room_size = 4096) const {
    std::vector<char> room(room_size);
    const auto written = hotspot::FrameLines(memory, layout, {kThread, kNmethod, kNmethod + 100, true}, room).write();
    return std::string(room.data(), written.size) + (written.layout_check_failed ? "failed" : "");
  }

  HeapObject referent(Address stored) {
    memory.put(kField, stored);
    return hotspot::JavaHeap(memory, layout).referent_of(kField);
  }

  FakeMemory memory;
  hotspot::ValueLayout layout;
  Address unused = kLists;
};

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

std::string text_of(double value) {
  return std::string(JavaText('D', std::bit_cast<uint64_t>(value)).view());
}

std::string text_of(float value) {
  return std::string(JavaText('F', std::bit_cast<uint32_t>(value)).view());
}

BOOST_AUTO_TEST_SUITE(values)

BOOST_FIXTURE_TEST_CASE(a_frame_is_described, PaperFrame) {
  BOOST_TEST(describe() ==
             "vFrame 0: Shop.run(ZJ)V bci=12\n"
             "v - Reconstructed local 0 (BOOLEAN): true\n"
             "v - Reconstructed local 1 (LONG): -5\n"
             "v - Reconstructed local 3 (FLOAT): 1.0\n"
             "v - Reconstructed local 4 (OBJECT): [I length=1 name=a?b possibly-scalar-replaced\n"
             "v - Reconstructed local 5 (INT or FLOAT): 1 or 1.4E-45\n"
             "v - Reconstructed expression 0 (FLOAT): 2.0\n"
             "v - Reconstructed expression 1 (DOUBLE): 2.625\n"
             "v - Reconstructed monitor 0 (OBJECT): Shop scalar-replaced eliminated\n"
             "oFrame 0 local 4: [I length=1\n"
             "o - Element 0 (INT): -1\n"
             "oFrame 0 monitor 0: Shop\n"
             "o - Field run (OBJECT): [I length=1\n");
}

BOOST_FIXTURE_TEST_CASE(a_type_hidden_by_a_breakpoint_is_not_guessed, PaperFrame) {
  memory.put<uint8_t>(kCode + 18, hotspot::kBreakpoint);
  BOOST_TEST(has(describe(), "local 1 (LONG): -5\n"));
  BOOST_TEST(has(describe(), "local 3 (INT or FLOAT): 1065353216 or 1.0\n"));
  BOOST_TEST(has(describe(), "expression 1 (LONG or DOUBLE): 4613093393310941184 or 2.625\n"));
}

BOOST_AUTO_TEST_CASE(another_layout_gives_no_values) {
  using P = PaperFrame;
  // The number of frames, the bci, the method, the monitors, max_locals, the number of locals, a local's type, the pc.
  for (const Address place :
       std::initializer_list<Address>{P::kArray, P::kArray + 8, P::kArray + 16, P::kArray + 24, P::kConstMethod + 20,
                                      P::kLists + 8, P::kLists + 72, P::kNmethod + 16}) {
    PaperFrame paper;
    paper.memory.put(place, paper.memory.word(place) + 2);
    BOOST_TEST(paper.describe() == "failed");
  }
}

BOOST_FIXTURE_TEST_CASE(a_lack_of_room_is_said, PaperFrame) {
  const std::string whole = describe();
  for (size_t room = 0; room < whole.size(); ++room) {
    const std::string cut = describe(room);
    BOOST_TEST_REQUIRE(cut.size() <= room);
    if (room < 56) continue;
    const std::string before = cut.substr(0, cut.find(" - No room") - 1);
    BOOST_TEST_REQUIRE((cut.ends_with("o - No room for more fields\n") && whole.starts_with(before)));
    BOOST_TEST_REQUIRE(has(cut, "v - No room for more values\n") == !has(cut, "eliminated\n"));
  }
}

BOOST_FIXTURE_TEST_CASE(a_reference_is_followed_only_where_the_collector_would, PaperFrame) {
  using State = HeapObject::State;
  BOOST_TEST((referent(kPool).state == State::unreadable));
  BOOST_TEST((referent(kEnd).state == State::unreadable));

  memory.put<std::array<Address, 6>>(kFlags, {1, kFlags + 16, kFlags + 32, kFlags + 40, 0xe000, 16});
  layout.heap.shenandoah = kFlags;
  memory.put(kObject, kIntArray | 3);
  BOOST_TEST(referent(kObject).address == kIntArray);

  layout.heap.zgc = kFlags;
  layout.heap.load_bad_mask = {kFlags + 8, 0};
  layout.heap.load_shift = {kFlags + 8, 8};
  BOOST_TEST(referent(kIntArray << 16 | 0x1510).address == kIntArray);
  BOOST_TEST((referent(kIntArray << 16 | 0x2510).state == State::stale));
  BOOST_TEST((referent(0x2510).state == State::null));

  layout.heap.single_generation_bad_mask = {kFlags + 8, 0};
  BOOST_TEST(referent(kIntArray).address == kIntArray);
  BOOST_TEST((referent(kIntArray | 0x2000).state == State::stale));
}

BOOST_FIXTURE_TEST_CASE(a_failed_read_gives_no_wrong_value, PaperFrame) {
  const std::string truth = describe();
  const std::string vaguer =
      "v - Reconstructed local 4 (OBJECT): [I length=1 possibly-scalar-replaced\n"
      "v - Reconstructed monitor 0 (OBJECT): Shop possibly-scalar-replaced eliminated\n";
  const auto judge = [&](const std::string& text) {
    std::istringstream lines(text == "failed" ? "" : text);
    for (std::string line; std::getline(lines, line);) {
      const bool is_marked = has(line, "??") || has(line, "unreadable") || has(line, " or ");
      if (!is_marked && !has(truth + vaguer, line + "\n")) return line;
    }
    return std::string();
  };
  BOOST_CHECK_EQUAL(fault_with_failed_reads(
                        memory, [&] { return describe(); }, judge),
                    "");
}

BOOST_AUTO_TEST_CASE(damage_ends_in_whole_lines) {
  std::mt19937_64 random(4);
  const PaperFrame sound;
  std::vector<Address> used;
  PaperFrame logged = sound;
  logged.memory.log = &used;
  const std::string whole = logged.describe();

  int refused = 0;
  int changed = 0;
  for (int round = 0; round < 4000; ++round) {
    PaperFrame paper = sound;
    for (uint64_t bytes = random() % 3; bytes < 3; ++bytes) {
      // Every other round is for the bytecodes alone.
      const Address place = round % 2 == 0 ? used[random() % used.size()] : PaperFrame::kCode + random() % 22;
      paper.memory.put<uint8_t>(place, random());
    }
    if (round % 8 == 0) paper.memory.failing_read = random() % used.size();
    const std::string text = paper.describe();
    BOOST_TEST_REQUIRE(paper.memory.reads < 1'000'000U);
    refused += text == "failed";
    if (text == "failed") continue;
    changed += text != whole;
    BOOST_TEST_REQUIRE(text.ends_with('\n'));
    for (size_t line = 0; line < text.size(); line = text.find('\n', line) + 1) {
      BOOST_TEST_REQUIRE((text[line] == 'v' || text[line] == 'o'));
    }
  }
  BOOST_TEST((refused > 100 && changed > 100));
}

// The expected texts are those of JDK 25.
BOOST_AUTO_TEST_CASE(numbers_read_as_in_java) {
  for (const char* text : {"0.0", "-0.0", "2.625", "100.0", "0.001", "9.99E-4", "9999999.0", "1.0E7", "1.0E10", "NaN",
                           "Infinity", "-Infinity", "0.1", "1.0E23", "123456.7"}) {
    BOOST_TEST(text_of(std::strtod(text, nullptr)) == text);
    BOOST_TEST(text_of(std::strtof(text, nullptr)) == text);
  }
  for (const char* text : {"4.9E-324", "9.9E-324", "-1.7976931348623157E308", "0.30000000000000004"}) {
    BOOST_TEST(text_of(std::strtod(text, nullptr)) == text);
  }
  BOOST_TEST(JavaText('J', uint64_t{1} << 63).view() == "-9223372036854775808");
  BOOST_TEST(JavaText('S', 0x18000).view() == "-32768");
  BOOST_TEST(JavaText('C', '\'').view() == "'\\''");
  BOOST_TEST(JavaText('C', 0x20ac).view() == "'\\u20ac'");
}

BOOST_AUTO_TEST_CASE(any_real_number_reads_back) {
  std::mt19937_64 random(5);
  const auto check = [](auto value, auto parse) {
    if (!std::isfinite(value)) return;
    const std::string text = text_of(value);
    BOOST_TEST_REQUIRE(parse(text.c_str(), nullptr) == value);
    const bool is_plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
    const std::string digits = text.substr(0, text.find('E'));
    BOOST_TEST_REQUIRE((digits == text) == is_plain);
    BOOST_TEST_REQUIRE((has(digits, ".") && digits.back() != '.' && (digits.back() != '0' || digits.ends_with(".0"))));
  };
  for (int round = 0; round < 5000; ++round) {
    check(std::bit_cast<double>(random()), std::strtod);
    check(std::bit_cast<float>(static_cast<uint32_t>(random())), std::strtof);
    check(static_cast<double>(random() % 1000) * std::pow(10, static_cast<int>(random() % 16) - 7), std::strtod);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::test
