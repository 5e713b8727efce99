#include "base/file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/test/unit_test.hpp>
#include <csignal>

#include "options/launch_folder.hpp"
#include "tests/mock_file_server.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam {
namespace {

namespace fs = std::filesystem;

template <class T>
bool fails_with(const Result<T>& result, std::string_view words) {
  return !result && result.error().message.find(words) != std::string::npos;
}

ptrdiff_t files_in(const std::string& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

BOOST_FIXTURE_TEST_SUITE(file, test::ScratchDir)

BOOST_AUTO_TEST_CASE(reads_up_to_the_limit_and_refuses_more) {
  for (const size_t size : {0, 1, 4096, 100'000}) {
    const std::string bytes(size, 'x');
    std::ofstream(*this / "data") << bytes;
    BOOST_CHECK(*read_file(*this / "data", size) == bytes);
  }
  BOOST_CHECK(fails_with(read_file(*this / "data", 99'999), "larger than the limit"));
  BOOST_CHECK(fails_with(read_file("/dev/zero", 1 << 20), "larger than the limit of 1 MB"));
  BOOST_CHECK(fails_with(read_file(*this / "none"), "none': No such file"));
  BOOST_CHECK(fails_with(read_file(path()), "Is a directory"));
}

BOOST_AUTO_TEST_CASE(writes_to_a_pipe_and_reads_it_to_the_end) {
  std::array<int, 2> ends{};
  BOOST_REQUIRE_EQUAL(pipe(ends.data()), 0);
  const UniqueFd in(ends[0]);
  const std::string bytes(6000, 'p');
  {
    const UniqueFd out(ends[1]);
    BOOST_REQUIRE(replace_file("/dev/fd/" + std::to_string(out.get()), bytes));
  }
  BOOST_REQUIRE_EQUAL(fcntl(ends[1], F_GETFD), -1);
  BOOST_CHECK(*read_file("/dev/fd/" + std::to_string(in.get())) == bytes);
}

BOOST_AUTO_TEST_CASE(the_name_of_a_descriptor_means_that_descriptor) {
  std::array<int, 2> ends{};
  BOOST_REQUIRE_EQUAL(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()), 0);
  const UniqueFd in(ends[0]);
  const UniqueFd out(ends[1]);
  BOOST_REQUIRE(replace_file("/proc/self/fd/" + std::to_string(out.get()), "sent"));
  std::array<char, 8> got{};
  BOOST_CHECK(read(in.get(), got.data(), got.size()) == 4 && std::string(got.data()) == "sent");

  const UniqueFd log = open_file(*this / "log", O_WRONLY | O_CREAT | O_APPEND);
  const std::string name = "/dev/fd/" + std::to_string(log.get());
  BOOST_REQUIRE(check_writable(name) && replace_file(name, "one ") && replace_file(name, "two"));
  BOOST_CHECK_EQUAL(test::contents_of(*this / "log"), "one two");
  const UniqueFd read_only = open_file(*this / "log", O_RDONLY);
  BOOST_CHECK(fails_with(check_writable("/dev/fd/" + std::to_string(read_only.get())), "not open for writing"));
  for (const char* other : {"/dev/fd/", "/dev/fd/1x", "/dev/fd/-1", "/dev/fd/3/x", "/dev/null", "dev/fd/1"}) {
    BOOST_CHECK(!descriptor_named(other));
  }
}

BOOST_AUTO_TEST_CASE(no_descriptor_takes_the_place_of_a_closed_stream) {
  const UniqueFd input(dup(STDIN_FILENO));
  close(STDIN_FILENO);
  const UniqueFd moved(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const UniqueFd opened = open_file("/dev/null", O_WRONLY);
  BOOST_CHECK(moved.get() > STDERR_FILENO && opened.get() > STDERR_FILENO && fcntl(STDIN_FILENO, F_GETFD) < 0);
  dup2(input.get(), STDIN_FILENO);
}

BOOST_AUTO_TEST_CASE(a_launch_folder_may_have_any_name) {
  for (const std::string folder : {"/a", "/a,b", "/a\\", "/a\\,xlog=b ", "/%p\"'"}) {
    const std::string whole = with_launch_folder(folder, "file=x.txt");
    std::string_view text = whole;
    BOOST_CHECK_EQUAL(take_launch_folder(text), folder);
    BOOST_CHECK_EQUAL(*expand_file_pattern(absolute_pattern(parse_agent_options(text)->file, folder), 1, 0),
                      folder + "/x.txt");
  }
}

BOOST_AUTO_TEST_CASE(replacing_keeps_links_and_permissions) {
  BOOST_REQUIRE(replace_file(*this / "real", "old and long"));
  fs::permissions(*this / "real", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", *this / "link");
  BOOST_REQUIRE(replace_file(*this / "link", "new"));
  BOOST_CHECK_EQUAL(test::contents_of(*this / "real"), "new");
  BOOST_CHECK(fs::status(*this / "real").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  BOOST_CHECK(fs::is_symlink(*this / "link") && files_in(path()) == 2);
}

BOOST_AUTO_TEST_CASE(writers_with_one_thread_id_keep_their_files_apart) {
  const test::FileServer server("nfs");
  BOOST_CHECK(replace_file(*this / "a", [&](int fd) { return replace_file(*this / "b", "B") && write_all(fd, "A"); }));
  BOOST_CHECK_EQUAL(test::contents_of(*this / "a") + test::contents_of(*this / "b"), "AB");
  BOOST_CHECK(files_in(path()) == 2);
}

BOOST_AUTO_TEST_CASE(a_kill_amid_the_writing_leaves_the_old_contents_and_no_litter) {
  BOOST_REQUIRE(replace_file(*this / "out", "old"));
  const pid_t child = fork();
  if (child == 0) {
    std::ignore = replace_file(*this / "out", [](int fd) { return write_all(fd, "new") && raise(SIGKILL) == 0; });
    _exit(0);
  }
  int status = 0;
  BOOST_REQUIRE(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
  BOOST_CHECK_EQUAL(test::contents_of(*this / "out"), "old");
  BOOST_CHECK(files_in(path()) == 1 || !open_file(path(), O_WRONLY | O_TMPFILE));
}

BOOST_AUTO_TEST_CASE(a_failed_write_leaves_the_old_contents_and_no_litter) {
  BOOST_REQUIRE(replace_file(*this / "out", "old"));
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const Status status = replace_file(*this / "out", std::string(1000, 'n'));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  BOOST_CHECK(fails_with(status, "out': File too large"));
  BOOST_CHECK(test::contents_of(*this / "out") == "old" && files_in(path()) == 1);
}

BOOST_AUTO_TEST_CASE(check_writable_names_the_cause_and_creates_nothing) {
  BOOST_CHECK(check_writable(*this / "new.html"));
  BOOST_CHECK(fails_with(check_writable(*this / "none/new.html"), "none' does not exist"));
  BOOST_CHECK(fails_with(check_writable(path()), "it is a folder"));
  BOOST_CHECK_EQUAL(files_in(path()), 0);
}

BOOST_AUTO_TEST_CASE(parts_of_a_path) {
  BOOST_CHECK(base_name("/a/b.c") == "b.c" && base_name("b") == "b");
  BOOST_CHECK(folder_of("/a/b") == "/a" && folder_of("/a") == "/" && folder_of("a") == ".");
  BOOST_CHECK(absolute_path("/a") == "/a" && absolute_path("a") == fs::current_path() / "a");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
