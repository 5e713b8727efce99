#include <boost/test/unit_test.hpp>
#include <random>

#include "symbols/common/function_name.hpp"
#include "symbols/dwarf/aranges_cache.hpp"

namespace hotseam::symbols {
namespace {

struct Range {
  uint64_t begin;
  uint64_t end;
  uint64_t unit;
  bool operator==(const Range&) const = default;
};

RangeScan scan_of(const std::vector<Range>& ranges, int& scans) {
  return [&](const RangeVisitor& visit) {
    ++scans;
    for (const Range& range : ranges) visit(range.begin, range.end, range.unit);
  };
}

template <size_t Limit>
void* reallocate_up_to(void* memory, size_t size) {
  return size <= Limit ? std::realloc(memory, size) : nullptr;
}

void put(std::string& bytes, uint64_t value, size_t size) {
  bytes.append(reinterpret_cast<const char*>(&value), size);
}

// One set of .debug_aranges, as section 6.1.2 of DWARF 5 lays it out.
std::string set_of(const std::vector<Range>& ranges, bool is_dwarf64, uint16_t version = 2) {
  const size_t offset_size = is_dwarf64 ? 8 : 4;
  std::string set = is_dwarf64 ? "\xff\xff\xff\xff" : "";
  const size_t length_at = set.size();
  put(set, 0, offset_size);
  put(set, version, 2);
  put(set, ranges[0].unit, offset_size);
  put(set, 8, 2);
  set.resize((set.size() + 15) / 16 * 16);
  for (const Range& range : ranges) {
    put(set, range.begin, 8);
    put(set, range.end - range.begin, 8);
  }
  set.append(16, '\0');
  std::string length;
  put(length, set.size() - length_at - offset_size, offset_size);
  return set.replace(length_at, offset_size, length);
}

std::vector<Range> ranges_in(std::string_view section) {
  std::vector<Range> ranges;
  scan_aranges(section, [&](uint64_t begin, uint64_t end, uint64_t unit) { ranges.push_back({begin, end, unit}); });
  return ranges;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(aranges)

BOOST_AUTO_TEST_CASE(the_cache_is_built_once_by_the_first_look_up) {
  const std::vector<Range> ranges{{300, 400, 3}, {100, 200, 1}};
  int scans = 0;
  ArangesCache cache(scan_of(ranges, scans));
  BOOST_TEST(scans == 0);
  BOOST_CHECK(cache.find_unit(100) == 1U);
  BOOST_CHECK(cache.find_unit(399) == 3U);
  for (const uint64_t outside : {0, 99, 200, 299, 400}) BOOST_CHECK(!cache.find_unit(outside));
  BOOST_TEST(scans == 1);
}

BOOST_AUTO_TEST_CASE(a_cache_without_memory_scans_and_answers_the_same) {
  constexpr uint64_t kSpace = 3000;
  std::mt19937_64 random(1);
  std::vector<Range> ranges;
  std::vector<std::optional<uint64_t>> owner(kSpace);
  for (int count = 0; count < 300; ++count) {
    const uint64_t begin = random() % (kSpace - 400);
    const Range range =
        ranges.emplace_back(Range{begin, begin + 1 + random() % (count % 60 == 0 ? 300 : 12), random()});
    for (uint64_t at = range.begin; at < range.end; ++at) {
      owner[at] = std::min(owner[at].value_or(UINT64_MAX), range.unit);
    }
  }
  // Memory enough, none at all, and none left after the table has grown once.
  for (const Reallocate memory : {&reallocate_up_to<SIZE_MAX>, &reallocate_up_to<0>, &reallocate_up_to<5000>}) {
    int scans = 0;
    ArangesCache cache(scan_of(ranges, scans), memory);
    for (uint64_t at = 0; at < kSpace; ++at) BOOST_REQUIRE(cache.find_unit(at) == owner[at]);
    const bool has_memory = memory == &reallocate_up_to<SIZE_MAX>;
    BOOST_CHECK(cache.state() == (has_memory ? ArangesCache::State::kBuilt : ArangesCache::State::kFailed));
    BOOST_TEST(scans == (has_memory ? 1 : 1 + kSpace));
  }
}

BOOST_AUTO_TEST_CASE(the_section_is_read_past_holes_and_unknown_sets_and_up_to_a_cut) {
  const std::string section = set_of({{16, 32, 7}, {0, 0, 7}, {64, 80, 7}}, false) + set_of({{1, 2, 8}}, false, 9) +
                              set_of({{96, 99, uint64_t{1} << 40}}, true);
  const std::vector<Range> expected{{16, 32, 7}, {64, 80, 7}, {96, 99, uint64_t{1} << 40}};
  BOOST_CHECK(ranges_in(section) == expected);
  for (size_t size = 0; size < section.size(); ++size) {
    const std::vector<Range> found = ranges_in(section.substr(0, size));
    BOOST_REQUIRE(found.size() < expected.size() && std::equal(found.begin(), found.end(), expected.begin()));
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(function_names)

constexpr std::pair<std::string_view, std::string_view> kShortNames[] = {
    {"", ""},
    {"malloc", "malloc"},
    {"void ns::Class<T>::method(int) const [clone .cold]", "ns::Class<T>::method"},
    {"unsigned long const* A::f<int (*)(char)>(int (*)(char)) const &&", "A::f<int (*)(char)>"},
    {"(anonymous namespace)::A (anonymous namespace)::f<int>(int)", "(anonymous namespace)::f<int>"},
    {"a::(anonymous namespace)::B::~B()", "a::(anonymous namespace)::B::~B"},
    {"A[abi:v1]::name[abi:cxx11]() const", "A::name"},
    {"f(int) [clone .isra.0] [clone .cold]", "f"},
    {"read.part.0.cold", "read"},
    {"read.llvm.12345", "read"},
    {"main.(*Server).partition", "main.(*Server).partition"},
    {"operator_count(int)", "operator_count"},
    {"cooperator(int)", "cooperator"},
    {"A::operator()(int) const", "A::operator()"},
    {"A::operator[](unsigned long)", "A::operator[]"},
    {"A::operator->() const", "A::operator->"},
    {"A::operator*() const", "A::operator*"},
    {"operator>>(A&, int)", "operator>>"},
    {"operator<=>(A, A)", "operator<=>"},
    {"bool operator< <int>(A<int>, A<int>)", "operator< <int>"},
    {"S& std::operator<< <std::char_traits<char> >(S&, char)", "std::operator<< <std::char_traits<char> >"},
    {"bool operator><int>(A<int>, A<int>)", "operator><int>"},
    {"operator new[](unsigned long)", "operator new[]"},
    {"A::operator delete(void*)", "A::operator delete"},
    {"A::operator char const*() const", "A::operator char const*"},
    {"A::operator std::function<void (int)>()", "A::operator std::function<void (int)>"},
    {"A::operator void (*)(int)() const", "A::operator void (*)(int)"},
    {"A::operator void (A::*)()() const", "A::operator void (A::*)()"},
    {"operator\"\" _kb(unsigned long long)", "operator\"\" _kb"},
    {"A::f(int) const::{lambda(int, char)#2}::operator()(int, char) const", "A::f::{lambda(int, char)#2}::operator()"},
    {"auto f()::{lambda(auto:1)#1}::operator()<int>(int) const", "f::{lambda(auto:1)#1}::operator()<int>"},
    {"void each<f(int)::{lambda()#1}>(f(int)::{lambda()#1})", "each<f(int)::{lambda()#1}>"},
    {"f(int)::$_0::operator()(int) const", "f::$_0::operator()"},
    {"EnableIf<(1)<(2), void>::type f<1>(int)", "f<1>"},
    {"EnableIf<((3)>(2))&&((8)>>(1)), int*>::type f<3>()", "f<3>"},
    {"EnableIf<(3)>=(2), void>::type f<3>()", "f<3>"},
    {"void call<&A::operator>, int>(int)", "call<&A::operator>, int>"},
    {"decltype (({parm#1}->size)()) length<A*>(A*)", "length<A*>"},
    {"void (*pick<int>(int))(char)", "pick<int>"},
    {"int (A::*member<int>())(char)", "member<int>"},
    {"non-virtual thunk to A::f(int)", "non-virtual thunk to A::f"},
    {"A::f(int)@plt", "A::f@plt"},
    {"operator new(unsigned long)@plt", "operator new@plt"},
};

BOOST_AUTO_TEST_CASE(short_names_keep_only_the_qualified_name) {
  for (const auto& [full, expected] : kShortNames) {
    BOOST_TEST(short_function_name(full) == expected);
    BOOST_TEST(short_function_name(expected) == expected);
  }
}

BOOST_AUTO_TEST_CASE(any_text_has_a_short_name_that_is_no_longer) {
  std::mt19937 random(2);
  const auto piece = [&] {
    const std::string_view whole = kShortNames[random() % std::size(kShortNames)].first;
    return std::string(whole.substr(random() % (whole.size() + 1), random() % 40));
  };
  for (int round = 0; round < 20000; ++round) {
    const std::string text = piece() + piece() + piece();
    const std::string name = short_function_name(text);
    BOOST_REQUIRE_MESSAGE(name.size() <= text.size() && name.empty() == text.empty(), text);
  }
}

BOOST_AUTO_TEST_CASE(a_name_that_would_grow_without_end_stays_mangled) {
  // Each parameter is a template of the one before it, twice.
  std::string name = "_Z1f1AIiiE";
  for (const char earlier : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")) {
    name += std::string("S_IS") + earlier + "_S" + earlier + "_E";
    if (earlier == '0') BOOST_TEST(demangle(name) == "f(A<int, int>, A<A<int, int>, A<int, int> >)");
  }
  BOOST_TEST(demangle(name) == name);
}

BOOST_AUTO_TEST_CASE(only_mangled_names_are_demangled) {
  BOOST_TEST(demangle("_ZN8G1RemSet15scan_heap_rootsEj") == "G1RemSet::scan_heap_roots(unsigned int)");
  BOOST_TEST(demangle("f") == "f");
  BOOST_TEST(demangle("_Znonsense") == "_Znonsense");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace hotseam::symbols
