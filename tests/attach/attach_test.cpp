#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <csignal>
#include <random>

#include "base/agent_reply.hpp"
#include "base/text.hpp"
#include "cli/attach/jvm_finder.hpp"
#include "cli/attach/perf_data.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::cli {
namespace {

struct Random {
  size_t below(size_t limit) { return engine() % limit; }

  std::string text(std::string_view letters, size_t longest) {
    std::string made(1 + below(longest), ' ');
    for (char& letter : made) letter = letters[below(letters.size())];
    return made;
  }

  std::string damaged(std::string bytes) {
    for (size_t left = 1 + below(4); left > 0; --left) bytes[below(bytes.size())] = static_cast<char>(below(256));
    return bytes.substr(0, below(2) == 0 ? bytes.size() : below(bytes.size()));
  }

  std::mt19937_64 engine{5};
};

std::string words(std::initializer_list<size_t> values) {
  std::string bytes;
  for (const uint32_t value : values) bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  return bytes;
}

BOOST_FIXTURE_TEST_CASE(a_reply_is_read_whole_or_not_at_all, Random) {
  constexpr std::string_view kLetters{"a/\0\n\xff", 5};
  for (int round = 0; round < 300; ++round) {
    AgentReply reply{below(2) == 0, text(kLetters, 300), {below(3), text(kLetters, 9), text(kLetters, 9)}};
    for (size_t left = below(4); left > 0; --left) reply.run.view_flags.push_back(text(kLetters, 9));
    const std::string bytes = reply.encode();
    BOOST_REQUIRE(AgentReply::decode(bytes + "the rest of a long request") == reply);
    BOOST_REQUIRE(!AgentReply::decode(bytes.substr(0, below(bytes.size()))));
    AgentReply::decode(damaged(bytes));
  }
}

BOOST_FIXTURE_TEST_CASE(perf_data_gives_its_texts, Random) {
  for (int round = 0; round < 300; ++round) {
    PerfTexts expected;
    std::string entries;
    const size_t count = below(8);
    for (size_t i = 0; i < count; ++i) {
      const std::string name = text("ab.", 20) + std::to_string(i);
      const std::string value = text("xy 1", 30);
      const size_t padding = below(3);
      const size_t type = below(2) == 0 ? size_t{'B'} : size_t{'J'};
      const size_t data = 20 + name.size() + 1;
      entries += words({data + value.size() + padding, 20, value.size() + padding, type, data});
      entries.append(name).append(1, '\0').append(value).append(padding, '\0');
      if (type == 'B') expected[name] = value;
    }
    const std::string bytes = "\xca\xfe\xc0\xc0" + words({0x01000201, 0, 0, 0, 0, 32, count}) + entries;
    BOOST_REQUIRE(parse_perf_data(bytes) == expected);
    for (const auto& [name, value] : parse_perf_data(bytes.substr(0, below(bytes.size())))) {
      BOOST_REQUIRE(expected.at(name) == value);
    }
    parse_perf_data(damaged(bytes));
  }
}

BOOST_FIXTURE_TEST_CASE(status_and_maps_are_read_as_the_kernel_writes_them, Random) {
  const std::string own = test::contents_of("/proc/self/status");
  const ProcessStatus status = parse_status(own).value();
  BOOST_TEST(status.inner_pid == getpid());
  BOOST_TEST(status.credentials.user == geteuid());
  BOOST_TEST(status.credentials.group == getegid());
  BOOST_TEST(status.credentials.groups.size() == static_cast<size_t>(getgroups(0, nullptr)));
  BOOST_TEST(status.caught_signals.has_value());
  const ProcessStatus of_gvisor = parse_status("State:\tS (sleeping)\nTgid:\t2\nUid:\t0\t0\nGid:\t0\t0\n").value();
  BOOST_TEST((of_gvisor.inner_pid == 2 && !of_gvisor.caught_signals));
  for (int round = 0; round < 300; ++round) {
    std::vector<MappedPath> expected;
    std::string maps = "7f00-7f10 rwxp 00000000 00:00 0 \n7f10-7f20 r-xp 00000000 00:00 0    [vdso]\n";
    for (size_t left = below(5); left > 0; --left) {
      const MappedPath file{"/" + text("x /", 12) + std::to_string(left), below(2) == 0, below(2) == 0};
      for (const char* rights : {"r--p", file.is_code ? "r-xp" : "rw-p"}) {
        maps += std::string("10-20 ") + rights + " 0000 fe:01 77   " + file.path +
                (file.is_deleted ? " (deleted)\n" : "\n");
      }
      expected.push_back(file);
    }
    BOOST_REQUIRE(parse_maps(maps) == expected);
    parse_maps(damaged(maps));
    parse_status(damaged(own));
  }
}

BOOST_FIXTURE_TEST_CASE(the_main_class_is_found_among_flags_and_arguments, Random) {
  const std::vector<std::string_view> flags{"-Xmx1g", "-cp Decoy", "--add-opens a/b=c", "-Dx=Decoy", "-p mods", "-ea"};
  const std::vector<std::pair<std::string_view, std::string_view>> mains{
      {"a.b.Main", "a.b.Main"}, {"-jar /x/app.jar", "/x/app.jar"}, {"-m m/a.B", "m/a.B"}, {"--module=m/a.B", "m/a.B"}};
  for (int round = 0; round < 300; ++round) {
    std::string line = "java ";
    for (size_t left = below(5); left > 0; --left) line.append(flags[below(flags.size())]).append(" ");
    const auto& [written, main] = mains[below(mains.size())];
    line.append(written).append(" ").append(text("-jar @", 12));
    BOOST_REQUIRE_EQUAL(main_of(split(line, ' ')), main);
  }
  BOOST_TEST((goes_by("a.b.Main", "Main") && goes_by("m/a.B", "a.B") && goes_by("/x/app.jar", "app.jar")));
  BOOST_TEST(!(goes_by("a.b.Main", "ain") || goes_by("/x/app.jar", "jar") || goes_by("", "")));
}

// The kernel is the reference: with relative links that stay inside, the two must agree.
BOOST_FIXTURE_TEST_CASE(a_path_is_resolved_as_by_the_kernel_but_never_leaves_its_root, Random) {
  const test::ScratchDir dir;
  std::filesystem::create_directories(dir / "root/a/b");
  std::ofstream(dir / "root/a/f") << "inside";
  std::ofstream(dir / "s") << "outside";
  const auto link = [&](const std::string& name, const std::string& to) {
    std::filesystem::create_symlink(to, dir / name);
  };
  link("root/l", "a/b");
  link("root/a/l", "../a/f");
  link("root/a/b/l", "l");
  link("root/o", dir.path());
  link("root/a/o", "../../..");
  link("root/a/b/o", "/a");
  const UniqueFd root(open((dir / "root").c_str(), O_PATH));
  const std::vector<std::string> parts{"a", "b", "f", "l", ".", "", "o", "..", "s"};
  int found = 0;
  for (int round = 0; round < 4000; ++round) {
    const bool is_tame = round % 2 == 0;
    std::string path;
    for (size_t left = 1 + below(5); left > 0; --left) path += "/" + parts[below(is_tame ? 6 : parts.size())];
    const UniqueFd file = resolve_in(root, path);
    if (is_tame) BOOST_REQUIRE_EQUAL(static_cast<bool>(file), access((dir / "root" + path).c_str(), F_OK) == 0);
    if (!file) continue;
    ++found;
    BOOST_REQUIRE(through_links(path_through(file)).starts_with(through_links(dir / "root")));
    if (is_tame) BOOST_REQUIRE(is_same_inode(path_through(file), dir / "root" + path));
  }
  BOOST_TEST(found > 300);
  BOOST_TEST(is_same_inode(path_through(resolve_in(root, "/l/o/f")), dir / "root/a/f"));
  BOOST_TEST(!resolve_in(root, "/l", geteuid()));
}

BOOST_AUTO_TEST_CASE(a_process_that_has_ended_takes_no_signal) {
  const pid_t child = fork();
  if (child == 0) _exit(pause());
  const Result<Process> process = Process::open(child);
  BOOST_REQUIRE(process);
  BOOST_REQUIRE(process->send(SIGKILL));
  int status = 0;
  waitpid(child, &status, 0);
  BOOST_TEST(WTERMSIG(status) == SIGKILL);
  BOOST_TEST(!process->status());
  BOOST_TEST(!process->send(0));
}

}  // namespace
}  // namespace hotseam::cli
