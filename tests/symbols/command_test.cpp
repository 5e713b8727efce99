// `hotseam symbolize`, beside GNU addr2line, and debuginfod.
#include <boost/test/unit_test.hpp>

#include "base/text.hpp"
#include "symbols/elf/debuginfod.hpp"
#include "tests/scratch_dir.hpp"
#include "tests/symbols/loopback_server.hpp"
#include "tests/symbols/support.hpp"

namespace hotseam::symbols {
namespace {

using namespace test;

const std::string kSymbolize = shell_word(HOTSEAM_PROGRAM) + " symbolize ";
const std::string kAddr2line = shell_word(HOTSEAM_ADDR2LINE) + " ";

struct Shell {
  // Standard output and standard error of a command that runs in the scratch folder.
  std::string output_of(const std::string& command, const std::string& input = "") const {
    return run({"env", "-C", scratch.path(), "HOTSEAM_CACHE=" + scratch / "cache", "timeout", "60", "bash", "-c",
                "exec 2>&1; " + command + " || echo status $?"},
               input);
  }
  void check_same(const std::string& arguments, const std::string& input = "") const {
    BOOST_TEST(output_of(kSymbolize + arguments, input) == output_of(kAddr2line + arguments, input), arguments);
  }

  ScratchDir scratch;
  std::string library = "-e " + shell_word(subject("gcc5"));
  std::string entry = hex(locate(subject("gcc5"), "c_before").address);
};

// The addresses in the functions of plain.c and in a C++ function, where addr2line has a linkage name for each frame.
// For the others it gives an inlined function the name of its caller.
std::string addresses_named_alike(const std::string& path) {
  const Addresses addresses = addresses_in(path);
  const std::vector<Chain> chains = reference_frames(path, addresses);
  std::string lines;
  for (size_t i = 0; i < addresses.size(); ++i) {
    const bool alike = std::all_of(chains[i].begin(), chains[i].end(), [](const Frame& frame) {
      return frame.line != 0 && (frame.file.ends_with(".c") || frame.function.starts_with("_ZN4shop4Till") ||
                                 frame.function == "_ZN4shop8checkoutEi");
    });
    if (alike && !chains[i].empty()) lines += "0x" + hex(addresses[i]) + "\n";
  }
  return lines;
}

// A stripped library, and an environment in which libdebuginfod knows of no server but the test's.
struct Remote : Shell {
  Remote() {
    run({HOTSEAM_OBJCOPY, "--strip-all", subject("gcc5"), scratch / "a.out"});
    setenv("DEBUGINFOD_CACHE_PATH", (scratch / "downloads").c_str(), 1);
    setenv("no_proxy", "*", 1);
  }
  ~Remote() {
    for (const char* name : {"DEBUGINFOD_CACHE_PATH", "DEBUGINFOD_URLS", "no_proxy"}) unsetenv(name);
  }
  std::string ask(const LoopbackServer& server, const std::string& flags) const {
    return output_of("DEBUGINFOD_URLS=" + server.url() + " " + kSymbolize + "-fps " + flags + " " + entry);
  }

  std::string build_id = identify(subject("gcc5")).build_id;
  std::string resource = "/buildid/" + hex_of_bytes(build_id) + "/debuginfo";
};

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(symbolize_command, Shell)

BOOST_AUTO_TEST_CASE(the_output_is_that_of_addr2line) {
  for (const char* name : {"gcc5", "clang4"}) {
    const std::string input = addresses_named_alike(subject(name)) + "0\n\n,\nffffffffffffffff\n";
    const std::string exe = " --exe=" + shell_word(subject(name));
    for (const char* flags : {"", "-a", "-f", "-Cf", "-i", "-p", "-fi", "-ip", "-afp", "-s -f -i -C", "-aCfips",
                              "--addresses --demangle --functions --inlines --pretty-print --basenames"}) {
      check_same(flags + exe, input);
    }
    const std::string all = output_of(std::string(kSymbolize).append("-fip").append(exe), input);
    BOOST_TEST((has(all, "(inlined by) _ZN4shop8checkoutEi") && has(all, "c_inlined at")));
    if (name == std::string_view("gcc5")) BOOST_TEST(has(all, "(discriminator "));
  }
}

BOOST_AUTO_TEST_CASE(arguments_are_those_of_addr2line) {
  std::filesystem::copy_file(subject("gcc5"), scratch / "a.out");
  check_same("-af " + entry + " 0x" + entry + " 1");
  check_same(entry + " -fCe a.out -p");
  check_same("-fea.out -- " + entry);
  run({HOTSEAM_OBJCOPY, "--strip-all", scratch / "a.out"});
  check_same("-fi " + entry);
  BOOST_TEST(output_of(kSymbolize + "-fp " + entry) == "c_before at ??:?\n");
}

BOOST_AUTO_TEST_CASE(each_line_is_answered_while_the_pipe_stays_open) {
  const std::string dialogue =
      "coproc " + kSymbolize + "-fps " + library + "; for address in " + entry +
      " 1; do echo $address >&${COPROC[1]}; read -r -u ${COPROC[0]} answer; echo \"$answer\"; done";
  BOOST_TEST(output_of(dialogue) == "c_before at plain.c:10\n?? ??:0\n");
}

BOOST_AUTO_TEST_CASE(lists_are_read_as_editors_save_them) {
  const std::string plain = entry + "\n1\n" + entry + "\n";
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char c : plain) {
    little += {c, 0};
    big += {0, c};
  }
  const std::string command = kSymbolize + "-af " + library;
  for (const std::string& input : {"\xef\xbb\xbf" + entry + "\r\n1\r\n" + entry, entry + "\r1\r" + entry + "\r",
                                   " \t0X00" + entry + " \n1\xc2\xa0\n+0x" + entry + "\n", little, big}) {
    BOOST_TEST(output_of(command, input) == output_of(kAddr2line + "-af " + library, plain));
  }
}

BOOST_AUTO_TEST_CASE(what_is_no_address_is_reported_and_still_answered) {
  for (const std::string& line : {entry + ".so", entry + " " + entry, "1" + std::string(16, '0'), "-" + entry,
                                  std::string(100'000, '0') + entry}) {
    const std::string output = output_of(kSymbolize + "-s " + library, line + "\n" + entry + "\n");
    BOOST_TEST((has(output, "is not an address") && output.ends_with("\n??:0\nplain.c:10\n")), output);
  }
}

BOOST_AUTO_TEST_CASE(failures_name_their_cause) {
  for (const auto& [arguments, cause] : {std::pair<std::string, std::string>{"1", "'a.out'"},
                                         {library + " --debug-dir nowhere 1", "'nowhere' is not a folder"},
                                         {library + " 1 >/dev/full", "cannot write"}}) {
    const std::string output = output_of(kSymbolize + arguments);
    BOOST_TEST((has(output, cause) && output.ends_with("status 1\n")), output);
  }
}

BOOST_FIXTURE_TEST_CASE(a_debug_folder_is_searched, Remote) {
  const std::filesystem::path place = scratch / ("debug/.build-id/" + hex_of_bytes(build_id).insert(2, "/") + ".debug");
  std::filesystem::create_directories(place.parent_path());
  run({HOTSEAM_OBJCOPY, "--only-keep-debug", subject("gcc5"), place});
  BOOST_TEST(output_of(kSymbolize + "-s " + entry) == "??:?\n");
  BOOST_TEST(output_of(kSymbolize + "-s --debug-dir debug " + entry) == "plain.c:10\n");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(debuginfod, Remote)

BOOST_AUTO_TEST_CASE(a_server_is_asked_only_on_request_and_only_for_what_is_missing) {
  const LoopbackServer server(resource, contents_of(subject("gcc5")));
  BOOST_TEST(ask(server, "") == "c_before at ??:?\n");
  BOOST_TEST(ask(server, "--debuginfod " + library) == "c_before at plain.c:10\n");
  BOOST_TEST(server.connections() == 0);
  for (int round = 0; round < 2; ++round) {
    BOOST_TEST(ask(server, "--debuginfod") == "c_before at plain.c:10\n");
    BOOST_TEST(server.connections() == 1);
  }
}

BOOST_AUTO_TEST_CASE(a_wrong_or_missing_file_leaves_the_symbol_names) {
  for (const auto& [path, contents, cause] : {std::tuple{resource, contents_of(subject("gcc4")), "another build"},
                                              {resource, "<html>", "not an ELF file"},
                                              {"/other", "file", "no server in DEBUGINFOD_URLS has it"}}) {
    std::filesystem::remove_all(scratch / "downloads");
    const std::string output = ask(LoopbackServer(path, contents), "--debuginfod");
    BOOST_TEST((has(output, cause) && output.ends_with("\nc_before at ??:?\n")), output);
  }
  BOOST_TEST(has(output_of(kSymbolize + "--debuginfod 1"), "set DEBUGINFOD_URLS"));
}

BOOST_AUTO_TEST_CASE(a_silent_server_is_given_up_and_a_missing_library_is_named) {
  const LoopbackServer server(resource, "");
  setenv("DEBUGINFOD_URLS", server.url().c_str(), 1);
  const auto failure_of = [&](DebuginfodClient client) {
    const auto path = client.fetch(build_id);
    return path ? "" : path.error().message;
  };
  BOOST_TEST(has(failure_of({.library = "libnot-installed.so"}), "install libdebuginfod1"));
  DebuginfodClient impatient{.longest_silence = std::chrono::milliseconds(200)};
  BOOST_TEST(!impatient.fetch(build_id));
  BOOST_TEST(has(failure_of(impatient), "took too long"));
  BOOST_TEST(server.connections() == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace hotseam::symbols
