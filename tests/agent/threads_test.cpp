// Which name and which time a thread's samples get, from the ring's messages to the recording.
#include <malloc.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <cstring>
#include <thread>

#include "agent/record/transcriber.hpp"
#include "recording/reader.hpp"
#include "tests/recording/run_of.hpp"

namespace hotseam::agent {
namespace {

// Times are in intervals of a millisecond.
struct Transcript {
  static constexpr uint64_t kInterval = 1'000'000;

  template <class Head>
  static std::string bytes_of(const Head& head) {
    return {reinterpret_cast<const char*>(&head), sizeof head};
  }

  void send(MessageType type, const std::string& message) {
    std::vector<uint64_t> aligned(message.size() / 8 + 1);
    std::memcpy(aligned.data(), message.data(), message.size());
    transcriber.transcribe(type, {reinterpret_cast<const char*>(aligned.data()), message.size()});
  }

  void apply(uint32_t tid, ThreadUpdate update, const std::string& name = "") {
    send(MessageType::thread, bytes_of(ThreadMessage{tid, update}) + name);
  }
  void sample(uint32_t tid) { send(MessageType::sample, bytes_of(SampleMessage{.tid = tid, .count = 1})); }

  // A count of 0 is for standing still.
  void stack(uint32_t tid, uint32_t count, const std::string& state, RunningStack kind = RunningStack::on_time,
             WalkEnd end = WalkEnd::whole) {
    const std::string details = bytes_of(MeasuredMessage{.key = static_cast<uint64_t>(kind)}) + state;
    const SampleMessage head{.tid = tid,
                             .count = count,
                             .end = end,
                             .event = Event::wall,
                             .details_size = static_cast<uint32_t>(details.size())};
    send(MessageType::sample, bytes_of(head) + details);
  }
  void rounds(uint32_t tid, uint64_t from, uint64_t to, bool is_running = false) {
    for (uint64_t end = from + 1; end <= to; ++end) {
      send(MessageType::round, bytes_of(RoundMessage{end * kInterval, kInterval, 1, is_running}) + bytes_of(tid));
    }
  }

  // Each sample's thread, and for wall time its state and when it lasted.
  std::string recorded() {
    file += writer.take_chunk();
    const recording::Recording all = recording::read_recording(file)->recording;
    std::string text;
    for (const recording::Sample& sample : all.samples) {
      text += (text.empty() ? "" : ", ") + all.threads.at(sample.thread).name;
      if (sample.event != Event::wall) continue;
      BOOST_CHECK(sample.amount == sample.duration_ns && sample.amount == sample.count * kInterval);
      text += " " + all.labels.text(all.leaf_of(sample)) + (sample.end == WalkEnd::not_sampled ? "? " : " ") +
              std::to_string((sample.time_ns - sample.duration_ns) / kInterval) + "-" +
              std::to_string(sample.time_ns / kInterval);
    }
    return text;
  }

  recording::Writer writer{test::run_of(0, 1, 1)};
  StubNames stubs;
  Transcriber transcriber{writer, stubs, 0};
  std::string file;
};

BOOST_FIXTURE_TEST_SUITE(thread_names, Transcript)

BOOST_AUTO_TEST_CASE(a_sample_keeps_the_name_of_its_time) {
  apply(7, ThreadUpdate::java_started, "idle");
  for (const char* name : {"invoice", "export", "invoice"}) {
    apply(7, ThreadUpdate::vm_name, "never sampled");
    apply(7, ThreadUpdate::vm_name, name);
    sample(7);
  }
  apply(7, ThreadUpdate::java_ended, "idle");
  BOOST_TEST(recorded() == "invoice, export, invoice");
  BOOST_TEST(recording::read_recording(file)->recording.threads.size() == 2U);
}

BOOST_AUTO_TEST_CASE(the_first_real_name_goes_back_to_the_start) {
  apply(7, ThreadUpdate::started, std::string("creator\0junk", 12));
  for (const char* name : {"creator", "C2 CompilerThre"}) {
    apply(7, ThreadUpdate::kernel_name, name);
    sample(7);
  }
  apply(7, ThreadUpdate::vm_name, "C2 CompilerThread0");
  apply(7, ThreadUpdate::kernel_name, "C2 CompilerThre");
  sample(7);
  BOOST_TEST(recorded() == "C2 CompilerThread0, C2 CompilerThread0, C2 CompilerThread0");
}

BOOST_AUTO_TEST_CASE(the_first_real_name_goes_back_before_the_start_hook) {
  apply(7, ThreadUpdate::kernel_name, "VM Thread");
  sample(7);
  apply(7, ThreadUpdate::inherited, "VM Thread");
  apply(7, ThreadUpdate::vm_name, "GC Thread#1");
  sample(7);
  apply(7, ThreadUpdate::ended);
  apply(7, ThreadUpdate::inherited, "creator");
  apply(7, ThreadUpdate::kernel_name, "creator");
  sample(7);
  BOOST_TEST(recorded() == "GC Thread#1, GC Thread#1, creator");
}

BOOST_AUTO_TEST_CASE(a_native_thread_is_renamed_attaches_and_detaches) {
  apply(7, ThreadUpdate::started, "creator");
  const std::vector<std::pair<ThreadUpdate, std::string>> steps{
      {ThreadUpdate::kernel_name, "creator"},   {ThreadUpdate::kernel_name, "job-1"},
      {ThreadUpdate::kernel_name, "creator"},   {ThreadUpdate::kernel_name, "job-2"},
      {ThreadUpdate::java_started, "Thread-3"}, {ThreadUpdate::java_ended, "Thread-3"},
      {ThreadUpdate::kernel_name, "job-2"}};
  for (const auto& [update, name] : steps) {
    apply(7, update, name);
    sample(7);
  }
  BOOST_TEST(recorded() == "job-1, job-1, creator, job-2, Thread-3, Thread-3, job-2");
}

BOOST_AUTO_TEST_CASE(a_java_thread_keeps_its_name_to_the_end_and_its_tid_comes_back) {
  apply(7, ThreadUpdate::java_started, "a name of over 15 bytes");
  apply(7, ThreadUpdate::java_ended, "renamed by another");
  apply(7, ThreadUpdate::kernel_name, "a name of over ");
  sample(7);
  apply(7, ThreadUpdate::java_started, "DestroyJavaVM");
  apply(7, ThreadUpdate::ended);
  sample(7);
  apply(7, ThreadUpdate::started);
  apply(7, ThreadUpdate::kernel_name, "later");
  sample(7);
  BOOST_TEST(recorded() == "renamed by another, DestroyJavaVM, later");
}

BOOST_AUTO_TEST_CASE(a_thread_with_no_update_is_asked_of_the_kernel) {
  std::thread([&] {
    pthread_setname_np(pthread_self(), "quiet one");
    sample(gettid());
  }).join();
  BOOST_TEST(recorded() == "quiet one");
}

BOOST_AUTO_TEST_CASE(many_names_and_threads_take_no_more_memory_than_few) {
  const auto bytes_after = [&](uint32_t first, uint32_t end) {
    for (uint32_t job = first; job < end; ++job) {
      for (const uint32_t tid : {7U, 100 + job}) {
        apply(tid, ThreadUpdate::vm_name, "a job whose number is " + std::to_string(job));
        sample(tid);
      }
      apply(100 + job, ThreadUpdate::ended);
      if (job % 100 == 0) writer.take_chunk();
    }
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  const size_t few = bytes_after(0, 10'000);
  BOOST_TEST(bytes_after(10'000, 50'000) < few + 200'000);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(wall_samples, Transcript)

BOOST_AUTO_TEST_CASE(standing_still_is_one_sample_that_each_chunk_brings_up_to_date) {
  apply(7, ThreadUpdate::vm_name, "a");
  stack(7, 0, "parked");
  for (const uint64_t end : {3, 6}) {
    rounds(7, end - 3, end);
    transcriber.release_batches(false);
    BOOST_TEST(recorded() == "a parked 0-" + std::to_string(end));
  }
  rounds(7, 6, 8);
  apply(7, ThreadUpdate::vm_name, "b");
  rounds(7, 8, 9);
  rounds(7, 10, 12);
  apply(7, ThreadUpdate::ended);
  rounds(7, 12, 13);
  transcriber.release_batches(true);
  BOOST_TEST(recorded() == "a parked 0-8, b parked 8-9, b parked 10-12");
}

BOOST_AUTO_TEST_CASE(running_time_stays_where_it_was_however_late_its_stack) {
  apply(7, ThreadUpdate::vm_name, "a");
  rounds(7, 0, 2, true);
  stack(7, 0, "parked");
  rounds(7, 2, 5);
  rounds(7, 5, 6, true);
  stack(7, 3, "running");
  stack(7, 1, "running");
  rounds(7, 6, 7, true);
  apply(7, ThreadUpdate::ended);
  BOOST_TEST(recorded() == "a parked 2-5, a running 0-2, a running 5-6, a running? 6-7");
}

BOOST_AUTO_TEST_CASE(a_thread_that_fell_asleep_before_it_answered_ran_where_it_sleeps) {
  apply(7, ThreadUpdate::vm_name, "a");
  rounds(7, 0, 1, true);
  stack(7, 0, "parked");
  rounds(7, 1, 3);
  send(MessageType::round, bytes_of(RoundMessage{}) + bytes_of(uint32_t{7}));
  rounds(7, 3, 4);
  apply(7, ThreadUpdate::ended);
  BOOST_TEST(recorded() == "a parked 1-3, a running 0-1, a parked 3-4");
}

BOOST_AUTO_TEST_CASE(a_tick_in_the_kernel_replaces_a_late_stack_and_no_other) {
  apply(7, ThreadUpdate::vm_name, "a");
  // This late stack would show with a question mark.
  rounds(7, 0, 1, true);
  stack(7, 1, "", RunningStack::late, WalkEnd::not_sampled);
  rounds(7, 1, 2, true);
  stack(7, 1, "");
  stack(7, 1, "", RunningStack::in_kernel);
  BOOST_TEST(recorded() == "a running 1-2, a running 0-1");
  rounds(7, 2, 3, true);
  stack(7, 1, "", RunningStack::late);
  apply(7, ThreadUpdate::ended);
  BOOST_TEST(recorded() == "a running 1-2, a running 0-1, a running 2-3");
}

BOOST_AUTO_TEST_CASE(a_late_stack_keeps_its_own_time_and_name) {
  apply(7, ThreadUpdate::vm_name, "a");
  sample(7);
  rounds(7, 0, 1, true);
  stack(7, 1, "", RunningStack::late, WalkEnd::not_sampled);
  rounds(7, 1, 2, true);
  stack(7, 1, "", RunningStack::late);
  apply(7, ThreadUpdate::vm_name, "b");
  stack(7, 1, "", RunningStack::in_kernel);
  BOOST_TEST(recorded() == "a, a running? 0-1, a running 1-2");
}

BOOST_AUTO_TEST_CASE(each_file_of_a_loop_has_its_own_time) {
  apply(7, ThreadUpdate::vm_name, "a");
  apply(8, ThreadUpdate::vm_name, "b");
  stack(7, 0, "parked");
  rounds(7, 0, 5);
  transcriber.release_batches(false);
  rounds(8, 0, 5, true);
  transcriber.release_batches(true);
  BOOST_TEST(recorded() == "a parked 0-5, b running? 0-4");
  file.clear();
  writer.next_file(0, 4 * kInterval);
  rounds(8, 5, 6, true);
  stack(8, 6, "running");
  rounds(7, 5, 9);
  transcriber.release_batches(false);
  BOOST_TEST(recorded() == "b running 0-2, a parked 1-5");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
