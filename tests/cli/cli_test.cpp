// Runs the hotseam program as a user does.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>

#include "base/file.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "options/options.hpp"
#include "recording/reader.hpp"
#include "recording/writer.hpp"
#include "tests/scratch_dir.hpp"
#include "tests/unwind/own_process.hpp"

extern "C" int sampled_function() {
  return 1;
}
#include "tests/recording/run_of.hpp"

namespace hotseam {
namespace {

using test::contents_of;

struct Shell {
  Shell() {
    write("v1.hsr", contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/example.hsr"));

    // An unfinished recording of this program, by way of a link that a test can take away.
    const unwind::MappedFile self = test::own_modules().at(0).file;
    std::filesystem::create_symlink(through_links(self.path), dir / "program");
    recording::Writer writer{test::run_of(0, 1, 1'000'000)};
    writer.module(1, {dir / "program", self.build_id, self.bias, self.range.start, self.range.end});
    writer.native_site(1, 1, reinterpret_cast<uint64_t>(&sampled_function) - self.bias);
    writer.thread(1, 1, "main");
    writer.sample({0, 1, 3, WalkEnd::whole}, std::array<uint64_t, 1>{1});
    writer.progress(3'000'000, 3'000'000, true);
    write("raw.hsr", raw = writer.take_chunk());
  }

  void write(const std::string& name, std::string_view bytes) const { BOOST_REQUIRE(replace_file(dir / name, bytes)); }

  int run(const std::string& arguments) {
    const std::string command =
        "cd '" + dir.path() + "' && " + limits + "HOTSEAM_CACHE=cache '" HOTSEAM_PROGRAM "' >out 2>err " + arguments;
    const int status = std::system(command.c_str());
    out = contents_of(dir / "out");
    err = contents_of(dir / "err");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  bool said(const std::string& text) const { return err.find(text) != std::string::npos; }

  void expect_error(const std::string& arguments, const std::string& text) {
    BOOST_CHECK_MESSAGE(run(arguments) == 1 && said(text) && out.empty(), arguments << ": " << err);
  }

  test::ScratchDir dir;
  std::string limits;  // commands for the shell, each with && after it
  std::string raw, out, err;
};

BOOST_FIXTURE_TEST_SUITE(command_line, Shell)

// 0 if the kernel hides its addresses.
uint64_t address_in_kernel(const std::string& function) {
  const Result<std::string> symbols = read_file("/proc/kallsyms");
  const size_t line = symbols ? symbols->find(" T " + function + "\n") : std::string::npos;
  return line != std::string::npos ? std::stoull(symbols->substr(line - 16, 16), nullptr, 16) : 0;
}

boost::test_tools::assertion_result kernel_shows_addresses(boost::unit_test::test_unit_id /*test*/) {
  boost::test_tools::assertion_result shows(address_in_kernel("vfs_read") != 0);
  shows.message() << "the kernel hides its addresses";
  return shows;
}

BOOST_AUTO_TEST_CASE(kernel_names_are_the_same_from_the_cache_and_after_its_damage,
                     *boost::unit_test::label("privileged") * boost::unit_test::precondition(kernel_shows_addresses)) {
  const uint64_t address = address_in_kernel("vfs_read");
  recording::Writer writer{test::run_of(0, 1, 1'000'000)};
  const std::string boot_id(trim(contents_of(std::string(kBootIdFile))));
  writer.module(1, {std::string(kKernelModule), boot_id, 0, kLowestKernelAddress, UINT64_MAX});
  writer.native_site(1, 1, address + 1);
  writer.thread(1, 1, "main");
  writer.sample({0, 1, 3, WalkEnd::whole}, std::array<uint64_t, 1>{1});
  writer.progress(3'000'000, 3'000'000, true);
  write("kernel.hsr", writer.take_chunk());
  const auto is_named = [&] { return run("convert kernel.hsr --collapsed -f -") == 0 && out.starts_with("vfs_read"); };

  const std::string cached = "cache/6b65726e656c.hsindex";
  BOOST_TEST(is_named(), out << err);
  BOOST_REQUIRE(std::filesystem::exists(dir / cached));
  BOOST_TEST(is_named(), out << err);
  std::string damaged = contents_of(dir / cached);
  for (size_t at = 1000; at < damaged.size(); at += 1000) damaged[at] ^= 1;
  write(cached, damaged);
  BOOST_TEST(is_named(), out << err);
  BOOST_TEST((contents_of(dir / cached) != damaged));
}

BOOST_AUTO_TEST_CASE(a_tree_goes_to_standard_output_and_is_only_text) {
  write("a.folded", "main;load 3\nmain;save 1\n");
  for (const char* command : {"convert a.folded --tree", "report a.folded --tree", "convert -o tree a.folded"}) {
    BOOST_TEST((run(command) == 0 && out.find("3  75.0%  75.0%    load\n") != std::string::npos), out << err);
  }
  BOOST_TEST((run("convert a.folded --callers save -f a.txt") == 0 &&
              contents_of(dir / "a.txt").find("save: total 25.0%") != std::string::npos));
  expect_error("convert a.folded --callers safe", "no function with samples has a name like 'safe'");
  expect_error("convert a.folded --tree -f a.html", "'tree' writes text");
  expect_error("convert a.folded --tree --callers main", "two views");
  expect_error("convert a.folded --from 14:03 -f -", "has no times");
}

BOOST_AUTO_TEST_CASE(a_terminal_gets_progress_and_a_tree_of_its_size) {
  std::string stacks;
  for (int i = 0; i < 100; ++i) stacks += "main;" + std::string(100, 'f') + std::to_string(i) + " 1\n";
  write("a.folded", stacks);
  // The input comes once the progress is on the screen, or after 20 s.
  const auto on_terminal = [&](const std::string& input, const std::string& flags) {
    write("run.sh", "stty rows 24 cols 70; { " + input + "; } | '" HOTSEAM_PROGRAM "' convert - --tree " + flags);
    const std::string command = "cd '" + dir.path() + "' && script -qfec 'sh run.sh' /dev/null </dev/null >out";
    BOOST_REQUIRE(std::system(command.c_str()) == 0);
    return contents_of(dir / "out");
  };
  const std::string slow =
      on_terminal("for i in $(seq 200); do grep -q reading out && break; sleep 0.1; done; cat a.folded", "");
  BOOST_TEST(slow.find(" s: reading -") != std::string::npos, slow);
  const std::string tree = slow.substr(slow.rfind("\r\033[K") + 4);
  BOOST_TEST(tree.starts_with("Profile: 100 samples"), tree);
  BOOST_TEST((std::ranges::count(tree, '\n') > 15 && std::ranges::count(tree, '\n') <= 22), tree);
  for (const std::string_view line : split(tree, '\n')) BOOST_TEST(trim(line).size() <= 70U, line);
  BOOST_CHECK_EQUAL(on_terminal("sleep 1.3; cat a.folded", "-q"), tree);
}

BOOST_AUTO_TEST_CASE(a_mistyped_word_gets_a_suggestion) {
  expect_error("convrt v1.hsr", "did you mean 'convert'");
  expect_error("convert v1.hsr --linse", "did you mean '--lines'");
  expect_error("run --intervall=1ms -- java", "did you mean '--interval'");
  expect_error("run -i soon -- java", "'interval=soon'");
  expect_error("run --alloc java -ea Main", "if it is the command, put -- before it");
  expect_error("attach --alloc 4096 -d 1", "after the flags");
  expect_error("status 1 2", "unexpected argument '2'");
  expect_error("convert", "nothing to convert");
  expect_error("run", "nothing to run");
  for (const std::string far :
       {"zzzzqqq", "--zzzzqqq", "convert --zz", "convert -z", "convert -o zzz", "run -e zzzz -- java"}) {
    BOOST_TEST((run(far) == 1 && said("z") && !said("did you mean")), far << ": " << err);
  }
}

// Its program prints the agent's flag, as hotseam run gives it.
struct FakeJava : Shell {
  FakeJava() {
    write("java", "#!/bin/sh\nprintf %s \"$1\"\n");
    std::filesystem::permissions(dir / "java", std::filesystem::perms::owner_all);
  }

  Options options_of(const std::string& flags) {
    BOOST_REQUIRE_MESSAGE(run("run " + flags + " ./java") == 0, flags << ": " << err);
    std::string text = out.substr(out.find('=') + 1);
    if (text.starts_with("folder=")) text.erase(0, text.find(',') + 1);
    const Result<Options> options = parse_agent_options(text);
    BOOST_REQUIRE_MESSAGE(options, text);
    return *options;
  }
};

BOOST_FIXTURE_TEST_CASE(the_flags_of_asprof_are_understood, FakeJava) {
  const Options options = options_of(
      "-e cpu -i 500u -j 9 -t -s -n -g -a -l -o collapsed,total --cstack fp --fdtransfer --all-user -L debug -F vtable "
      "--minwidth 1 --alloc 1m --lock 1m -f x");
  BOOST_TEST((options.sampling.events.interval(Event::cpu) == 500'000 && options.sampling.user_time_only &&
              options.view.total));
  BOOST_TEST((options.sampling.events.intervals[index_of(Event::alloc)] == 1U << 20 &&
              options.sampling.events.intervals[index_of(Event::lock)] == 1'000'000U));
  BOOST_TEST((options.format == Format::collapsed && options.notes.size() == 6));
  BOOST_TEST((!options_of("--total --samples").view.total && options_of("--samples --total").view.total));
  BOOST_TEST(
      (run("convert raw.hsr -o flat -n -f -") == 0 && out.find("Samples") != std::string::npos && said("no effect")),
      err);
  expect_error("run --jfrsync x -- java", "'jfrsync=x' is not available");
  BOOST_TEST(options_of("--ttsp").sampling.events.has(Event::safepoint));
  expect_error("convert raw.hsr -o traces", "'collapsed' lists the stacks");
  expect_error("convert raw.hsr -o x.html", "-f names the file");
  expect_error("-d 30 1", "hotseam attach -d 30");
}

BOOST_FIXTURE_TEST_CASE(any_text_reaches_the_agent_and_the_converter, FakeJava) {
  for (const std::string text :
       {"*Map<K, V>*", "a=b,stop", " \"it's\" ", "[a,b]", "{}", "--lines", "x\\", "true", "run"}) {
    std::string given;
    for (const char* flag : {" --title ", " -I ", " --thread="}) given.append(flag).append(shell_word(text));
    const Options options = options_of(given);
    BOOST_TEST((options.view.title == text && options.view.include.at(0) == text), text);
    BOOST_TEST(options.view.thread_patterns.at(0) == text);
    std::string flags;
    for (const std::string& flag : view_flags(options)) flags += " " + shell_word(flag);
    BOOST_TEST((run("convert raw.hsr -f -" + flags) == 0 && out.starts_with(text + "\n")), flags << ": " << out << err);
    BOOST_TEST(out.find("include " + quote(text)) != std::string::npos, out);
  }
}

#ifndef HOTSEAM_SANITIZE  // AddressSanitizer reserves terabytes of addresses
BOOST_AUTO_TEST_CASE(a_small_file_that_would_fill_the_memory_is_refused) {
  const auto pack = [&](const std::string& command) {
    BOOST_REQUIRE_EQUAL(std::system(("cd '" + dir.path() + "' && (" + command + ") | gzip >bomb.gz").c_str()), 0);
  };
  limits = "ulimit -v 300000 && ";
  std::string frames;
  for (int i = 0; i < 500'000; ++i) frames += ";a";
  write("frames", frames);

  pack("cat frames");
  const std::string member = contents_of(dir / "bomb.gz");
  std::string members;
  for (int i = 0; i < 240; ++i) members += member;
  write("bomb.gz", members);
  expect_error("convert bomb.gz", "unpacks to more than the limit, which is 32.0 MiB or 400 times");
  pack("cat frames frames frames; echo ' 1'");
  expect_error("convert bomb.gz", "deeper than the limit");
  pack("for root in b c d e f g h i; do printf $root; cat frames; echo ' 1'; done");
  expect_error("report bomb.gz", "limit of 1,000,000 distinct frames");
  pack("cat raw.hsr; head -c 5000000 /dev/zero");
  expect_error("diff bomb.gz raw.hsr", "4.0 MiB or 50 times");

  write("large.folded", "");
  std::filesystem::resize_file(dir / "large.folded", 1 << 30);
  expect_error("convert large.folded", "out of memory under the limit of 292 MiB");
}
#endif

BOOST_AUTO_TEST_CASE(a_deoptimizations_stack_gets_symbols_and_a_report) {
  const unwind::MappedFile self = test::own_modules().at(0).file;
  recording::Writer writer{test::run_of(0, 1, 1'000'000)};
  writer.module(1, {dir / "program", self.build_id, self.bias, self.range.start, self.range.end});
  writer.native_site(1, 1, reinterpret_cast<uint64_t>(&sampled_function) - self.bias);
  writer.method(1, "Shop", "poll", "()V", "Shop.java");
  writer.java_site(2, Tier::c2, false, std::array{recording::Writer::Frame{1, 0, 40}});
  writer.thread(1, 1, "main");
  writer.sample({0, 1, 1, WalkEnd::whole}, std::array<uint64_t, 2>{2, 1});
  writer.deopt(DeoptKind::trap, 2, 7, "null_check", "reinterpret");
  write("deopt.hsr", writer.take_chunk());
  BOOST_CHECK_EQUAL(run("convert deopt.hsr -e deopt --collapsed -f -"), 0);
  BOOST_CHECK_EQUAL(out, "sampled_function;Shop.poll;[trap: null_check] 1\n");
  BOOST_CHECK(run("report deopt.hsr") == 0 && out.find("null_check  Shop.poll (Shop.java:40)") != std::string::npos);
  BOOST_CHECK(run("report --json - <v1.hsr") == 0 && out.find("\"captured\": true") != std::string::npos);
  expect_error("report", "nothing to report");
  expect_error("report deopt.hsr --top 0", "bad --top");
}

BOOST_AUTO_TEST_CASE(bad_input_is_named_and_the_old_output_stays) {
  write("old.txt", "earlier");
  const std::array<std::pair<std::string, const char*>, 6> inputs{
      {{"", "is empty"},
       {"<!doctype html>", "or collapsed stacks"},
       {"\x1f\x8b\x08", "cut short"},
       {raw.substr(0, 4) + raw.substr(5), "transfer as text"},
       {raw.substr(0, 8) + '\77' + raw.substr(9), "format version 63"},
       {raw.substr(0, 30), "cut short"}}};
  for (const auto& [bytes, cause] : inputs) {
    write("bad.hsr", bytes);
    expect_error("convert bad.hsr -f old.txt", cause);
    BOOST_CHECK(said("'bad.hsr'"));
  }
  expect_error("convert absent.hsr -f old.txt", "No such file");
  BOOST_CHECK_EQUAL(contents_of(dir / "old.txt"), "earlier");
}

BOOST_AUTO_TEST_CASE(bad_output_is_refused) {
  expect_error("convert raw.hsr -f absent/x.html", "absent");
  expect_error("convert raw.hsr -f x.htlm", ".html");
  expect_error("convert raw.hsr --collapsed -f ./raw.hsr", "is the name of the recording");
  std::filesystem::create_symlink("raw.hsr", dir / "link.txt");
  expect_error("convert raw.hsr -f link.txt", "would replace the input");
  expect_error("convert raw.hsr -f - >/dev/full", "No space left");
  BOOST_CHECK(contents_of(dir / "raw.hsr") == raw);
}

BOOST_AUTO_TEST_CASE(a_finished_recording_converts_in_a_pipe) {
  BOOST_CHECK_EQUAL(run("convert - --collapsed -f - <v1.hsr"), 0);
  BOOST_CHECK_MESSAGE(out.find("start;call_stub;shop/Cart.total;sum;add 2\n") != std::string::npos, out);
  BOOST_CHECK(said("samples were dropped"));
  expect_error("convert - --finish -f x.txt <v1.hsr", "standard input");
}

BOOST_AUTO_TEST_CASE(the_output_goes_beside_the_recording) {
  BOOST_CHECK_EQUAL(run("convert raw.hsr --collapsed"), 0);
  BOOST_CHECK_EQUAL(contents_of(dir / "raw.collapsed"), "sampled_function 3\n");
  BOOST_CHECK(out.empty() && contents_of(dir / "raw.hsr") == raw);
}

BOOST_AUTO_TEST_CASE(finishing_keeps_the_symbols_when_the_binary_is_gone) {
  write("unfinished.hsr", raw);
  BOOST_CHECK_EQUAL(run("convert raw.hsr -f copy.hsr"), 0);
  BOOST_CHECK_EQUAL(run("convert raw.hsr --finish -f x.txt"), 0);
  BOOST_CHECK(contents_of(dir / "raw.hsr").starts_with(raw));
  std::filesystem::remove(dir / "program");
  for (const std::string input : {"copy.hsr", "raw.hsr", "raw.hsr --finish"}) {
    BOOST_CHECK_EQUAL(run("convert " + input + " --collapsed -f -"), 0);
    BOOST_CHECK_EQUAL(out, "sampled_function 3\n");
  }
  BOOST_CHECK_EQUAL(run("convert unfinished.hsr --collapsed -f -"), 0);
  BOOST_CHECK_MESSAGE(out.starts_with("program+0x") && said("has no symbol"), out << err);
}

BOOST_AUTO_TEST_CASE(a_recording_that_is_in_use_or_damaged_is_not_appended_to) {
  const UniqueFd agent(open((dir / "raw.hsr").c_str(), O_WRONLY | O_CLOEXEC));
  BOOST_REQUIRE_EQUAL(flock(agent.get(), LOCK_EX), 0);
  expect_error("convert raw.hsr -f raw.hsr", "still being written");
  BOOST_CHECK(contents_of(dir / "raw.hsr") == raw);

  write("cut.hsr", raw + "half a chunk");
  BOOST_CHECK_EQUAL(run("convert cut.hsr --finish --collapsed -f -"), 0);
  BOOST_CHECK_MESSAGE(out == "sampled_function 3\n" && said("its end is damaged"), out << err);
  BOOST_CHECK(contents_of(dir / "cut.hsr") == raw + "half a chunk");
}

BOOST_AUTO_TEST_CASE(inputs_are_merged_once_each_and_never_replaced) {
  BOOST_CHECK_EQUAL(run("convert raw.hsr v1.hsr ./raw.hsr -f all.hsr"), 0);
  BOOST_CHECK_MESSAGE(said("'./raw.hsr' is the same file as 'raw.hsr'"), err);
  std::filesystem::remove(dir / "program");
  BOOST_CHECK_EQUAL(run("convert all.hsr --collapsed --total -f -"), 0);
  BOOST_CHECK_MESSAGE(out.find("sampled_function 3000000\n") != std::string::npos &&
                          out.find("sum;add 20000000\n") != std::string::npos,
                      out);
  BOOST_CHECK_MESSAGE(run("report raw.hsr v1.hsr --thread main") == 0 && out.find("2 processes") != std::string::npos,
                      out << err);
  expect_error("convert v1.hsr raw.hsr -f raw.hsr", "would replace the input 'raw.hsr'");
  expect_error("convert v1.hsr raw.hsr --finish", "one recording at a time");
  BOOST_CHECK(contents_of(dir / "raw.hsr") == raw);
}

BOOST_AUTO_TEST_CASE(collapsed_stacks_are_known_by_content_and_keep_what_they_had) {
  const std::string stacks = "[main tid=1];A.m (A.java:3)_[j];A.n_[i] 1.5\n";
  write("in.hsr", "# from elsewhere\n" + stacks + "oops\n");
  BOOST_REQUIRE_EQUAL(std::system(("cd '" + dir.path() + "' && gzip <in.hsr >in.gz && gzip <v1.hsr >v1.gz").c_str()),
                      0);
  for (const std::string input : {"in.hsr", "in.gz", "- <in.gz"}) {
    BOOST_CHECK_MESSAGE(run("convert --collapsed -f - " + input) == 0 && out == stacks && said("line 3"), out << err);
  }
  BOOST_CHECK_MESSAGE(run("convert v1.gz -f -") == 0 && out.find("shop/Cart.price") != std::string::npos, out << err);
  write("two.txt", "a 1 2\n");
  BOOST_CHECK_MESSAGE(run("convert two.txt --collapsed -f -") == 0 && out == "a 2\n" && said("second"), out << err);
  BOOST_TEST((run("convert two.txt --columns 1 --collapsed -f -") == 0 && out == "a 1 2\n" && err.empty()), out << err);
  expect_error("convert two.txt --columns 3", "from 1 to 2");
  expect_error("convert in.hsr -f in.hsr", "would replace the input");
  write("page.html", "<html>");
  expect_error("convert page.html", "or collapsed stacks");
  expect_error("convert in.gz -f out.hsr", "no interval");
  expect_error("convert in.gz --from 1 -f -", "has no times");
}

BOOST_AUTO_TEST_CASE(a_filter_never_narrows_the_recording_that_it_reads) {
  expect_error("convert raw.hsr --from 2 --to 1", "is after 'to'");
  BOOST_CHECK_EQUAL(run("convert raw.hsr --finish --thread nobody --collapsed -f -"), 0);
  BOOST_CHECK_MESSAGE(out.empty() && said("are 'main'"), out << err);
  BOOST_CHECK_MESSAGE(run("convert raw.hsr --from 1 -f raw.hsr") == 0 && said("stays whole"), err);
  BOOST_CHECK_EQUAL(run("convert raw.hsr --from 1 -f late.hsr"), 0);
  std::filesystem::remove(dir / "program");
  BOOST_CHECK_MESSAGE(run("convert raw.hsr --collapsed -f -") == 0 && out == "sampled_function 3\n", out << err);
  BOOST_CHECK_MESSAGE(run("convert late.hsr --collapsed -f -") == 0 && out.empty() && said("lasts 3.0 ms"), out << err);
}

BOOST_AUTO_TEST_CASE(a_terminal_gets_no_binary_format) {
  const UniqueFd terminal(posix_openpt(O_RDWR | O_NOCTTY));
  BOOST_REQUIRE(terminal && unlockpt(terminal.get()) == 0);
  const std::string path = ptsname(terminal.get());
  expect_error("convert raw.hsr --pprof -f - >" + path, "terminal");
  expect_error("convert raw.hsr --jfr -f " + path, "terminal");
  BOOST_CHECK_EQUAL(run("convert raw.hsr --collapsed -f - >" + path), 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
