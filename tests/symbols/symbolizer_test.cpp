#include "symbols/symbolizer.hpp"

#include <sys/stat.h>

#include <boost/test/unit_test.hpp>
#include <map>
#include <random>
#include <set>

#include "base/text.hpp"
#include "symbols/dwarf/line_program.hpp"
#include "symbols/elf/elf_file.hpp"
#include "symbols/elf/mini_debug_info.hpp"
#include "tests/scratch_dir.hpp"
#include "tests/symbols/support.hpp"

namespace hotseam::symbols {
namespace {

using namespace test;
namespace fs = std::filesystem;

const Settings kNoDebugFiles{.debug_folders = {}};

Symbolized all_of(const std::string& path) {
  return symbolize(identify(path), addresses_in(path));
}

bool mentions(const Symbolized& result, std::string_view words) {
  return std::any_of(result.problems.begin(), result.problems.end(),
                     [&](const std::string& problem) { return problem.find(words) != std::string::npos; });
}

std::set<std::string> names_in(const Symbolized& result) {
  std::set<std::string> names;
  for (const Chain& chain : result.frames) {
    for (const Frame& frame : chain) names.insert(short_function_name(frame.function));
  }
  return names;
}

// The reference names the outermost frame from the symbol table, and leaves functions with no linkage name
// unqualified, so only the linkage names of inlined frames can be compared in full.
bool agrees(const Chain& ours, const Chain& reference) {
  if (ours.empty()) return places_of(reference).size() <= 1;  // it also names the padding after a sizeless symbol
  if (places_of(ours) != places_of(reference)) return false;
  for (size_t depth = 0; depth + 1 < ours.size(); ++depth) {
    const std::string& name = reference[depth].function;
    if (name.starts_with("__GI_")) continue;  // glibc's assembler labels
    if (is_mangled(name) ? ours[depth].function != demangle(name) : !ours[depth].function.ends_with(name)) return false;
  }
  return true;
}

// Returns how many chains have inlined frames.
size_t check_against_reference(const std::string& path, const Addresses& addresses) {
  const Symbolized ours = symbolize(identify(path), addresses);
  BOOST_REQUIRE_MESSAGE(ours.has_dwarf, path << " has no DWARF; scripts/test installs the debug packages");
  BOOST_TEST(ours.problems.empty());
  const std::vector<Chain> reference = reference_frames(path, addresses);
  size_t inlined = 0;
  for (size_t i = 0; i < addresses.size(); ++i) {
    if (ours.frames[i].size() > 1) ++inlined;
    if (reference[i].empty()) continue;
    BOOST_REQUIRE_MESSAGE(agrees(ours.frames[i], reference[i]), path << "+0x" << hex(addresses[i]) << ": "
                                                                     << places_of(ours.frames[i]) << " against "
                                                                     << places_of(reference[i]));
  }
  return inlined;
}

// A library split into a stripped copy and a debug file, neither of which knows of the other yet.
struct Split {
  Split() {
    run({HOTSEAM_OBJCOPY, "--only-keep-debug", original, debug_file});
    run({HOTSEAM_OBJCOPY, "--strip-all", original, id.path});
  }
  void install_by_build_id(const std::string& file) const {
    const fs::path place = scratch / ("debug/.build-id/" + hex_of_bytes(id.build_id).insert(2, "/") + ".debug");
    fs::create_directories(place.parent_path());
    fs::copy_file(file, place, fs::copy_options::overwrite_existing);
  }
  void link_to_debug_file() const { run({HOTSEAM_OBJCOPY, "--add-gnu-debuglink=" + debug_file, id.path}); }
  Symbolized look_up() const { return Symbolizer(id, {.debug_folders = {scratch / "debug"}}).look_up(addresses); }
  bool is_whole() const { return look_up().frames == all_of(original).frames; }

  ScratchDir scratch;
  std::string original = subject("gcc5");
  std::string debug_file = scratch / "lib.debug";
  BinaryId id{scratch / "lib.so", identify(original).build_id};
  Addresses addresses = addresses_in(original);
};

}  // namespace

BOOST_AUTO_TEST_SUITE(dwarf)

BOOST_AUTO_TEST_CASE(every_address_agrees_with_llvm_symbolizer) {
  for (const char* name : {"gcc4", "gcc5", "gcc-types", "gcc-lto", "clang4", "clang5", "clang-dwo", "mixed", "non-pie",
                           "clang-lto-full", "clang-lto-thin"}) {
    BOOST_TEST(check_against_reference(subject(name), addresses_in(subject(name))) > 100U, name);
  }
  // llvm-symbolizer 14 loses inlined frames in gcc's .dwo files. The code is that of a library checked above.
  BOOST_CHECK(all_of(subject("gcc-dwo")).frames == all_of(subject("gcc5")).frames);
}

BOOST_AUTO_TEST_CASE(random_addresses_of_libc_and_libjvm_agree_with_llvm_symbolizer) {
  const std::string libc = locate("libc.so.6", "getpid").path;
  BOOST_TEST(check_against_reference(libc, sample_of_text(libc, 3000)) > 300U);
  // Debian has DWARF for this JDK only. Unlike libc's, it takes many slices to inflate.
  const std::string libjvm = "/usr/lib/jvm/java-17-openjdk-amd64/lib/server/libjvm.so";
  BOOST_TEST(check_against_reference(libjvm, sample_of_text(libjvm, 150)) > 40U);
}

BOOST_AUTO_TEST_CASE(names_are_qualified_and_the_same_inlined_or_not) {
  for (const char* name : {"gcc4", "gcc5", "gcc-types", "gcc-lto", "gcc-dwo", "clang4", "clang5", "clang-dwo"}) {
    BOOST_TEST_INFO_SCOPE(name);
    std::set<std::string> inlined;
    std::set<std::string> apart;
    for (const Chain& chain : all_of(subject(name)).frames) {
      for (const Frame& frame : chain) {
        (&frame == &chain.back() ? apart : inlined).insert(short_function_name(frame.function));
      }
    }
    for (const char* both : {"shop::(anonymous namespace)::hidden_helper", "shop::static_helper",
                             "shop::(anonymous namespace)::Basket::weigh", "shop::Till<long>::add"}) {
      BOOST_TEST((inlined.contains(both) && apart.contains(both)), both);
    }
    BOOST_TEST(inlined.contains("shop::(anonymous namespace)::Basket::Basket"));
    BOOST_TEST(inlined.contains("shop::Till<long>::operator<"));
    BOOST_TEST(inlined.contains("c_inlined"));
    BOOST_TEST(apart.contains("shop::checkout::Coupon::redeem"));
    BOOST_TEST(apart.count("shop::checkout::{lambda}::operator()") + apart.count("shop::checkout::$_0::operator()") ==
               1U);
  }
}

BOOST_AUTO_TEST_CASE(rust_has_its_inlined_frames_and_readable_names, *boost::unit_test::label("languages")) {
  for (const char* name : {"rust", "rust-v0"}) {
    BOOST_TEST_INFO_SCOPE(name);
    BOOST_TEST(check_against_reference(subject(name), addresses_in(subject(name))) > 20U);
    const auto names = names_in(all_of(subject(name)));
    for (const char* expected :
         {"ledger::rust_entry", "ledger::books::post", "<ledger::books::Ledger<i32> as ledger::books::Audit>::audit"}) {
      BOOST_TEST(names.contains(expected), expected);
    }
    BOOST_TEST(names.count("ledger::rust_entry::{{closure}}") + names.count("ledger::rust_entry::{closure#0}") == 1U);
  }
}

BOOST_AUTO_TEST_CASE(folded_code_has_the_name_and_the_lines_of_one_and_the_same_twin) {
  const std::map<std::string, uint32_t> first_lines{{"first_twin", 4}, {"other", 9}, {"second_twin", 13}};
  for (const char* name : {"folded-gold", "folded-lld", "folded-clang"}) {
    BOOST_TEST_INFO_SCOPE(name);
    BOOST_TEST_REQUIRE(locate(subject(name), "first_twin").address == locate(subject(name), "second_twin").address);
    const Symbolized result = all_of(subject(name));
    BOOST_TEST(names_in(result).count("first_twin") + names_in(result).count("second_twin") == 1U);
    for (const Chain& chain : result.frames) {
      if (chain.empty() || !first_lines.contains(chain[0].function)) continue;
      BOOST_REQUIRE_MESSAGE(chain[0].line - first_lines.at(chain[0].function) < 4,
                            name << ": " << chain[0].function << " at " << places_of(chain));
    }
  }
}

BOOST_AUTO_TEST_CASE(our_own_reading_of_a_line_program_agrees_with_llvm_symbolizer) {
  for (const char* name : {"gcc4", "gcc5", "clang4", "clang5"}) {
    const auto file = ElfFile::open(subject(name));
    auto sequences = run_line_program(file->section(".debug_line").bytes);
    BOOST_REQUIRE(sequences);
    const std::vector<LineRow> rows = join_sequences(std::move(*sequences), [](uint64_t) { return 0; });
    Addresses addresses;
    std::vector<uint32_t> lines;
    for (size_t i = 0; i + 1 < rows.size(); ++i) {
      if (rows[i].is_end || rows[i].address == rows[i + 1].address) continue;
      addresses.insert(addresses.end(), {rows[i].address, rows[i + 1].address - 1});
      lines.insert(lines.end(), 2, rows[i].line);
    }
    const std::vector<Chain> reference = reference_frames(subject(name), addresses);
    size_t compared = 0;
    for (size_t i = 0; i < lines.size(); ++i) {
      if (reference[i].empty()) continue;  // padding
      BOOST_REQUIRE_MESSAGE(reference[i][0].line == lines[i], name << "+0x" << hex(addresses[i]));
      ++compared;
    }
    BOOST_TEST(compared > 50U);
  }
}

BOOST_AUTO_TEST_CASE(a_frame_has_its_parameters_and_its_full_path) {
  const std::string source = HOTSEAM_SOURCE_DIR "/tests/symbols/subjects/shapes.cpp";
  const std::string text = contents_of(source);
  const auto line = 1 + std::count(text.begin(), text.begin() + text.find("int checkout("), '\n');
  for (const char* name : {"gcc4", "gcc-dwo", "clang5"}) {
    const Addresses entry{locate(subject(name), "_ZN4shop8checkoutEi").address};
    const Chain expected{{"shop::checkout(int)", source, static_cast<uint32_t>(line), "_ZN4shop8checkoutEi"}};
    BOOST_CHECK_MESSAGE(symbolize(identify(subject(name)), entry).frames[0] == expected, name);
  }
}

BOOST_AUTO_TEST_CASE(answers_do_not_depend_on_the_cache_or_on_batches) {
  const std::string path = subject("mixed");
  const Addresses addresses = addresses_in(path);
  const Symbolized cached = all_of(path);
  const Symbolized scanned =
      Symbolizer(identify(path), {.aranges_memory = [](void*, size_t) -> void* { return nullptr; }, .cache = {}})
          .look_up(addresses);
  BOOST_CHECK(scanned.frames == cached.frames);
  BOOST_TEST(mentions(scanned, "look-ups were slower"));

  Symbolizer kept(identify(path));
  for (size_t i = addresses.size(); i-- > 0;) {
    BOOST_REQUIRE(kept.look_up({&addresses[i], 1}).frames[0] == cached.frames[i]);
  }
}

BOOST_AUTO_TEST_CASE(compressed_sections_give_the_same_answers) {
  const ScratchDir scratch;
  for (const char* name : {"gcc4", "clang5", "gcc-dwo"}) {
    for (const std::string method : {"zlib", "zlib-gnu", "zstd"}) {
      run({HOTSEAM_OBJCOPY, "--compress-debug-sections=" + method, subject(name), scratch / "packed.so"});
      BOOST_TEST(fs::file_size(scratch / "packed.so") < fs::file_size(subject(name)));
      BOOST_CHECK_MESSAGE(all_of(scratch / "packed.so").frames == all_of(subject(name)).frames, name << " " << method);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_dwz_supplement_is_used_only_if_it_matches) {
  for (const bool standard_form : {false, true}) {
    const ScratchDir scratch;
    for (const char* copy : {"a.so", "b.so"}) fs::copy_file(subject("gcc5"), scratch / copy);
    run({HOTSEAM_DWZ, standard_form ? "-5r" : "-r", "-m", scratch / "common", scratch / "a.so", scratch / "b.so"});
    const Symbolized whole = all_of(scratch / "a.so");
    BOOST_CHECK(whole.frames == all_of(subject("gcc5")).frames);
    BOOST_TEST(whole.problems.empty());

    fs::copy_file(subject("gcc4"), scratch / "common", fs::copy_options::overwrite_existing);
    const Symbolized without = all_of(scratch / "a.so");
    BOOST_TEST(mentions(without, "another build"));
    BOOST_TEST(names_in(without).contains("shop::checkout"));
  }
}

BOOST_AUTO_TEST_CASE(without_its_dwo_file_a_unit_keeps_its_lines) {
  const ScratchDir scratch;
  const std::string library = scratch / "lib.so";
  const std::string source = HOTSEAM_SOURCE_DIR "/tests/symbols/subjects/plain.c";
  run({HOTSEAM_GCC, "-g", "-gsplit-dwarf", "-fPIC", "-c", source, "-o", scratch / "plain.o"});
  run({HOTSEAM_GCC, "-shared", scratch / "plain.o", "-o", library});
  const Addresses entry{locate(library, "c_before").address};
  BOOST_TEST_REQUIRE(fs::remove(scratch / "plain.dwo"));
  for (const bool fifo_in_its_place : {false, true}) {
    if (fifo_in_its_place) BOOST_TEST_REQUIRE(mkfifo((scratch / "plain.dwo").c_str(), 0600) == 0);
    const Symbolized result = symbolize(identify(library), entry);
    BOOST_TEST(mentions(result, ".dwo files"));
    BOOST_CHECK((result.frames[0] == Chain{{"c_before", source, 10}}));
  }
}

BOOST_AUTO_TEST_CASE(dropped_code_lends_neither_its_name_nor_its_lines) {
  for (const char* name : {"dropped", "dropped-gold", "dropped-lld"}) {
    BOOST_TEST_INFO_SCOPE(name);
    const Symbolized result = all_of(subject(name));
    std::set<uint32_t> lines;
    for (const Chain& chain : result.frames) {
      if (chain.empty()) continue;
      BOOST_REQUIRE((chain[0].function == "kept") == (chain[0].line != 0));
      lines.insert(chain[0].line);
    }
    BOOST_CHECK((lines == std::set<uint32_t>{0, 11, 12, 13}));
    BOOST_TEST((!names_in(result).contains("never_called") && result.problems.empty()));
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(files, Split)

BOOST_AUTO_TEST_CASE(a_debug_file_is_found_by_build_id_even_without_the_binary) {
  install_by_build_id(debug_file);
  BOOST_TEST(is_whole());
  BOOST_TEST(look_up().problems.empty());
  fs::copy_file(subject("clang5"), id.path, fs::copy_options::overwrite_existing);
  BOOST_TEST(is_whole());
  BOOST_TEST(mentions(look_up(), "is not the one that ran"));
  fs::remove(id.path);
  BOOST_TEST(is_whole());
}

BOOST_AUTO_TEST_CASE(a_debug_file_is_found_by_its_link) {
  link_to_debug_file();
  BOOST_TEST(is_whole());
  for (const std::string& folder : {scratch / ".debug", scratch / "debug" + scratch.path()}) {
    fs::create_directories(folder);
    fs::rename(std::exchange(debug_file, folder + "/lib.debug"), folder + "/lib.debug");
    BOOST_TEST(is_whole(), folder);
  }
}

BOOST_AUTO_TEST_CASE(debug_files_of_another_build_are_passed_over) {
  link_to_debug_file();
  install_by_build_id(subject("gcc4"));
  BOOST_TEST(is_whole());
  BOOST_TEST(mentions(look_up(), "its build-id is that of another build"));
  std::ofstream(debug_file, std::ios::app) << "changed";
  BOOST_TEST(!look_up().has_dwarf);
  BOOST_TEST(mentions(look_up(), "its checksum is that of another build"));
}

BOOST_AUTO_TEST_CASE(a_binary_of_another_build_is_never_used) {
  for (const std::string& build_id : {identify(subject("gcc4")).build_id, std::string()}) {
    const Symbolized result = symbolize({original, build_id}, addresses);
    BOOST_TEST(names_in(result).empty());
    BOOST_TEST(result.frames.size() == addresses.size());
    BOOST_TEST(mentions(result, "is not the one that ran"));
  }
  BOOST_TEST(!names_in(symbolize({.path = original, .is_checked = true}, addresses)).empty());
}

BOOST_AUTO_TEST_CASE(what_is_no_binary_is_refused_with_the_reason) {
  BOOST_TEST_REQUIRE(mkfifo((scratch / "fifo").c_str(), 0600) == 0);
  std::ofstream(scratch / "empty").close();
  std::ofstream(scratch / "cut") << contents_of(original).substr(0, 5000);
  const std::map<std::string, std::string> reasons{
      {scratch / "fifo", "not a regular file"}, {"/dev/null", "not a regular file"},
      {scratch.path(), "not a regular file"},   {scratch / "empty", "not an ELF file"},
      {scratch / "cut", "cut short"},           {scratch / "none", "No such file"}};
  for (const auto& [path, reason] : reasons) BOOST_TEST(mentions(symbolize({path, ""}, addresses), reason), path);

  link_to_debug_file();
  fs::rename(scratch / "fifo", debug_file);
  BOOST_TEST(mentions(look_up(), "not a regular file"));
}

BOOST_AUTO_TEST_CASE(symbols_name_only_what_they_cover) {
  const Symbolized truth = all_of(original);
  const Symbolized stripped = look_up();
  BOOST_TEST((!stripped.has_dwarf && stripped.problems.empty()));
  BOOST_TEST((names_in(stripped).contains("c_before") && !names_in(stripped).contains("c_hidden")));
  run({HOTSEAM_OBJCOPY, "--strip-debug", debug_file});
  install_by_build_id(debug_file);
  const Symbolized with_symtab = look_up();
  BOOST_TEST(names_in(with_symtab).contains("c_hidden"));
  for (size_t i = 0; i < addresses.size(); ++i) {
    BOOST_REQUIRE(with_symtab.frames[i].empty() == truth.frames[i].empty());
    if (stripped.frames[i].empty()) continue;
    BOOST_REQUIRE(!truth.frames[i].empty() && stripped.frames[i][0].function == truth.frames[i].back().function);
  }
}

BOOST_AUTO_TEST_CASE(a_binary_without_section_headers_keeps_its_exported_names) {
  std::mt19937 random(5);
  for (const std::string style : {"gnu", "sysv"}) {
    run({HOTSEAM_GCC, "-s", "-fPIC", "-shared", "-Wl,--hash-style=" + style, "-o", id.path,
         std::string(HOTSEAM_SOURCE_DIR) + "/tests/symbols/subjects/plain.c"});
    const Addresses all = addresses_in(id.path);
    const auto found = [&] { return Symbolizer(identify(id.path), {.cache = {}}).look_up(all); };
    const Symbolized with_headers = found();
    BOOST_CHECK((names_in(with_headers) == std::set<std::string>{"c_before", "c_exported"}));
    std::string bytes = contents_of(id.path);
    std::fill_n(&bytes[offsetof(Elf64_Ehdr, e_shoff)], sizeof(Elf64_Off), '\0');
    std::ofstream(id.path) << bytes;
    BOOST_CHECK(found().frames == with_headers.frames && found().problems.empty());

    for (int round = 0; round < 200; ++round) {
      std::string damaged = bytes;
      for (int hit = 0; hit < 20; ++hit) damaged[random() % 1200] = static_cast<char>(random());
      std::ofstream(id.path) << damaged;
      BOOST_REQUIRE(!names_in(found()).contains(""));
    }
  }
}

BOOST_AUTO_TEST_CASE(mini_debug_info_names_the_local_functions) {
  const std::string mini = scratch / "mini";
  const auto embed = [&](const std::string& packed) {
    std::ofstream(mini) << packed;
    run({HOTSEAM_OBJCOPY, "--strip-all", "--add-section", ".gnu_debugdata=" + mini, original, id.path});
  };
  // As Fedora makes it: with only the symbols that .dynsym lacks.
  const auto packed_symbols_of = [&](const std::string& library) {
    run({HOTSEAM_OBJCOPY, "--only-keep-debug", library, mini});
    run({HOTSEAM_OBJCOPY, "--strip-all", "--keep-symbol=c_hidden", mini});
    return run({HOTSEAM_XZ, "--stdout", mini});
  };
  const std::string packed = packed_symbols_of(original);
  embed(packed);
  const Symbolized named = look_up();
  const Symbolized truth = all_of(original);
  BOOST_TEST((named.problems.empty() && names_in(named).contains("c_before")));
  for (size_t i = 0; i < addresses.size(); ++i) {
    BOOST_REQUIRE(names_in({{named.frames[i]}}).contains("c_hidden") ==
                  names_in({{truth.frames[i]}}).contains("c_hidden"));
  }
  const auto too_large = unpack_mini_debug_info(packed, "lib.so", 1000);
  BOOST_TEST((!too_large && too_large.error().message.find("limit of 1000 bytes") != std::string::npos));

  for (const auto& [section, cause] : {std::pair{packed.substr(0, packed.size() / 2), "is damaged"},
                                       {run({HOTSEAM_XZ}, "no ELF file"), "is damaged"},
                                       {packed_symbols_of(subject("gcc4")), "another build"}}) {
    embed(section);
    const Symbolized result = look_up();
    BOOST_TEST((mentions(result, "MiniDebugInfo") && mentions(result, cause)), cause);
    BOOST_TEST((names_in(result).contains("c_before") && !names_in(result).contains("c_hidden")));
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_section_leaves_the_symbol_names) {
  run({HOTSEAM_OBJCOPY, "--compress-debug-sections=zlib", original, id.path});
  std::string bytes = contents_of(id.path);
  const Elf64_Shdr info = ElfFile::from_memory(bytes, "")->section(".debug_info").header;
  bytes[info.sh_offset + info.sh_size / 2] ^= 1;
  std::ofstream(id.path) << bytes;
  BOOST_TEST(mentions(look_up(), "is damaged"));
  BOOST_TEST(names_in(look_up()).contains("shop::checkout"));
}

BOOST_AUTO_TEST_CASE(a_small_section_that_unpacks_to_a_huge_one_is_refused) {
  const std::string zeros(size_t{17} << 20, '\0');
  std::ofstream(scratch / "zeros") << zeros;
  for (const std::string method : {"zlib", "zlib-gnu", "zstd"}) {
    run({HOTSEAM_OBJCOPY, "--update-section", ".debug_str=" + scratch / "zeros", original, id.path});
    run({HOTSEAM_OBJCOPY, "--compress-debug-sections=" + method, id.path});
    const Symbolized result = Symbolizer(id, {.cache = {}}).look_up(addresses);
    BOOST_TEST((mentions(result, "its limit of 16 MB") && names_in(result).contains("shop::checkout")), method);
  }
  const auto mini = unpack_mini_debug_info(run({HOTSEAM_XZ, "-0"}, zeros), "lib.so");
  BOOST_TEST((!mini && mini.error().message.find("limit of 16777216 bytes") != std::string::npos));
}

BOOST_AUTO_TEST_CASE(random_damage_is_survived) {
  run({HOTSEAM_OBJCOPY, "--compress-debug-sections=zlib", subject("mixed"), scratch / "packed"});
  std::mt19937 random(4);
  const Addresses some = sample_of_text(original, 40);
  int reported = 0;
  for (const std::string& path : {original, subject("clang5"), scratch / "packed"}) {
    const std::string whole = contents_of(path);
    for (int round = 0; round < 200; ++round) {
      std::string bytes = whole;
      for (int hit = 0; hit < 20; ++hit) bytes[random() % bytes.size()] = static_cast<char>(random());
      std::ofstream(id.path) << bytes;
      const Symbolized result = Symbolizer(identify(id.path), kNoDebugFiles).look_up(some);
      BOOST_REQUIRE(result.frames.size() == some.size() && !names_in(result).contains(""));
      if (!result.problems.empty()) ++reported;
    }
  }
  BOOST_TEST(reported > 100);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(symbol_tables)

BOOST_AUTO_TEST_CASE(plt_stubs_are_named) {
  for (const auto& [name, section] : {std::pair{"gcc4", ".plt"}, {"gcc4", ".plt.got"}, {"gcc-ibt", ".plt.sec"}}) {
    const auto names = names_in(symbolize(identify(subject(name)), addresses_in(subject(name), section)));
    BOOST_TEST(names.contains(std::string(section) == ".plt.got" ? "__cxa_finalize@plt" : "imported@plt"), section);
  }
}

BOOST_AUTO_TEST_CASE(public_aliases_win_in_libc) {
  for (const char* name : {"malloc", "free", "read", "getpid", "fopen", "nanosleep"}) {
    const Loaded function = locate("libc.so.6", name);
    const Symbolized result = Symbolizer(identify(function.path), kNoDebugFiles).look_up({&function.address, 1});
    BOOST_CHECK_MESSAGE(result.frames[0] == Chain{{name}}, name);
  }
}

BOOST_AUTO_TEST_CASE(the_vdso_is_this_process_own_if_the_build_id_matches) {
  const Addresses entry{locate("linux-vdso.so.1", "__vdso_clock_gettime").address};
  BOOST_CHECK(Symbolizer(identify("[vdso]"), kNoDebugFiles).look_up(entry).frames[0] == Chain{{"clock_gettime"}});
  const Symbolized other = symbolize({"[vdso]", "another kernel"}, entry);
  BOOST_TEST((other.frames[0].empty() && mentions(other, "is not the one that ran")));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace hotseam::symbols
