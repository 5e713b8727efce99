// The integer codec, the byte reader and the checksum.
#include <zlib.h>

#include <boost/test/unit_test.hpp>
#include <limits>
#include <random>
#include <vector>

#include "base/byte_reader.hpp"
#include "base/checksum.hpp"
#include "base/int_codec.hpp"

namespace hotseam {
namespace {

using namespace std::string_view_literals;

std::string random_bytes(std::mt19937_64& random, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

// Every width is as likely as any other, and zeros are common.
uint64_t random_integer(std::mt19937_64& random) {
  const uint64_t bits = random();
  return random() % 4 == 0 ? 0 : bits >> (random() % 64);
}

std::string encoded(const std::vector<uint64_t>& values) {
  IntWriter writer;
  for (const uint64_t value : values) writer.put(value);
  return writer.take();
}

BOOST_AUTO_TEST_SUITE(int_codec)

BOOST_AUTO_TEST_CASE(writes_the_documented_bytes) {
  BOOST_CHECK(encoded({0, 1, 0, 128, 129, 0, 0, 0, 5}) == "\x1a\x00\x7f\x80\x01\x01\x04"sv);
}

BOOST_AUTO_TEST_CASE(a_zero_takes_one_bit_and_a_small_value_nine) {
  BOOST_CHECK_EQUAL(encoded(std::vector<uint64_t>(800, 0)).size(), 100U);
  BOOST_CHECK_EQUAL(encoded(std::vector<uint64_t>(800, 128)).size(), 900U);
}

BOOST_AUTO_TEST_CASE(extremes_come_back) {
  using Signed = std::numeric_limits<int64_t>;
  IntWriter writer;
  writer.put(UINT64_MAX);
  for (const int64_t value : {Signed::min(), int64_t{-1}, Signed::max()}) writer.put_signed(value);
  const std::string data = writer.take();
  IntReader reader(data);
  BOOST_CHECK_EQUAL(reader.get(), UINT64_MAX);
  for (const int64_t value : {Signed::min(), int64_t{-1}, Signed::max()}) BOOST_CHECK_EQUAL(reader.get_signed(), value);
  BOOST_CHECK(reader.ok());
}

BOOST_AUTO_TEST_CASE(any_mix_of_items_comes_back_from_a_reused_writer) {
  struct Item {
    uint64_t kind;
    uint64_t number;
    std::string bytes;
  };
  std::mt19937_64 random(1);
  IntWriter writer;
  for (int round = 0; round < 500; ++round) {
    std::vector<Item> items(random() % 40);
    for (Item& item : items) {
      item = {random() % 3, random_integer(random), random_bytes(random, random() % 20)};
      if (item.kind == 0) writer.put(item.number);
      if (item.kind == 1) writer.put_signed(static_cast<int64_t>(0 - item.number));
      if (item.kind == 2) writer.put_bytes(item.bytes);
    }
    const size_t size = writer.data_size();
    const std::string data = writer.take();
    IntReader reader(data);
    bool same = data.size() == size;
    for (const Item& item : items) {
      if (item.kind == 0) same &= reader.get() == item.number;
      if (item.kind == 1) same &= reader.get_signed() == static_cast<int64_t>(0 - item.number);
      if (item.kind == 2) same &= reader.get_bytes() == item.bytes;
    }
    BOOST_REQUIRE_MESSAGE(same && reader.ok(), "round " << round);
  }
}

BOOST_AUTO_TEST_CASE(cut_data_gives_true_values_then_zeros_and_fails) {
  std::mt19937_64 random(2);
  std::vector<uint64_t> values(100);
  for (uint64_t& value : values) value = random_integer(random);
  const std::string data = encoded(values);
  for (size_t size = 0; size < data.size(); ++size) {
    const std::vector<char> cut(data.begin(), data.begin() + size);  // exact, so that ASan sees an overrun
    IntReader reader({cut.data(), cut.size()});
    bool honest = true;
    for (const uint64_t value : values) {
      const uint64_t got = reader.get();
      honest &= got == (reader.ok() ? value : 0);
    }
    BOOST_REQUIRE_MESSAGE(honest && !reader.ok(), "cut to " << size);
  }
}

BOOST_AUTO_TEST_CASE(noise_never_asks_for_more_than_it_could_hold) {
  std::mt19937_64 random(3);
  for (int round = 0; round < 2000; ++round) {
    const std::string noise = random_bytes(random, random() % 24);
    IntReader reader(noise);
    BOOST_REQUIRE(reader.get_count() <= noise.size() * 8 && reader.get_bytes().size() <= noise.size());
  }
}

BOOST_AUTO_TEST_CASE(a_count_may_be_followed_by_nothing_but_zeros) {
  std::vector<uint64_t> values(64, 0);
  values[0] = 63;
  const std::string fits = encoded(values);
  BOOST_CHECK_EQUAL(IntReader(fits).get_count(), 63U);
  values[0] = 64;
  const std::string too_many = encoded(values);
  IntReader reader(too_many);
  BOOST_CHECK(reader.get_count() == 0 && !reader.ok());
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(byte_reader)

BOOST_AUTO_TEST_CASE(reads_little_endian_and_fails_for_good) {
  ByteReader reader("\x01\x02\x03\x04\x05\x06\x07");
  BOOST_CHECK_EQUAL(reader.fixed<uint32_t>(), 0x04030201U);
  BOOST_CHECK(reader.ok() && reader.remaining() == 3);
  BOOST_CHECK_EQUAL(reader.fixed<uint32_t>(), 0U);
  BOOST_CHECK(reader.fixed<uint8_t>() == 0 && !reader.ok());
  BOOST_CHECK(ByteReader("abc").bytes(UINT64_MAX).empty());
}

BOOST_AUTO_TEST_CASE(reads_leb128_of_every_length) {
  BOOST_CHECK_EQUAL(ByteReader("\xb9\x64").uleb128(), 12857U);
  for (size_t more = 0; more < 10; ++more) {
    const std::string bytes = std::string(more, '\x80') + '\x01';
    BOOST_CHECK_EQUAL(ByteReader(bytes).uleb128(), uint64_t{1} << (7 * more));
  }
}

BOOST_AUTO_TEST_CASE(refuses_leb128_that_is_cut_or_endless) {
  for (const std::string& bytes : {std::string("\xff\xff"), std::string(10, '\xff') + '\x01'}) {
    ByteReader reader(bytes);
    BOOST_CHECK(reader.uleb128() == 0 && !reader.ok());
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(crc32_agrees_with_zlib_whole_and_in_pieces) {
  std::mt19937_64 random(4);
  for (size_t size = 0; size < 600; ++size) {
    const std::string bytes = random_bytes(random, size);
    const auto expected = ::crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), size);
    const std::string_view all = bytes;
    const size_t cut = random() % (size + 1);
    BOOST_REQUIRE_EQUAL(crc32(all), expected);
    BOOST_REQUIRE_EQUAL(crc32(all.substr(cut), crc32(all.substr(0, cut))), expected);
  }
}

}  // namespace
}  // namespace hotseam
