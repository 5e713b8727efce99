#include <boost/test/unit_test.hpp>
#include <random>

#include "crash/hs_err/lines.hpp"
#include "crash/hs_err/render.hpp"
#include "tests/hs_err/transit.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::hs_err {
namespace {

using test::replaced;

#define CHECK_HOLDS(text, part) BOOST_TEST(contains(text, part), "no " << (part) << " in\n" << (text))

Log read(const std::string& text) {
  Result<Log> log = read_log(text);
  BOOST_REQUIRE_MESSAGE(log, (log ? "" : log.error().message));
  return std::move(*log);
}

std::string error_of(const std::string& text) {
  const Result<Log> log = read_log(text);
  return log ? "" : log.error().message;
}

std::string annotated(const std::string& text, const SearchPaths& paths = {}) {
  const Log log = read(text);
  return render_text(log, annotate(log, paths));
}

// "inlined:3 < outer:9" or the reason, a line for each frame and guess.
std::string findings(const std::string& text, const SearchPaths& paths = {}) {
  const auto describe = [](const Location& location) {
    std::string line;
    for (const symbols::Frame& frame : location.functions) {
      if (frame.line == 0) continue;
      line += (line.empty() ? "" : " < ") + frame.function.substr(0, frame.function.find('(')) + ":" +
              std::to_string(frame.line);
    }
    return line + (location.functions.empty() ? location.unresolved : "") + "\n";
  };
  std::string out;
  for (const Annotation& annotation : annotate(read(text), paths)) {
    for (const Location& location : annotation.frames) out += describe(location);
    for (const Guess& guess : annotation.guesses) out += "guess " + describe(guess.location);
  }
  return out;
}

std::string line_of(const std::string& name) {
  const std::string source = test::contents_of(HOTSEAM_SOURCE_DIR "/tests/hs_err/subject.cpp");
  const size_t at = source.find("// line: " + name + "\n");
  BOOST_REQUIRE(at != std::string::npos);
  return std::to_string(std::count(source.begin(), source.begin() + static_cast<ptrdiff_t>(at), '\n') + 1);
}

std::string at(const std::string& function) {
  return (function == "main" ? "" : "shop::") + function + ":" + line_of(function);
}

std::string true_findings() {
  const std::string fault = at("fault") + "\n";
  return fault + fault + at("pack") + " < " + at("listed") + "\n" + at("main") + "\n\n" + fault + "guess " +
         at("weigh") + " < " + at("dropped") + "\n";
}

// Whether each line of the input starts a line of the output, in order.
bool keeps_lines(const std::vector<std::string>& input, const std::string& output) {
  size_t kept = 0;
  for (const std::string_view line : split(output, '\n')) kept += kept < input.size() && line.starts_with(input[kept]);
  return kept == input.size();
}

struct Subject {
  Subject() {
    setenv("HOTSEAM_CACHE", (dir / "cache").c_str(), 1);
    log = run("pie");
  }
  void shell(const std::string& command) const {
    BOOST_REQUIRE_EQUAL(std::system(("cd " + shell_word(dir.path()) + " && " + command).c_str()), 0);
  }
  void install(const std::string& kind) const {
    shell("mkdir -p app && rm -f app/subject && cp " + shell_word(HOTSEAM_SUBJECTS "/" + kind + "/subject") + " app");
  }
  std::string run(const std::string& kind) const {
    install(kind);
    shell("app/subject >log");
    return test::contents_of(dir / "log");
  }
  std::string without_symbols() const {
    return replaced(replaced(log, "  shop::fault()+0x0", ""), "  shop::listed()+0x", "  ");
  }

  test::ScratchDir dir;
  std::string log;
};

const std::string kHeading = "Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)\n";

BOOST_AUTO_TEST_SUITE(reader)

BOOST_AUTO_TEST_CASE(reads_every_shape_of_frame) {
  const auto frames = read(kHeading +
                           "V  [libjvm.so+0x10]  A<B, 1>::operator+(int) const [clone .part.48]+0x2d  (a.cpp:12)\n"
                           "J 15 c1 a.B.c()Z (9 bytes) @ 0x00007f0000000022 [0x00007f0000000000+0x0000000000000022]\n"
                           "j  a.Form$MH+0x0000000401043400.invoke()V+33\n"
                           "C  [libstdc++.so.6+0x20]\nC  [+0x30]  f+0x1\nC  0x0000000000003b36\n"
                           "C  [my lib7312.tmp+0x40]  (no source info available)\n"
                           "...<more frames>...\nJ 16 c2 a.B.d()V (1 bytes) @ 0x0\nV  [libjvm.so+0x5")
                          .crashes.at(0)
                          .frames;
  BOOST_REQUIRE_EQUAL(frames.size(), 5U);
  BOOST_TEST(frames[0].symbol == "A<B, 1>::operator+(int) const [clone .part.48]");
  BOOST_TEST(frames[0].symbol_offset == 0x2dU);
  BOOST_TEST(frames[0].position == "a.cpp:12");
  BOOST_TEST((frames[0].pc_kind == PcKind::exact && frames[1].pc_kind == PcKind::return_address));
  BOOST_TEST((frames[1].library == "libstdc++.so.6" && frames[1].follows_java));
  BOOST_TEST((frames[2].library.empty() && frames[2].offset == 0x30U));
  BOOST_TEST((frames[3].address == 0x3b36U && !frames[3].offset));
  BOOST_TEST((frames[4].library == "my lib7312.tmp" && frames[4].symbol.empty() && frames[4].position.empty()));
}

BOOST_AUTO_TEST_CASE(a_stack_that_is_printed_again_starts_afresh) {
  const std::string stack = kHeading + "C  [a.so+0x1]\nC  [a.so+0x2]\n";
  const auto frames = read(stack + "[error occurred during error reporting (printing native stack), id 0xb\n" + stack +
                           "Registers:\nR0=0x0000000000000001\n" + kHeading + "v  ~Stub\nV  [b.so+0x3]\n")
                          .crashes.at(0)
                          .frames;
  BOOST_REQUIRE_EQUAL(frames.size(), 5U);
  BOOST_TEST((frames[2].pc_kind == PcKind::exact && frames[2].block != frames[1].block));
  BOOST_TEST((frames[4].pc_kind == PcKind::return_address));
}

BOOST_AUTO_TEST_CASE(other_platforms_pass_through_with_a_note) {
  const std::string pattern =
      "# An unexpected error has been detected by Java Runtime Environment:\n"
      "# Java VM: Client VM (11.0-b16 mixed mode PLATFORM)\n" +
      kHeading + "C  [libc.so.6+0x30000]\n";
  for (const char* platform : {"windows-x86", "bsd-aarch64", "linux-ppc64le"}) {
    const std::string log = replaced(pattern, "PLATFORM", platform);
    const std::string output = annotated(log);
    BOOST_TEST(output.starts_with(log + "# hotseam crash: this log is from " + platform));
    BOOST_TEST(annotated(output) == output);
  }
  CHECK_HOLDS(annotated("# There is insufficient memory for the Java Runtime Environment to continue.\r\n" + kHeading),
              "no native frames");
}

BOOST_AUTO_TEST_CASE(refuses_what_is_no_log_or_too_much) {
  CHECK_HOLDS(error_of(""), "is empty");
  CHECK_HOLDS(error_of("Exception in thread \"main\"\n\tat A.b(A.java:1)\n"), "is not an hs_err log");
  CHECK_HOLDS(error_of(test::utf16(kHeading, true)), "UTF-16 with a byte order mark");
  CHECK_HOLDS(error_of("\x1f\x8b\x08"), "zcat");
  CHECK_HOLDS(error_of(kHeading + std::string(kMaxLogLines, '\n')), "limit of 500000 lines");
  CHECK_HOLDS(error_of(test::around_lines(std::string(kMaxFrames, '\n'), "C  [a.so+0x1]")), "20000 native frames");
}

BOOST_AUTO_TEST_CASE(long_lines_pass_through) {
  for (const std::string piece : {"C [", "+0x", "(", "\x1b[", "r-xp ", "0x"}) {
    std::string line = "V  [libnone.so+0x1]  ";
    while (line.size() < 1'000'000) line += piece;
    const std::string output = annotated(kHeading + line + "\n");
    BOOST_TEST(output.starts_with(kHeading + line));
    BOOST_TEST((annotated(output) == output));
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(annotation, Subject)

BOOST_AUTO_TEST_CASE(finds_lines_inlined_frames_and_dropped_frames) {
  BOOST_TEST(findings(log) == true_findings());
  const std::string output = annotated(log);
  CHECK_HOLDS(output, "shop::fault()+0x0  (subject.cpp:" + line_of("fault") + ")\n#\n");
  CHECK_HOLDS(output, "  (subject.cpp:" + line_of("pack") + ")\nC  [subject+");
  CHECK_HOLDS(output, "]  main  (subject.cpp:" + line_of("main") + ")\n");
  CHECK_HOLDS(output, "\n   [guess]  [inlined]  shop::weigh");
  CHECK_HOLDS(output, "agrees with the log in 2 symbols, mapping sizes, the instructions at the pc");
  BOOST_TEST(findings(run("fixed")) == true_findings());
}

BOOST_AUTO_TEST_CASE(every_form_gives_the_same_and_can_be_annotated_again) {
  for (const auto& [name, form] : test::transit_forms(log)) {
    BOOST_TEST_CONTEXT(name) {
      BOOST_TEST(findings(form) == (name == "after its banner" ? at("fault") + "\n" : "") + true_findings());
      const std::string output = annotated(form);
      BOOST_TEST(keeps_lines(*decode_lines(form), output));
      BOOST_TEST(annotated(output) == output);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_stack_may_start_at_a_return_address) {
  const std::string stack = kHeading + log.substr(log.rfind('\n', log.find("shop::listed()")) + 1);
  for (const char* error : {"SIGSEGV (0xb) at pc=0x0000000000000000", "Internal Error (debug.cpp:1)"}) {
    BOOST_TEST(findings(error + (", pid=1, tid=2\n" + stack)).starts_with(at("pack") + " < " + at("listed")));
  }
}

BOOST_AUTO_TEST_CASE(several_crashes_keep_their_own_maps) {
  BOOST_TEST(findings(log + replaced(run("pie"), "pid=7", "pid=9")) == true_findings() + true_findings());
}

BOOST_AUTO_TEST_CASE(a_cut_anywhere_refuses_nothing) {
  const size_t end = log.find('\n', log.rfind("/app/subject"));
  for (size_t size = log.find("Problematic"); size < end; size += size < log.find("Top of") ? 1 : 11) {
    const std::string output = annotated(log.substr(0, size), {.debug_folders = {dir / "app"}});
    BOOST_TEST(!contains(output, "unresolved: the file"), output);
    BOOST_TEST(annotated(output, {.debug_folders = {dir / "app"}}) == output);
  }
}

BOOST_AUTO_TEST_CASE(refuses_a_binary_that_contradicts_the_log) {
  const size_t byte = log.find("\n\nDynamic") - 2;
  CHECK_HOLDS(annotated(std::string(log).replace(byte, 2, log.substr(byte, 2) == "00" ? "01" : "00")),
              "instructions differ");
  const size_t line = log.rfind('\n', log.find(" r-xp ")) + 1;
  CHECK_HOLDS(annotated(std::string(log).insert(line, "1000-2000 r-xp 00001000 00:01 1 " + dir / "app/subject\n")),
              "bytes of code, and the file has");
  install("rebuilt");
  const std::string output = annotated(log);
  CHECK_HOLDS(output, "is not the file that ran: the log has shop::listed()+0x");
  CHECK_HOLDS(output, "[unresolved: the file does not match the log]");
  BOOST_TEST(!contains(output, "subject.cpp"));
}

BOOST_AUTO_TEST_CASE(falls_back_on_call_sites_and_says_when_nothing_could_be_compared) {
  const std::string bare = without_symbols();
  const SearchPaths paths{.debug_folders = {dir / "app"}};
  const std::string output = annotated(bare.substr(0, bare.find("Top of")), paths);
  CHECK_HOLDS(output, "agrees with the log in 2 call sites");
  CHECK_HOLDS(annotated(bare.substr(0, bare.find("Native frames")), paths), "could not be verified");
  CHECK_HOLDS(output, "[unresolved: the address is in no known library]");
  install("rebuilt");
  CHECK_HOLDS(annotated(bare.substr(0, bare.find("Top of")), paths), "the file has no call before that");
}

BOOST_AUTO_TEST_CASE(corrects_a_neighbours_name) {
  const auto frames = read(log).crashes.at(0).frames;
  const std::string neighbour = "shop::fault()+0x" + hex(*frames.at(2).offset - *frames.at(1).offset);
  const std::string output = annotated(replaced(log, "shop::listed()+0x" + hex(frames[2].symbol_offset), neighbour));
  CHECK_HOLDS(output, neighbour + "  shop::listed()  (subject.cpp:" + line_of("listed") + ")\n");
  BOOST_TEST(annotated(output) == output);
}

BOOST_AUTO_TEST_CASE(finds_files_in_a_debug_folder) {
  shell("mkdir -p debug/deep && objcopy --only-keep-debug app/subject debug/deep/subject.debug && strip app/subject");
  const std::string before = annotated(log);
  CHECK_HOLDS(before, "[unresolved: no debug information]");
  const SearchPaths paths{.debug_folders = {dir / "debug"}};
  const std::string listed = true_findings().substr(0, true_findings().find("guess"));
  BOOST_TEST(findings(log, paths).starts_with(listed));
  CHECK_HOLDS(annotated(before, paths), "shop::fault()+0x0  (subject.cpp:" + line_of("fault") + ")\n");
  install("pie");
  shell("mv app/subject debug");
  CHECK_HOLDS(annotated(log), "[unresolved: the file was not found]");
  BOOST_TEST(findings(log, paths) == true_findings());
}

BOOST_AUTO_TEST_CASE(does_not_open_a_fifo) {
  shell("rm app/subject && mkfifo app/subject");
  CHECK_HOLDS(annotated(log), "is not a regular file");
}

BOOST_AUTO_TEST_CASE(control_characters_in_symbols_stay_text) {
  shell("objcopy --strip-debug --redefine-sym \"main=$(printf 'ma\\033in')\" app/subject");
  const std::string output = annotated(log);
  CHECK_HOLDS(output, "]  ma\\x1bin");
  BOOST_TEST(!contains(output, "\x1b"));
}

BOOST_AUTO_TEST_CASE(damaged_logs_keep_their_lines) {
  std::mt19937 random(7);
  const std::vector<std::string> pieces{"\n", " ", "+0x", "]", "[", "ffffffffffffffff", "0", "C  ", "`", "\\", "\xff"};
  size_t read_count = 0;
  for (int round = 0; round < 400; ++round) {
    std::string text = log.substr(0, log.find('\n', log.rfind("/app/subject")) + 1);
    for (unsigned edits = 1 + random() % 12; edits > 0; --edits) {
      const size_t place = random() % text.size();
      text.replace(place, random() % 4, pieces[random() % pieces.size()]);
    }
    const Result<Log> damaged = read_log(text);
    if (!damaged) continue;
    ++read_count;
    const auto annotations = annotate(*damaged, {});
    BOOST_TEST(keeps_lines(*decode_lines(text), render_text(*damaged, annotations)), text);
    BOOST_TEST(render_json(*damaged, annotations).starts_with("{"));
  }
  BOOST_TEST(read_count > 350U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::hs_err
