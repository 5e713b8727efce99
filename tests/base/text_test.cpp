#include "base/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/scratch_dir.hpp"

namespace hotseam {
namespace {

// By glibc's decoder, which refuses surrogates and overlong forms.
bool is_utf8(std::string text) {
  iconv_t converter = iconv_open("UTF-16LE", "UTF-8");
  std::string wide(text.size() * 2, '\0');
  char* in = text.data();
  char* out = wide.data();
  size_t in_left = text.size();
  size_t out_left = wide.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return in_left == 0;
}

std::string random_text(std::mt19937& random, std::string_view alphabet, size_t longest) {
  std::string text(random() % (longest + 1), '\0');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

BOOST_AUTO_TEST_SUITE(text)

BOOST_AUTO_TEST_CASE(printable_keeps_text_and_mends_the_rest) {
  BOOST_CHECK_EQUAL(printable("größe 名前 😀"), "größe 名前 😀");
  BOOST_CHECK_EQUAL(printable("\xed\xa0\xbd\xed\xb8\x80"), "😀");  // as the JVM holds it
  BOOST_CHECK_EQUAL(printable("a\n\x1b[2J\xc0\x80\xc2\x9b"), "a\\x0a\\x1b[2J\\x00\\x9b");
  BOOST_CHECK_EQUAL(printable("\xff-\xed\xa0\xbd-\xc1\x81"), "\ufffd-\ufffd-\ufffd");
}

BOOST_AUTO_TEST_CASE(printable_makes_one_line_of_utf8_from_any_bytes) {
  BOOST_REQUIRE(!is_utf8("\xed\xa0\xbd"));
  std::mt19937 random(5);
  for (int round = 0; round < 5000; ++round) {
    const std::string bytes =
        random_text(random, "a\n\x7f\x80\x8f\x90\xa0\xb0\xbf\xc0\xc2\xe0\xed\xf0\xf4\xf5\xff", 10);
    const std::string shown = printable(bytes);
    const bool has_control = std::any_of(shown.begin(), shown.end(), [](uint8_t c) { return c < 0x20 || c == 0x7f; });
    BOOST_REQUIRE_MESSAGE(is_utf8(shown) && !has_control && printable(shown) == shown, hex_of_bytes(bytes));
  }
}

BOOST_AUTO_TEST_CASE(the_shell_reads_shell_words_back) {
  std::mt19937 random(6);
  std::string command = "printf '%s|'";
  std::string expected;
  for (int round = 0; round < 300; ++round) {
    const std::string word = random_text(random, "q7 '\"\\$*?~#=%{},!\n\t", 6);
    command += " " + shell_word(word);
    expected += word + "|";
  }
  const test::ScratchDir dir;
  BOOST_REQUIRE_EQUAL(std::system((command + " >" + shell_word(dir / "words")).c_str()), 0);
  BOOST_CHECK_EQUAL(test::contents_of(dir / "words"), expected);
  BOOST_CHECK_EQUAL(shell_word("--file=/a/b.html"), "--file=/a/b.html");
}

BOOST_AUTO_TEST_CASE(nearest_forgives_slips_case_and_abbreviations) {
  const std::vector<std::string_view> names{"file", "title", "interval", "include"};
  BOOST_CHECK_EQUAL(nearest("titel", names), "title");
  BOOST_CHECK_EQUAL(nearest("INCLUDE", names), "include");
  BOOST_CHECK_EQUAL(nearest("int", names), "interval");
}

BOOST_AUTO_TEST_CASE(only_what_is_near_is_suggested) {
  const std::vector<std::string_view> names{"run", "to", "interval"};
  for (const char* word : {"rn", "rnu", "runn", "intreval", "intervl", "int"})
    BOOST_TEST(near_match(word, names).has_value(), word);
  for (const char* word : {"", "x", "go", "zzzzqqq", "runaway", "inside"}) BOOST_TEST(!near_match(word, names), word);
  BOOST_CHECK_EQUAL(suggestion("rnu", names, "see the help"), "; did you mean 'run'?");
  BOOST_CHECK_EQUAL(suggestion("rnu", {}, "see the help"), "; see the help");
}

BOOST_AUTO_TEST_CASE(split_trim_and_hex) {
  BOOST_CHECK(split(",a,,b", ',') == (std::vector<std::string_view>{"", "a", "", "b"}));
  BOOST_CHECK_EQUAL(trim(" \ta b\r\n"), "a b");
  BOOST_CHECK_EQUAL(trim("  "), "");
  BOOST_CHECK_EQUAL(hex(0) + " " + hex(UINT64_MAX), "0 ffffffffffffffff");
  BOOST_CHECK_EQUAL(hex_of_bytes("\x01\xfe"), "01fe");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
