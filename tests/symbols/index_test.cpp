#include <sys/stat.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <future>
#include <random>
#include <set>

#include "base/text.hpp"
#include "symbols/dwarf/span_inflater.hpp"
#include "symbols/index/index_file.hpp"
#include "symbols/symbolizer.hpp"
#include "tests/mock_file_server.hpp"
#include "tests/scratch_dir.hpp"
#include "tests/symbols/support.hpp"

namespace hotseam::symbols {
namespace {

using namespace test;
namespace fs = std::filesystem;

// All tests of this program start with an empty cache: an old one would answer for the code under test.
struct FreshCache {
  FreshCache() { setenv("HOTSEAM_CACHE", scratch.path().c_str(), 1); }
  ScratchDir scratch;
};
BOOST_TEST_GLOBAL_FIXTURE(FreshCache);

bool has_step(const Symbolized& result, std::string_view name) {
  return std::any_of(result.steps.begin(), result.steps.end(), [&](const TimedStep& s) { return s.name == name; });
}

bool decoded(const Symbolized& result) {
  return has_step(result, "inflate and decode the units");
}

// Straight from libdw, with no table in between.
Symbolized uncached(const std::string& path, const Addresses& addresses) {
  return Symbolizer(identify(path), {.cache = {}}).look_up(addresses);
}

struct Cache {
  Symbolized look_up(const std::string& path, const Addresses& at) const {
    return Symbolizer(identify(path), settings).look_up(at);
  }
  Symbolized look_up() const { return look_up(library, addresses); }
  std::string index(const std::string& path) const {
    const auto indexed = Symbolizer(identify(path), settings).build_index();
    BOOST_REQUIRE_MESSAGE(indexed, (indexed ? "" : indexed.error().message));
    return indexed->path;
  }
  std::string packed(const std::string& name, const std::string& method = "zlib") const {
    std::string path = scratch / (name + "-" + method + ".so");
    run({HOTSEAM_OBJCOPY, "--compress-debug-sections=" + method, subject(name), path});
    return path;
  }
  std::string entry(const std::string& path, const std::string& ending) const {
    return settings.cache.folder + "/" + hex_of_bytes(identify(path).build_id) + ending;
  }
  void check_decodes(bool expected) const {
    const Symbolized result = look_up();
    BOOST_REQUIRE(result.frames == truth && result.problems.empty());
    BOOST_REQUIRE(decoded(result) == expected);
  }

  ScratchDir scratch;
  Settings settings{.cache = {scratch / "cache"}};
  std::string library = subject("mixed");
  Addresses addresses = addresses_in(library);
  std::vector<Chain> truth = uncached(library, addresses).frames;
};

void flip_byte(const std::string& path, std::string bytes, size_t at) {
  bytes[at] ^= 0x10;
  std::ofstream(path) << bytes;
}

// A random table, and what it must answer from each address on.
UnitTable random_table(std::mt19937_64& random, std::map<uint64_t, Chain>& expected) {
  const auto number = [&] { return random() >> (random() % 64); };
  const auto word = [&] { return std::string(random() % 3 * 70, static_cast<char>(random() % 9)); };
  UnitTableWriter writer;
  std::vector<std::pair<uint64_t, Chain>> scopes{{0, {Frame{}}}};
  for (int left = 40; left > 0; --left) {
    auto [caller, chain] = scopes[random() % scopes.size()];
    const Frame own{.function = word(), .linkage_name = word()};
    chain[0].file = word();
    chain[0].line = number();
    const uint64_t scope = writer.add_scope({writer.add_string(own.function), writer.add_string(own.linkage_name),
                                             caller, writer.add_string(chain[0].file), chain[0].line});
    if (caller == 0) chain.clear();
    chain.insert(chain.begin(), own);
    scopes.emplace_back(scope, chain);
  }
  std::set<uint64_t> addresses;
  for (uint64_t left = random() % 300; left > 0; --left) addresses.insert(number());
  expected = {{0, {Frame{}}}};
  for (const uint64_t address : addresses) {
    auto [scope, chain] = scopes[random() % scopes.size()];
    chain[0] = {chain[0].function, word(), static_cast<uint32_t>(number()), chain[0].linkage_name,
                static_cast<uint32_t>(random() % 2)};
    writer.add_row(address, {scope, writer.add_string(chain[0].file), chain[0].line, chain[0].discriminator});
    expected[address] = chain;
  }
  return writer.finish();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(index_format)

BOOST_AUTO_TEST_CASE(random_tables_read_back_after_any_number_of_merges) {
  std::mt19937_64 random(7);
  std::map<uint64_t, std::map<uint64_t, Chain>> expected;
  std::string file;
  for (int round = 0; round < 12; ++round) {
    const uint64_t unit = random();
    UnitMap map{.is_complete = round % 2 == 0};
    for (uint64_t i = 0; i < 200; ++i) append_run(map.runs, {i * 1000, {random() % 3}});
    CheckedBytes before(file);
    IndexFile earlier(before);
    file = *IndexFile::encode(map, {{unit, random_table(random, expected[unit])}}, &earlier);

    CheckedBytes bytes(file);
    IndexFile index(bytes);
    BOOST_REQUIRE(index.map().runs == map.runs && index.map_is_complete() == map.is_complete);
    BOOST_REQUIRE(!index.answer(unit + 1, 0));
    for (const auto& [known, chains] : expected) {
      for (const auto& row : chains) {
        for (const uint64_t address : {row.first - 1, row.first}) {
          BOOST_REQUIRE(index.answer(known, address)->frames == std::prev(chains.upper_bound(address))->second);
        }
      }
    }
    BOOST_REQUIRE(index.ok());
  }
}

BOOST_AUTO_TEST_CASE(the_reader_stays_in_bounds_even_without_checksums) {
  std::mt19937_64 random(8);
  std::map<uint64_t, Chain> chains;
  const std::string whole = *IndexFile::encode({{{5, {1}}}}, {{0, random_table(random, chains)}}, nullptr);
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string file = whole;
    for (int hit = 0; hit < 4; ++hit) file[random() % file.size()] = static_cast<char>(random());
    CheckedBytes bytes(file);
    IndexFile index(bytes);
    for (int i = 0; i < 20; ++i) index.answer(0, random() >> (random() % 64));
    BOOST_REQUIRE(IndexFile::encode(index.map(), {}, &index));
    if (!index.ok()) ++refused;
  }
  BOOST_TEST(refused > 100);
}

BOOST_AUTO_TEST_CASE(every_byte_is_checked_but_only_in_the_pages_that_are_read) {
  const std::string data(5000, 'x');
  const std::string whole = data + CheckedBytes::trailer_for(data, "stamp");
  BOOST_TEST(CheckedBytes::of_file(whole, "stamp")->read_all() == data);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string file = whole;
    file[at] ^= 1;
    auto bytes = CheckedBytes::of_file(file, "stamp");
    if (at >= 4096 && at < data.size()) BOOST_REQUIRE(bytes->read(0, 3) == "xxx");
    BOOST_REQUIRE(!bytes || bytes->read_all().empty());
    BOOST_REQUIRE(!CheckedBytes::of_file(std::string_view(whole).substr(0, at), "stamp"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(cache, Cache)

BOOST_AUTO_TEST_CASE(every_address_has_the_same_answer_from_look_ups_and_from_a_whole_index) {
  for (const std::string name : {"gcc4", "gcc-types", "gcc-lto", "gcc-dwo", "clang5", "mixed", "dropped"}) {
    for (const std::string& path : {subject(name), packed(name), packed(name, "zstd")}) {
      BOOST_TEST_INFO_SCOPE(path);
      fs::remove_all(settings.cache.folder);
      library = path;
      addresses = addresses_in(path);
      for (const uint64_t stub : addresses_in(path, ".plt")) addresses.push_back(stub);
      truth = uncached(subject(name), addresses).frames;
      check_decodes(true);
      check_decodes(false);
      fs::remove_all(settings.cache.folder);
      index(path);
      check_decodes(false);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_index_of_libc_answers_as_its_dwarf_does) {
  library = locate("libc.so.6", "getpid").path;
  addresses = sample_of_text(library, 20'000);
  truth = uncached(library, addresses).frames;
  look_up(library, {addresses[0]});
  index(library);
  check_decodes(false);
  BOOST_TEST(std::distance(fs::directory_iterator(settings.cache.folder), {}) == 1);
}

BOOST_AUTO_TEST_CASE(a_stream_stops_at_the_last_unit_and_is_resumed_near_the_next) {
  constexpr uint64_t kSpan = SpanInflater::kSpanSize;
  const std::string libjvm = "/usr/lib/jvm/java-17-openjdk-amd64/lib/server/libjvm.so";
  const Addresses middle{locate(libjvm, "JVM_GC").address};
  const Addresses earlier{locate(libjvm, "AsyncGetCallTrace").address};
  const Symbolized first = look_up(libjvm, middle);
  BOOST_TEST((first.info_bytes_inflated > 20 * kSpan && first.info_bytes_inflated < 100 * kSpan));  // of 123
  const Symbolized second = look_up(libjvm, earlier);
  BOOST_TEST((second.info_bytes_inflated > 0 && second.info_bytes_inflated <= 2 * kSpan));
  BOOST_TEST(base_name(second.frames[0].back().file) == "forte.cpp");
  BOOST_TEST(look_up(libjvm, {middle[0] + 1, earlier[0] + 1}).info_bytes_inflated == 0U);

  fs::remove(entry(libjvm, ".hsindex"));
  for (const char* ending : {".hspoints", ".hssections"}) {
    const std::string bytes = contents_of(entry(libjvm, ending));
    flip_byte(entry(libjvm, ending), bytes, bytes.size() / 2);
  }
  const Symbolized again = look_up(libjvm, earlier);
  BOOST_TEST((again.frames == second.frames && again.info_bytes_inflated > 20 * kSpan));
}

BOOST_AUTO_TEST_CASE(units_that_need_each_other_are_inflated_once) {
  library = packed("gcc-lto");
  const Addresses all = addresses_in(library);
  const Symbolized first = look_up(library, all);
  BOOST_TEST(first.info_bytes_inflated > 0U);
  fs::remove(entry(library, ".hsindex"));
  const Symbolized second = look_up(library, all);
  BOOST_TEST((decoded(second) && second.frames == first.frames && second.info_bytes_inflated == 0));
}

BOOST_AUTO_TEST_CASE(a_damaged_index_is_rebuilt) {
  const std::string path = index(library);
  const std::string whole = contents_of(path);
  for (size_t at = 0; at < whole.size(); at += at + 150 < whole.size() ? 211 : 7) {
    flip_byte(path, whole, at);
    BOOST_REQUIRE(look_up().frames == truth);
    check_decodes(false);
    flip_byte(path, whole, at);
    BOOST_REQUIRE(contents_of(index(library)) == whole);
  }
  for (const size_t size : {size_t{0}, whole.size() / 2}) {
    fs::resize_file(path, size);
    check_decodes(true);
    check_decodes(false);
  }
}

BOOST_AUTO_TEST_CASE(an_entry_from_before_the_debug_file_is_refreshed) {
  const std::string original = std::exchange(library, scratch / "stripped.so");
  settings.debug_folders = {scratch / "debug"};
  run({HOTSEAM_OBJCOPY, "--strip-all", original, library});
  index(library);
  BOOST_TEST(!look_up().has_dwarf);
  BOOST_CHECK(look_up().frames == uncached(library, addresses).frames);
  const fs::path place = scratch / "debug/.build-id/" + hex_of_bytes(identify(library).build_id).insert(2, "/");
  fs::create_directories(place.parent_path());
  run({HOTSEAM_OBJCOPY, "--only-keep-debug", original, place.string() + ".debug"});
  check_decodes(true);
  check_decodes(false);
}

BOOST_AUTO_TEST_CASE(a_folder_that_cannot_be_written_only_costs_time) {
  std::ofstream(scratch / "file").close();
  // Permissions would not stop root.
  for (const std::string& folder : {std::string(), scratch / "file", scratch / "file/below"}) {
    settings.cache.folder = folder;
    check_decodes(true);
    check_decodes(true);
    const auto refused = Symbolizer(identify(library), settings).build_index();
    BOOST_TEST((!refused && refused.error().message.find("set HOTSEAM_CACHE") != std::string::npos));
  }
}

BOOST_AUTO_TEST_CASE(an_entry_that_others_could_have_written_is_not_used) {
  const std::string path = index(library);
  fs::permissions(path, fs::perms::group_write, fs::perm_options::add);
  check_decodes(true);
  fs::rename(path, scratch / "elsewhere");
  fs::create_symlink(scratch / "elsewhere", path);
  check_decodes(true);
  fs::remove(path);
  BOOST_TEST_REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  check_decodes(true);
  fs::rename(index(subject("gcc4")), path);
  check_decodes(true);
  check_decodes(false);
}

// Only root can give a file away. For anyone else the report lists this as skipped.
BOOST_AUTO_TEST_CASE(an_entry_of_another_user_is_not_used,
                     *boost::unit_test::label("privileged") *
                         boost::unit_test::precondition([](auto) { return geteuid() == 0; })) {
  BOOST_TEST_REQUIRE(chown(index(library).c_str(), 12345, 12345) == 0);
  check_decodes(true);
}

BOOST_AUTO_TEST_CASE(the_size_is_bounded_by_removing_the_oldest_entries_and_nothing_else) {
  const std::string oldest = index(subject("gcc4"));
  const std::string newer = index(subject("gcc5"));
  const std::string foreign = settings.cache.folder + "/abc.txt";
  const std::string abandoned = newer + ".part-123456";
  for (const std::string& path : {foreign, abandoned}) std::ofstream(path) << "text";
  for (const std::string& path : {oldest, foreign, abandoned}) {
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(2));
  }
  const std::string newest = index(library);
  settings.cache.most_bytes = fs::file_size(newer) + fs::file_size(newest);
  fs::remove(newest);
  index(library);
  BOOST_TEST((!fs::exists(oldest) && !fs::exists(abandoned) && fs::exists(newer) && fs::exists(foreign)));

  fs::remove(newest);
  settings.cache.most_bytes = 100;
  check_decodes(true);
  BOOST_TEST((!fs::exists(newest) && fs::exists(newer)));
}

BOOST_AUTO_TEST_CASE(entries_are_used_and_bounded_where_a_file_server_gives_them_another_owner) {
  const hotseam::test::FileServer server("squashing");
  const std::string older = index(subject("gcc4"));
  const std::string newer = index(library);
  settings.cache.most_bytes = fs::file_size(newer);
  fs::remove(newer);
  index(library);
  BOOST_TEST(!fs::exists(older));
  check_decodes(false);
}

BOOST_AUTO_TEST_CASE(concurrent_users_all_get_the_right_answers) {
  library = packed("mixed");
  std::vector<std::future<bool>> users;
  users.reserve(4);
  for (int user = 0; user < 4; ++user) {
    users.push_back(std::async(std::launch::async, [&, user] {
      for (size_t i = user; i < addresses.size(); i += addresses.size() / 25) {
        if (look_up(library, {addresses[i]}).frames[0] != truth[i]) return false;
        if (user == 0) unlink(entry(library, ".hsindex").c_str());
        if (user == 1 && !Symbolizer(identify(library), settings).build_index()) return false;
      }
      return true;
    }));
  }
  for (auto& user : users) BOOST_TEST(user.get());
  BOOST_CHECK(look_up().frames == truth);
  check_decodes(false);
}

BOOST_AUTO_TEST_CASE(the_command_indexes_a_folder_into_the_place_that_the_environment_names) {
  const std::string name = hex_of_bytes(identify(library).build_id) + ".hsindex";
  fs::create_directories(scratch / "jdk/lib");
  fs::copy_file(library, scratch / "jdk/lib/libone.so");
  const auto index_with = [&](const std::string& own, const std::string& xdg, const std::string& home) {
    return run({"env", "HOTSEAM_CACHE=" + own, "XDG_CACHE_HOME=" + xdg, "HOME=" + home, HOTSEAM_PROGRAM, "index",
                scratch / "jdk"});
  };
  BOOST_TEST(index_with(scratch / "cache", scratch / "b", scratch.path()).ends_with(scratch / "cache/" + name + "\n"));
  check_decodes(false);
  BOOST_TEST(index_with("", scratch / "b", scratch.path()).ends_with(scratch / "b/hotseam/" + name + "\n"));
  BOOST_TEST(index_with("", "", scratch.path()).ends_with(scratch / ".cache/hotseam/" + name + "\n"));
  BOOST_CHECK_THROW(index_with("", "", scratch / "none"), std::runtime_error);
  BOOST_TEST(!fs::exists(scratch / "none"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace hotseam::symbols
