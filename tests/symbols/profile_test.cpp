// What profiles show of stripped code, with and without a symbol store.
#include <boost/test/unit_test.hpp>
#include <csignal>

#include "base/text.hpp"
#include "recording/writer.hpp"
#include "tests/recording/run_of.hpp"
#include "tests/scratch_dir.hpp"
#include "tests/symbols/loopback_server.hpp"
#include "tests/symbols/support.hpp"

namespace hotseam::symbols {
namespace {

using namespace test;
using Counts = std::map<std::string, uint64_t>;

// A stripped library, and a recording with one sample at each byte of its functions.
struct StrippedProfile {
  StrippedProfile() {
    run({HOTSEAM_OBJCOPY, "--strip-all", original, library.path});
    Addresses addresses;
    for (const auto& [name, span] : functions_of(original)) {
      if (!name.starts_with("local_") && !name.starts_with("exported_")) continue;
      for (uint64_t at = span.begin; at < span.end; ++at) addresses.push_back(at);
      named[name] = span.end - span.begin;
      grouped[name.starts_with("local_") ? "libjni123.so+0x" + hex(span.begin) : name] = span.end - span.begin;
    }
    BOOST_REQUIRE(named.size() == 5);
    // nm does not know the size of this one.
    const uint64_t unsized = locate(original, "exported_unsized").address;
    addresses.insert(addresses.end(), {unsized, unsized + 1, unsized + 3});
    named["exported_unsized"] = grouped["exported_unsized"] = 3;
    record(library, addresses);
  }

  void record(const BinaryId& binary, const Addresses& addresses, bool crashes = false) const {
    recording::Writer writer{test::run_of(0, 1, 1'000'000)};
    writer.module(1, {binary.path, binary.build_id, 0x10000, 0x10000, 0x20000});
    writer.thread(1, 1, "main");
    for (uint64_t site = 1; site <= addresses.size(); ++site) {
      writer.native_site(site, 1, addresses[site - 1]);
      writer.sample({site * 1'000'000, 1, 1, WalkEnd::whole}, {&site, 1});
    }
    if (crashes) writer.crash({.signal = SIGILL, .stack_starts_at_pc = true});
    writer.progress(addresses.size() * 1'000'000, addresses.size() * 1'000'000, true);
    std::ofstream(scratch / "a.hsr") << writer.take_chunk();
  }

  // Standard output. Standard error is left in the file "err".
  std::string shell(const std::string& command) const {
    return run({"env", "-C", scratch.path(), "HOTSEAM_CACHE=cache", "DEBUGINFOD_CACHE_PATH=downloads", "no_proxy=*",
                "bash", "-c", "PATH=" + shell_word(folder_of(HOTSEAM_PROGRAM)) + ":$PATH; exec 2>err; " + command});
  }
  bool warned(std::string_view words) const { return contents_of(scratch / "err").find(words) != std::string::npos; }

  Counts shown(const std::string& flags = "", const std::string& environment = "") const {
    Counts counts;
    std::istringstream lines(shell(environment + " hotseam convert a.hsr --collapsed -f - " + flags));
    for (std::string name; lines >> name;) lines >> counts[name];
    return counts;
  }

  void fill_store() const {
    std::filesystem::create_directories(scratch / "store/deep");
    run({HOTSEAM_OBJCOPY, "--only-keep-debug", original, scratch / "store/deep/libother-name.so.debug"});
  }

  ScratchDir scratch;
  std::string original = subject("neighbours");
  BinaryId library{scratch / "libjni123.so", identify(original).build_id};
  Counts named;
  Counts grouped;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(profiles, StrippedProfile)

BOOST_AUTO_TEST_CASE(stripped_code_is_grouped_by_function_from_any_source_and_on_any_machine) {
  for (const char* before : {"true", "true", "hotseam index libjni123.so", "hotseam convert a.hsr -f a.hsr",
                             "rm -r cache libjni123.so", "hotseam convert a.hsr --finish -f a.hsr"}) {
    shell(before);
    BOOST_CHECK_MESSAGE(shown() == grouped, "after " << before);
  }
  const std::string heaviest = "libjni123.so+0x" + hex(functions_of(original).at("local_long").begin);
  shell("hotseam convert a.hsr --from 0.0001 -f b.hsr && hotseam convert a.hsr b.hsr -f sum.hsr");
  const std::string columns = shell("hotseam diff a.hsr sum.hsr --absolute --collapsed");
  const uint64_t count = grouped.at(heaviest);
  BOOST_TEST(columns.find(heaviest + " " + std::to_string(count) + " " + std::to_string(2 * count) + "\n") !=
                 std::string::npos,
             columns);
}

BOOST_AUTO_TEST_CASE(a_crash_report_and_symbolize_keep_the_exact_offset) {
  const std::string offset = "0x" + hex(functions_of(original).at("local_long").begin + 5);
  record(library, {std::stoull(offset, nullptr, 16)}, true);
  const std::string report = shell("hotseam postmortem --pid 1 a.hsr -f a.txt && cat hs_err_pid1.hotseam.log");
  BOOST_TEST(report.find("\nC  [libjni123.so+" + offset + "]  (no symbol)\n") != std::string::npos, report);
  BOOST_TEST(shell("hotseam symbolize -fp -e libjni123.so " + offset) == "?? ??:0\n");
}

BOOST_AUTO_TEST_CASE(the_vdso_is_grouped_by_the_ranges_that_readelf_shows) {
  const auto vdso = ElfFile::of_this_vdso();
  std::ofstream(scratch / "vdso.so") << vdso->bytes();
  std::istringstream ranges(shell(R"(readelf -wf vdso.so | sed -n 's/.* FDE .*pc=\(.*\)\.\.\(.*\)/\1 \2/p')"));
  Addresses addresses;
  Counts unnamed;
  for (uint64_t begin = 0, end = 0; ranges >> std::hex >> begin >> end;) {
    if (!symbolize(identify("[vdso]"), {&begin, 1}).frames[0].empty()) continue;
    addresses.insert(addresses.end(), {begin, end - 1});
    unnamed["[vdso]+0x" + hex(begin)] = 2;
  }
  BOOST_REQUIRE(!unnamed.empty());
  record(identify("[vdso]"), addresses);
  BOOST_CHECK(shown() == unnamed);
}

BOOST_AUTO_TEST_CASE(a_store_names_a_recording_that_was_finished_without_it) {
  fill_store();
  BOOST_CHECK(shown("--debug-dir store") == named);
  shell("hotseam convert a.hsr -f a.hsr && rm libjni123.so");
  BOOST_CHECK(shown() == grouped);
  BOOST_CHECK(shown("--debug-dir store") == named);
  BOOST_TEST(!warned("warning"), contents_of(scratch / "err"));
  for (const char* command : {"convert a.hsr ./a.hsr --summary -f -", "diff a.hsr a.hsr --collapsed"}) {
    const std::string output = shell(std::string("hotseam ") + command + " --debug-dir store");
    BOOST_TEST(output.find("local_long") != std::string::npos, command);
  }
  BOOST_TEST(shell("hotseam report a.hsr").find("has no symbol") != std::string::npos);
  BOOST_TEST(shell("hotseam report a.hsr --debug-dir store").find("has no symbol") == std::string::npos);
  shell("hotseam convert a.hsr --debug-dir store -f a.hsr && rm -r store cache");
  BOOST_CHECK(shown() == named);
}

BOOST_AUTO_TEST_CASE(a_store_may_hold_the_binary_and_its_faults_are_reported) {
  shell("mkdir store && mv libjni123.so store/libjni.so");
  BOOST_CHECK(shown("--debug-dir store") == grouped);
  shell("mv store/libjni.so libjni123.so && cp " + shell_word(subject("gcc4")) + " store/libjni123.so");
  BOOST_CHECK(shown("--debug-dir store") == grouped);
  BOOST_TEST(warned("another build"));
  BOOST_CHECK_THROW(shown("--debug-dir nowhere"), std::runtime_error);
  BOOST_TEST(warned("nowhere' is not a folder"));
  BOOST_CHECK(shown("--debug-dir nowhere", "HOTSEAM_FROM_AGENT=1") == grouped);
  BOOST_TEST(warned("cannot search --debug-dir"));
}

BOOST_AUTO_TEST_CASE(an_index_stands_in_for_the_files_that_it_was_made_from) {
  shell("hotseam convert a.hsr -f a.hsr");
  const std::string with_symtab_only = shell_word(HOTSEAM_OBJCOPY) + " --strip-debug store/deep/*; ";
  for (const std::string& index :
       {std::string("hotseam index --debug-dir store libjni123.so"),
        with_symtab_only + "hotseam index --debug-dir store libjni123.so", "hotseam index " + shell_word(original)}) {
    BOOST_TEST_INFO_SCOPE(index);
    fill_store();
    shell("rm -r cache; " + index + " && rm -r store && cp a.hsr b.hsr");
    BOOST_CHECK(shown() == named);
    BOOST_TEST(shell("hotseam convert b.hsr --finish --collapsed -f -").find("local_long") != std::string::npos);
    BOOST_CHECK(shown() == named);
  }
  BOOST_TEST(shell("hotseam convert a.hsr --collapsed --lines -f -").find("local_short (neighbours.c:14)") !=
             std::string::npos);

  const std::string index = scratch / "cache/" + hex_of_bytes(library.build_id) + ".hsindex";
  std::fstream(index).put('x');
  BOOST_CHECK(shown() == grouped);
  BOOST_TEST(warned("run hotseam index again"));
}

BOOST_AUTO_TEST_CASE(debuginfod_serves_a_profile_only_on_request) {
  const LoopbackServer server("/buildid/" + hex_of_bytes(library.build_id) + "/debuginfo", contents_of(original));
  const std::string urls = "DEBUGINFOD_URLS=" + server.url();
  BOOST_CHECK(shown("--finish", urls) == grouped);
  BOOST_TEST(server.connections() == 0);
  BOOST_CHECK(shown("--debuginfod", urls) == named);
  shell(urls + " hotseam index --debuginfod libjni123.so && rm -r downloads");
  BOOST_CHECK(shown("--debuginfod", urls) == named);
  BOOST_TEST(server.connections() == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace hotseam::symbols
