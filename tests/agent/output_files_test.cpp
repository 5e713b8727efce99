#include "agent/files/output_files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <csignal>
#include <set>

#include "agent/files/shared_names.hpp"
#include "base/temporary_folder.hpp"
#include "log/xlog.hpp"
#include "recording/format.hpp"
#include "tests/mock_file_server.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::agent {
namespace {

namespace fs = std::filesystem;
using test::contents_of;

// A folder for the files, another as TMPDIR, and what is said on standard error.
class Places {
 public:
  Places() {
    setenv("TMPDIR", temporary.path().c_str(), 1);
    note_temporary_parent("");
    unsetenv("TMPDIR");
    fs::create_directory(root / "out");
    dup2(errors_.get(), STDERR_FILENO);
  }
  Places(const Places&) = delete;
  Places& operator=(const Places&) = delete;
  ~Places() {
    dup2(original_.get(), STDERR_FILENO);
    note_temporary_parent("");
  }

  OutputFiles begin(const std::string& first_chunk = "one ") const {
    OutputFiles files = OutputFiles::open_at({output, recording});
    files.fall_back();
    BOOST_REQUIRE(files.append(first_chunk));
    return files;
  }
  std::string said() const { return contents_of("/proc/self/fd/" + std::to_string(errors_.get())); }
  bool has_said(const std::string& text) const { return said().find(text) != std::string::npos; }
  ptrdiff_t lines_said() const { return std::ranges::count(said(), '\n'); }

  test::ScratchDir root;
  test::ScratchDir temporary;
  std::string output = root / "out/x.html";
  std::string recording = root / "out/x.hsr";

 private:
  UniqueFd original_{dup(STDERR_FILENO)};
  UniqueFd errors_{memfd_create("errors", MFD_CLOEXEC)};
};

// Fails a write as a full disk does, and needs no privilege. Standard error is a file here, so it must leave room.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &usual_);
    const rlimit small{bytes, usual_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit usual_{};
  void (*handler_)(int);
};

// As an application that closes what it does not know, and then opens files of its own.
std::vector<UniqueFd> take_over_descriptors_in(const std::string& folder, const std::string& own_file) {
  std::vector<int> numbers;
  for (const auto& entry : fs::directory_iterator("/proc/self/fd")) {
    std::error_code ignored;
    if (fs::read_symlink(entry, ignored).string().starts_with(folder))
      numbers.push_back(std::stoi(entry.path().filename().string()));
  }
  const UniqueFd own = open_file(own_file, O_WRONLY | O_CREAT);
  std::vector<UniqueFd> taken;
  taken.reserve(numbers.size());
  for (const int number : numbers) taken.emplace_back(dup2(own.get(), number));
  BOOST_REQUIRE(!taken.empty());
  return taken;
}

constexpr auto kLast = OutputFiles::Chunk::last_of_run;

BOOST_FIXTURE_TEST_SUITE(output_files, Places)

BOOST_AUTO_TEST_CASE(what_cannot_be_written_goes_to_a_private_folder_with_one_warning) {
  fs::remove(root / "out");
  OutputFiles files = begin();
  BOOST_CHECK(files.append("two", kLast));
  const std::string folder = folder_of(files.recording_path());
  BOOST_CHECK_EQUAL(folder_of(folder), temporary.path());
  BOOST_CHECK_EQUAL(files.output_path(), folder + "/x.html");
  BOOST_CHECK_EQUAL(contents_of(folder + "/x.hsr"), "one two");
  BOOST_CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
  BOOST_CHECK(fs::status(folder + "/x.hsr").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  BOOST_CHECK_MESSAGE(lines_said() == 1 && has_said(folder + "/x.hsr") && has_said(folder + "/x.html"), said());
  BOOST_CHECK(!fs::exists(root / "out"));

  // A cleaner removes that folder, and a link takes its name.
  fs::remove_all(folder);
  fs::create_directory_symlink(root.path(), folder);
  BOOST_CHECK_NE(folder_of(begin().recording_path()), folder);
  BOOST_CHECK(fs::is_empty(root.path()));
}

BOOST_AUTO_TEST_CASE(only_the_file_that_cannot_be_written_moves) {
  fs::create_directory(output);
  BOOST_CHECK(begin().recording_path() == recording && is_in_temporary_folder(begin().output_path()));
  fs::remove(output);
  fs::remove(recording);
  BOOST_REQUIRE_EQUAL(mkfifo(recording.c_str(), 0600), 0);
  BOOST_CHECK(is_in_temporary_folder(begin().recording_path()) && begin().output_path() == output);
}

BOOST_AUTO_TEST_CASE(nothing_is_lost_whatever_happens_to_the_name) {
  const std::vector<std::function<void()>> mishaps{
      [&] { fs::remove(recording); }, [&] { fs::remove_all(root / "out"); },
      [&] { fs::rename(recording, root / "renamed"); }, [&] { fs::rename(root / "out", root / "moved"); },
      [&] { fs::resize_file(recording, 0); }};
  for (const auto& mishap : mishaps) {
    for (const bool is_at_the_end : {false, true}) {
      OutputFiles files = begin();
      BOOST_CHECK(files.append("two "));
      if (!is_at_the_end) {
        mishap();
        BOOST_CHECK(files.append(""));
        // A kill would lose nothing, and an rm -r that is still at work finds nothing new.
        BOOST_CHECK_EQUAL(contents_of(files.recording_path()), "one two ");
        BOOST_CHECK(has_said(files.recording_path()) && is_in_temporary_folder(files.recording_path()));
      }
      BOOST_CHECK(files.append("three "));
      if (is_at_the_end) mishap();
      BOOST_CHECK(files.append("four", kLast));
      BOOST_CHECK(files.has_content() && !files.is_displaced());
      BOOST_CHECK_EQUAL(contents_of(recording), "one two three four");
      BOOST_CHECK(fs::is_empty(temporary.path()));
      fs::remove_all(root / "moved");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_file_that_has_taken_the_name_stays) {
  for (const bool is_in_place : {false, true}) {
    OutputFiles files = begin();
    if (!is_in_place) fs::remove(recording);
    std::ofstream(recording) << "somebody else's";
    BOOST_CHECK(files.append("two", kLast));
    BOOST_CHECK_EQUAL(contents_of(recording), "somebody else's");
    BOOST_CHECK_EQUAL(contents_of(files.recording_path()), "one two");
    BOOST_CHECK(has_said(files.recording_path()));
  }
}

BOOST_AUTO_TEST_CASE(a_descriptor_that_the_application_has_taken_is_left_alone) {
  OutputFiles files = begin();
  const std::vector<UniqueFd> taken = take_over_descriptors_in(root / "out", root / "data");
  BOOST_CHECK(files.append("two", kLast));
  BOOST_CHECK_EQUAL(contents_of(recording), "one two");
  for (const UniqueFd& fd : taken) BOOST_CHECK(id_of(fd.get()) == id_of(root / "data"));
  BOOST_CHECK_EQUAL(contents_of(root / "data") + said(), "");
}

BOOST_AUTO_TEST_CASE(a_descriptor_that_was_closed_is_opened_again_under_its_old_number) {
  OutputFiles files = begin();
  take_over_descriptors_in(root / "out", root / "data");
  BOOST_CHECK(files.append("two", kLast));
  BOOST_CHECK_EQUAL(contents_of(recording) + said(), "one two");
}

BOOST_AUTO_TEST_CASE(a_file_with_the_same_number_and_inode_is_not_taken_for_ours) {
  UniqueFd own;
  {
    const HeldFile held(open_file(recording, O_WRONLY | O_CREAT));
    const int number = held.fd();
    close(number);
    own = open_file(recording, O_WRONLY);
    BOOST_REQUIRE_EQUAL(own.get(), number);
    BOOST_CHECK_EQUAL(held.fd(), -1);
  }
  BOOST_CHECK(write_all(own.get(), "still open"));
}

BOOST_AUTO_TEST_CASE(what_is_gone_for_good_is_not_said_to_be_there) {
  OutputFiles files = begin();
  const std::vector<UniqueFd> taken = take_over_descriptors_in(root / "out", root / "data");
  fs::remove(recording);
  BOOST_CHECK(!files.append("two") && !files.has_content());
}

BOOST_AUTO_TEST_CASE(chunks_wait_for_room) {
  const std::string large(5000, 'x');
  OutputFiles files = begin();
  {
    const FileSizeLimit limit(4000);
    BOOST_CHECK(files.append(large) && files.append(" three") && files.has_backlog());
  }
  BOOST_CHECK_EQUAL(contents_of(recording), "one ");
  BOOST_CHECK_EQUAL(lines_said(), 1);
  BOOST_CHECK(files.append(" four") && !files.has_backlog());
  BOOST_CHECK(contents_of(recording) == "one " + large + " three four");

  const FileSizeLimit limit(6000);
  BOOST_CHECK(!files.append(std::string(9 << 20, 'x')) && files.has_content());
  BOOST_CHECK(contents_of(files.recording_path()) == "one " + large + " three four");
}

BOOST_AUTO_TEST_CASE(every_unfinished_recording_is_kept_and_a_finished_one_is_replaced) {
  const auto start = [](int run) {
    return recording::file_header() + recording::frame_chunk("run " + std::to_string(run));
  };
  const std::string end = recording::frame_chunk({"\1\0", 2}) + recording::frame_chunk("the symbols");
  BOOST_CHECK(begin(start(0)).append(end, kLast));
  std::set<std::string> killed;
  for (int run = 1; run <= 3; ++run) {
    // The kill may come amid a chunk.
    const std::string bytes = start(run) + start(run).substr(recording::kFileHeaderSize, size_t{3} * run);
    killed.insert(bytes);
    begin(bytes);
  }
  BOOST_CHECK(begin(start(4)).append(end, kLast));
  std::set<std::string> kept;
  for (const auto& entry : fs::directory_iterator(root / "out")) {
    if (entry.path() == recording) continue;
    kept.insert(contents_of(entry.path()));
    BOOST_CHECK(has_said(entry.path()));
  }
  BOOST_CHECK(kept == killed);
  BOOST_CHECK_EQUAL(lines_said(), 3);
}

BOOST_AUTO_TEST_CASE(processes_with_one_pid_get_a_file_each) {
  const Options options = *parse_agent_options("file=" + output);
  std::vector<OutputFiles> all;
  std::set<std::string> names;
  for (int i = 0; i < 4; ++i) {
    BOOST_CHECK(all.emplace_back(OutputFiles::open(options)).status());
    names.insert({all.back().recording_path(), all.back().output_path()});
  }
  BOOST_CHECK_EQUAL(names.size(), 8U);
}

BOOST_AUTO_TEST_CASE(on_nfs_a_recording_that_is_being_written_keeps_its_name) {
  const test::FileServer server("nfs");
  OutputFiles displaced = begin();
  fs::remove(recording);
  OutputFiles live = OutputFiles::open_at({output, recording});
  BOOST_CHECK(displaced.append("two", kLast));
  BOOST_CHECK(displaced.move_beside(output) != recording);
  BOOST_CHECK(!OutputFiles::open_at({output, recording}).status());
  BOOST_CHECK(live.append("live") && live.recording_path() == recording);
  BOOST_CHECK_EQUAL(contents_of(recording), "live");
  BOOST_CHECK_EQUAL(contents_of(displaced.recording_path()), "one two");
}

BOOST_AUTO_TEST_CASE(on_nfs_a_child_jvm_leaves_the_files_of_a_quiet_parent_alone) {
  const test::FileServer server("nfs");
  const std::string log = root / "out/x.log";
  Options options = *parse_agent_options("file=" + output + ",xlog=sampler:" + log);
  const OutputFiles parent = begin();
  BOOST_REQUIRE(xlog::start(options.xlog, xlog::Role::agent, SIGPROF));
  setenv("JAVA_TOOL_OPTIONS", "agent_units", 1);
  const std::vector<UniqueFd> folder_locks = choose_free_names(options, UINT64_MAX);
  unsetenv("JAVA_TOOL_OPTIONS");
  xlog::stop();
  const std::string stem = root / "out/x-" + std::to_string(getpid());
  BOOST_CHECK_EQUAL(options.file, stem + ".html");
  BOOST_CHECK_EQUAL(options.xlog.outputs.back().file, stem + ".log");
}

BOOST_AUTO_TEST_CASE(without_locks_two_runs_with_one_name_lose_nothing) {
  const test::FileServer server("lockless");
  const auto start = [](const char* run) { return recording::file_header() + recording::frame_chunk(run); };
  OutputFiles first = begin(start("first"));
  OutputFiles second = begin(start("second"));
  BOOST_CHECK(first.append(" end", kLast) && second.append(" end", kLast));
  BOOST_CHECK(contents_of(first.recording_path()) == start("first") + " end");
  BOOST_CHECK(contents_of(second.recording_path()) == start("second") + " end");
  BOOST_CHECK(has_said(first.recording_path()));
}

BOOST_AUTO_TEST_CASE(a_log_outlives_its_name_and_its_descriptor) {
  const std::string path = root / "out/x.log";
  BOOST_REQUIRE(xlog::start(parse_agent_options("xlog=sampler:" + path + ":none")->xlog, xlog::Role::agent, SIGPROF));
  const auto write = [](const char* line) {
    HOTSEAM_XLOG(info, "sampler", line);
    while (xlog::flush() != 0) continue;
  };
  write("one");
  take_over_descriptors_in(root / "out", root / "data");
  write("two");
  const std::vector<UniqueFd> taken = take_over_descriptors_in(root / "out", root / "data");
  write("three");
  fs::remove_all(root / "out");
  write("four");
  xlog::stop();
  const std::string rescued = *temporary_folder() + "/x.log";
  BOOST_CHECK_EQUAL(contents_of(rescued), "one\ntwo\nthree\nfour\n");
  BOOST_CHECK(has_said(rescued) && contents_of(root / "data").empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
