#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <future>
#include <random>
#include <set>
#include <thread>

#include "agent/record/file_series.hpp"
#include "options/time_of_day.hpp"
#include "recording/reader.hpp"
#include "tests/recording/run_of.hpp"

namespace hotseam::agent {
namespace {

using recording::Recording;
using recording::Writer;

Recording read_back(Writer& writer) {
  const Result<recording::RecordingFile> file = recording::read_recording(writer.take_chunk());
  BOOST_REQUIRE(file);
  return file->recording;
}

// Site N is a frame of method N, or an address in module N, or a stub, and says its number each way.
void define_site(Writer& writer, uint64_t id) {
  const std::string name = std::to_string(id);
  const Writer::Frame frame{id, 0, 1};
  if (id % 3 == 0) {
    writer.method(id, "C", name, "()V", "");
    writer.java_site(id, Tier::interpreted, false, {&frame, 1});
  } else if (id % 3 == 1) {
    writer.module(id, {name});
    writer.native_site(id, id, 0);
  } else {
    writer.stub_site(id, name);
  }
}

std::string names_in(const Recording& file, const recording::Sample& sample) {
  std::string names;
  for (uint32_t node = sample.stack; node != 0; node = file.stacks.parent(node)) {
    const recording::Site& site = file.sites[file.stacks.key(node)];
    if (site.kind == recording::Site::Kind::java) names += file.methods[site.frames[0].method].name;
    if (site.kind == recording::Site::Kind::native) names += file.modules[site.module].path;
    names += std::string(site.name) + " ";
  }
  return names;
}

struct ScratchFolder {
  ScratchFolder() { BOOST_REQUIRE(mkdtemp(path.data()) != nullptr); }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  FilePaths recorded(const std::string& stem) const {
    BOOST_REQUIRE(replace_file(path + "/" + stem + ".hsr", stem));
    return {path + "/" + stem + ".txt", path + "/" + stem + ".hsr"};
  }
  std::string listing() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path)) names.insert(entry.path().filename());
    std::string text;
    for (const std::string& name : names) text += name + " ";
    return text;
  }

  std::string path = std::filesystem::temp_directory_path() / "hotseam-loop-XXXXXX";
};

// A period's two files of 500 bytes each, last changed so many hours ago.
void write_period(const ScratchFolder& folder, const std::string& stem, int hours_ago) {
  const auto then = std::filesystem::file_time_type::clock::now() - std::chrono::hours(hours_ago);
  for (const char* ending : {".txt", ".hsr"}) {
    const std::string path = folder.path + "/" + stem + ending;
    BOOST_REQUIRE(replace_file(path, recording::file_header().append(488, 'x')));
    std::filesystem::last_write_time(path, then);
  }
}

void retain(const ScratchFolder& folder, const std::string& given, const std::string& latest) {
  const Result<Options> options = parse_agent_options("loop=1h,file=" + folder.path + "/" + given);
  BOOST_REQUIRE(options);
  const FileNames names(*options);
  const std::string stem = folder.path + "/" + latest;
  Retention(options->sampling, names).enforce({stem + ".txt", stem + ".hsr"}, [](const std::string& recording) {
    return recording.ends_with("a.1_1.hsr");
  });
}

BOOST_AUTO_TEST_SUITE(loop)

BOOST_AUTO_TEST_CASE(maxsize_and_maxage_delete_the_oldest_periods_but_none_that_is_in_use) {
  const ScratchFolder folder;
  int hours_ago = 7;
  for (const char* stem : {"a.0", "a.1_1", "a.9", "a.10", "a.2_3", "a.3", "a.4"})
    write_period(folder, stem, hours_ago--);
  const UniqueFd writer(open((folder.path + "/a.9.hsr").c_str(), O_RDONLY));
  BOOST_REQUIRE(flock(writer.get(), LOCK_EX) == 0);
  const std::string in_use = "a.1_1.hsr a.1_1.txt ";
  retain(folder, "a.txt,maxage=210m", "a.4");
  BOOST_TEST(folder.listing() == in_use + "a.2_3.hsr a.2_3.txt a.3.hsr a.3.txt a.4.hsr a.4.txt a.9.hsr a.9.txt ");
  retain(folder, "a.txt,maxsize=4k", "a.4");
  BOOST_TEST(folder.listing() == in_use + "a.3.hsr a.3.txt a.4.hsr a.4.txt a.9.hsr a.9.txt ");
  retain(folder, "a.txt,maxsize=1k,maxage=1s", "a.4");
  BOOST_TEST(folder.listing() == in_use + "a.4.hsr a.4.txt a.9.hsr a.9.txt ");
}

BOOST_AUTO_TEST_CASE(no_period_is_passed_over_or_deleted_before_it_is_pushed) {
  const ScratchFolder folder;
  Archive archive(1, nullptr, true);
  for (const char stem : std::string("abcdefgh")) archive.add(folder.recorded({stem}));
  std::string converted;
  std::thread server([&] {
    archive.serve([&](const FilePaths& paths) {
      const Result<std::string> contents = read_file(paths.recording);
      converted += contents ? *contents : "?";
      return false;
    });
  });
  archive.close(std::chrono::steady_clock::now() + std::chrono::minutes(1));
  server.join();
  BOOST_TEST(converted == "abcdefgh");
  BOOST_TEST(folder.listing() == "h.hsr ");
}

BOOST_AUTO_TEST_CASE(maxsize_keeps_the_last_period_when_an_earlier_one_is_converted_after_it) {
  const ScratchFolder folder;
  const Result<Options> options = parse_agent_options("loop=1h,maxsize=1k,file=" + folder.path + "/a.txt");
  BOOST_REQUIRE(options);
  const FileNames names(*options);
  const Retention retention(options->sampling, names);
  Archive archive(0, &retention);
  const auto paths = [&](const std::string& stem) { return FilePaths{stem + ".txt", stem + ".hsr"}; };
  write_period(folder, "a.0", 1);
  write_period(folder, "a.1", 2);
  archive.add(paths(folder.path + "/a.0"));
  archive.begin(folder.path + "/a.1.hsr");
  archive.add_converted(paths(folder.path + "/a.1"), true);
  std::thread server([&] { archive.serve([](const FilePaths&) { return true; }); });
  archive.close(std::chrono::steady_clock::now() + std::chrono::minutes(1));
  server.join();
  BOOST_TEST(folder.listing() == "a.1.hsr a.1.txt ");
}

BOOST_AUTO_TEST_CASE(maxage_touches_no_file_that_is_not_the_loops) {
  const ScratchFolder folder;
  const auto path = [&](const std::string& name) { return folder.path + "/" + name; };
  for (const char* stem : {"a%-7-merged", "a%-7-20260101-0000001", "b%-7-20260101-000000", "a%--20260101-000000",
                           "a%-7-20260101-000000.copy", "a%-1-20260101-000000"}) {
    write_period(folder, stem, 5);
  }
  BOOST_REQUIRE(replace_file(path("a%-1-20260101-000000.hsr"), "notes"));
  std::filesystem::create_symlink(path("a%-7-merged.hsr"), path("a%-2-20260101-000000.hsr"));
  BOOST_REQUIRE(replace_file(path("a%-3-20260101-000000.txt"), "somebody's own view of that period"));
  BOOST_REQUIRE(replace_file(path("a%-4-20260101-000000.svg"), "another"));
  const std::string others = folder.listing();

  write_period(folder, "a%-4-20260101-000000", 5);
  std::filesystem::copy(path("a%-4-20260101-000000.hsr"), path("a%-3-20260101-000000.hsr"));
  std::filesystem::last_write_time(path("a%-3-20260101-000000.hsr"),
                                   std::filesystem::last_write_time(path("a%-7-merged.hsr")));
  retain(folder, "a%%-%p-%t.txt,maxage=1ns", "next");
  BOOST_TEST(folder.listing() == others);
}

BOOST_AUTO_TEST_CASE(each_file_defines_what_it_uses_and_the_memory_of_ids_stays_bounded) {
  constexpr uint64_t kInUse = 40;
  std::mt19937_64 random(5);
  Writer writer{test::run_of(0, 1, 1)};
  writer.keep_definitions();
  uint64_t last = 0;
  while (last < kInUse) define_site(writer, ++last);
  for (int period = 0; period < 200; ++period) {
    writer.begin_generation();
    writer.thread(1, 7, "t");
    std::vector<std::string> expected;
    for (int i = 0; i < 20; ++i) {
      define_site(writer, ++last);
      std::vector<uint64_t> stack(random() % 6);
      for (uint64_t& site : stack) site = last - random() % kInUse;
      // The oldest site of all is in use throughout.
      stack.push_back(3);
      writer.sample({0, 1, 1, WalkEnd::whole}, stack);
      expected.emplace_back();
      for (const uint64_t site : stack) expected.back() += std::to_string(site) + " ";
    }
    const Recording file = read_back(writer);
    BOOST_REQUIRE_EQUAL(file.samples.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) BOOST_REQUIRE_EQUAL(names_in(file, file.samples[i]), expected[i]);
    writer.forget_unused({last - kInUse - 3, last - kInUse - 3, last - kInUse});
    BOOST_REQUIRE_LT(writer.kept()->size(), 4 * kInUse);
    writer.next_file(0, 0);
  }
}

BOOST_AUTO_TEST_CASE(a_file_has_its_own_times_and_counts) {
  recording::RunInfo run = test::run_of(100, 1, 1);
  run.jvm = "some";
  Writer writer(run);
  writer.keep_definitions();
  writer.degradation({"worded", {"standing"}, 0});
  writer.degradation({"worded", {"once"}, 2});
  writer.degradation({"worded", {"again"}, 5});
  writer.degradation({"worded", {"lasting"}, 1}, true);
  writer.take_chunk();
  writer.next_file(9100, 9000);
  writer.degradation({"worded", {"again"}, 8});
  writer.thread(1, 7, "t");
  const std::array<uint64_t, 1> never_defined{77};
  for (const uint64_t time : {8000, 11000}) writer.sample({time, 1, 1, WalkEnd::whole}, never_defined);
  writer.progress(12000, 0, true);

  const Recording file = read_back(writer);
  BOOST_CHECK_EQUAL(file.run.start_unix_ns, 9100);
  BOOST_CHECK_EQUAL(file.run.duration_ns, 3000U);
  BOOST_CHECK_EQUAL(file.samples.at(0).time_ns, 0U);
  BOOST_CHECK_EQUAL(file.samples.at(1).time_ns, 2000U);
  BOOST_CHECK_EQUAL(file.run.jvm, "some");
  BOOST_CHECK_EQUAL(file.methods.at(0).class_name, "[forgotten]");
  std::string told;
  for (const recording::Degradation& each : file.degradations)
    told += sentence_of(each).substr(0, 8) + std::to_string(each.count) + " ";
  BOOST_CHECK_EQUAL(told, "lasting0 standing0 again3 a frame'1 ");
}

BOOST_FIXTURE_TEST_CASE(a_slow_conversion_holds_up_nobody_and_only_our_files_go, ScratchFolder) {
  Archive archive(7);
  std::promise<void> has_begun;
  std::promise<void> may_end;
  std::thread converter([&] {
    archive.serve([&](const FilePaths& paths) {
      if (paths.output.ends_with("/a.txt")) {
        has_begun.set_value();
        may_end.get_future().wait();
      }
      return static_cast<bool>(replace_file(paths.output, "converted"));
    });
  });
  archive.add(recorded("a"));
  has_begun.get_future().wait();
  BOOST_CHECK(!archive.free_name(path + "/a.hsr"));
  archive.add(recorded("b"));
  BOOST_CHECK(replace_file(path + "/b.hsr", "somebody else's"));
  BOOST_CHECK(replace_file(path + "/c.txt", "somebody else's"));
  for (const char* stem : {"c", "d", "e", "f", "g", "h", "i", "j"}) archive.add(recorded(stem));
  may_end.set_value();
  archive.close(std::chrono::steady_clock::now() + std::chrono::minutes(1));
  converter.join();
  BOOST_CHECK_EQUAL(listing(), "b.hsr c.txt d.hsr e.hsr f.hsr g.hsr g.txt h.hsr h.txt i.hsr i.txt j.hsr j.txt ");
}

BOOST_FIXTURE_TEST_CASE(numbers_come_round_but_never_to_the_last_period, ScratchFolder) {
  for (const char* name : {"/a%n{3}.hsr", "/b%n{1}.hsr"}) {
    FileSeries series(*parse_agent_options("loop=1,file=" + path + name));
    std::string previous;
    for (int period = 0; period < 7; ++period) {
      OutputFiles files = series.open_next();
      BOOST_REQUIRE(files.append("chunk"));
      files.close();
      BOOST_CHECK_NE(std::exchange(previous, files.recording_path()), files.recording_path());
      series.archive().add_converted(files.paths(), true);
    }
  }
  BOOST_CHECK(listing().starts_with("a0.hsr a1.hsr a2.hsr b0.hsr b0_1.hsr "));
  BOOST_CHECK_EQUAL(*expand_name("%%n-%n-%n{4}", 9, 0), "%n-9-1");
  for (const char* bad : {"%n{", "%n{0}", "%n{x}", "%n{3"}) BOOST_CHECK(!expand_name(bad, 0, 0));
}

BOOST_FIXTURE_TEST_CASE(nothing_is_deleted_or_replaced_unasked, ScratchFolder) {
  const auto run = [&](const std::string& name, int periods, const char* text) {
    FileSeries series(*parse_agent_options("loop=1,file=" + path + name));
    for (int period = 0; period < periods; ++period) {
      OutputFiles files = series.open_next();
      BOOST_REQUIRE(files.append(text, OutputFiles::Chunk::last_of_file));
      series.archive().add_converted(files.paths(), true);
    }
  };
  run("/a%n.hsr", 120, "first");
  run("/a%n.hsr", 2, "second");
  BOOST_CHECK_EQUAL(std::ranges::count(listing(), ' '), 122);
  BOOST_CHECK(*read_file(path + "/a0.hsr") == "first" && *read_file(path + "/a121.hsr") == "second");

  // A restart takes the free number, and then the oldest.
  run("/b%n{3}.hsr", 2, "first");
  run("/b%n{3}.hsr", 2, "second");
  BOOST_CHECK(*read_file(path + "/b1.hsr") == "first" && *read_file(path + "/b0.hsr") == "second");
}

BOOST_AUTO_TEST_CASE(a_time_of_day_is_the_next_on_the_local_clock) {
  // From `date -u -d '2026-03-28 12:10:20' +%s`. In Berlin it is 13:10:20, and the night that follows is an hour short.
  constexpr int64_t kNow = 1774699820;
  setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
  tzset();
  const auto wait_for = [&](const std::string& time) {
    return next_occurrence(parse_agent_options("loop=" + time)->sampling.loop_at.value(), kNow) - kNow;
  };
  BOOST_CHECK_EQUAL(wait_for("13:10:21"), 1);
  BOOST_CHECK_EQUAL(wait_for("13:10:20"), 23 * 3600);
  BOOST_CHECK_EQUAL(wait_for("14:00"), 49 * 60 + 40);
  BOOST_CHECK_EQUAL(wait_for("*:10:00"), 3600 - 20);
  BOOST_CHECK_EQUAL(wait_for("*:*:20"), 60);
  unsetenv("TZ");
  tzset();
  for (const char* bad : {"loop=24:00:00", "loop=1:*:00", "loop=*:*:*", "timeout=1:2:3:4", "loop=5ms", "keep=-1"}) {
    BOOST_CHECK_MESSAGE(!parse_agent_options(bad), bad);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
