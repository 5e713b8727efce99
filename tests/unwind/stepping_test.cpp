// Native stepping on the test's own stack and on hand-built ones.
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <functional>
#include <thread>

#include "base/byte_reader.hpp"
#include "tests/unwind/fake_process.hpp"
#include "tests/unwind/own_process.hpp"
#include "unwind/fault_guard.hpp"
#include "unwind/native_stepper.hpp"
#include "unwind/own_frame.hpp"

extern "C" void call_through_expression_frame(void (*)());

namespace hotseam::unwind {
namespace {

using test::FakeProcess;
using test::hex;
using Pcs = std::vector<Address>;

// What the caller's callers are by the C library's account. libunwind and the sanitizers have a backtrace() too.
struct Capture {
  [[gnu::noinline]] void take() {
    const auto backtrace = reinterpret_cast<int (*)(void**, int)>(dlsym(dlopen(LIBC_SO, RTLD_LAZY), "backtrace"));
    std::array<void*, 128> found{};
    const int count = backtrace(found.data(), found.size());
    for (int i = 1; i < count; ++i) callers.push_back(reinterpret_cast<Address>(found[i]));
    ucontext_t context{};
    test::processor::capture_place(context);
    use(interrupted_frame(ProcessMemory::guarded(), reinterpret_cast<Address>(&context)).value());
  }

  std::function<void(const Frame&)> use;
  Pcs callers;
};

Capture* g_capture = nullptr;

void take_capture() {
  g_capture->take();
}

// The signal comes from within the C library, which has no frame pointers.
void capture_in_a_signal_handler() {
  struct sigaction action {};
  action.sa_handler = [](int) { take_capture(); };
  test::processor::set_signal_return(action);
  struct sigaction previous {};
  sigaction(SIGUSR1, &action, &previous);
  std::array<int, 2> numbers{2, 1};
  std::qsort(numbers.data(), numbers.size(), sizeof(int),
             [](const void*, const void*) { return g_capture->callers.empty() ? std::raise(SIGUSR1) : 0; });
  sigaction(SIGUSR1, &previous, nullptr);
}

WalkEnd walk(const ProcessMemory& memory, Frame frame, Pcs& callers) {
  const LoaderList list = own_loader_list();
  const auto cache = test::zeroed<NativeCache>();
  test::CollectingCatalog catalog;
  NativeStepper stepper(memory, list, *cache, catalog);
  for (;;) {
    const Step step = stepper.step(frame);
    if (!step.caller) return step.end;
    frame = *step.caller;
    callers.push_back(frame.pc.value());
  }
}

BOOST_AUTO_TEST_SUITE(own_stack)

BOOST_AUTO_TEST_CASE(a_walk_through_a_signal_frame_matches_backtrace) {
  BOOST_REQUIRE(install_fault_guard());
  for (const ProcessMemory memory : test::ways_to_read()) {
    for (const bool on_main_thread : {true, false}) {
      Pcs callers;
      WalkEnd end = WalkEnd::not_sampled;
      Capture capture{[&](const Frame& frame) { end = walk(memory, frame, callers); }};
      g_capture = &capture;
      on_main_thread ? capture_in_a_signal_handler() : std::thread(capture_in_a_signal_handler).join();
      g_capture = nullptr;
      BOOST_CHECK(end == WalkEnd::whole);
      BOOST_CHECK_GT(callers.size(), 8U);
      BOOST_TEST(callers == capture.callers, boost::test_tools::per_element());
    }
  }
}

BOOST_AUTO_TEST_CASE(libunwind_finishes_a_copy_through_an_expression_frame) {
  BOOST_REQUIRE(install_fault_guard());
  const ProcessMemory memory = ProcessMemory::guarded();
  StackSnapshot start;
  std::string stack;
  Pcs fast;
  WalkEnd fast_end = WalkEnd::whole;
  Capture capture{[&](const Frame& frame) {
    fast_end = walk(memory, frame, fast);
    start = snapshot_of(memory, frame);
    for (char byte = 0; stack.size() < 32768 && memory.read(start.copied_from + stack.size(), byte);) stack += byte;
  }};
  g_capture = &capture;
  std::thread([] { call_through_expression_frame(capture_in_a_signal_handler); }).join();
  BOOST_CHECK(fast_end == WalkEnd::no_unwind_rule);
  // As in a recording, no return address keeps its signature.
  for (size_t at = 0; at + kWord <= stack.size(); at += kWord) {
    const Address word = without_signature(ByteReader(std::string_view(stack).substr(at)).fixed<Address>());
    std::memcpy(&stack[at], &word, kWord);
  }
  for (uint64_t& value : start.registers) value = without_signature(value);
  BOOST_CHECK_LT(fast.size(), capture.callers.size());

  std::vector<MappedFile> files;
  for (const test::OwnModule& module : test::own_modules()) files.push_back(module.file);
  CopiedStackUnwinder unwinder;
  const UnwoundStack unwound = unwinder.unwind(start, stack, files);
  Pcs callers;
  for (size_t i = 1; i < unwound.frames.size(); ++i) callers.push_back(unwound.frames[i].pc.value());
  BOOST_CHECK(unwound.end == WalkEnd::whole);
  BOOST_TEST(callers == capture.callers, boost::test_tools::per_element());

  BOOST_CHECK(unwinder.unwind(start, stack.substr(0, 256), files).end == WalkEnd::truncated);
  for (MappedFile& file : files) file.build_id = "another build";
  BOOST_CHECK(unwinder.unwind(start, stack, files).end == WalkEnd::no_unwind_rule);
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(guarded_reads)

BOOST_AUTO_TEST_CASE(fail_where_nothing_can_be_read) {
  BOOST_REQUIRE(install_fault_guard());
  // A page of a file, then one past the file's end (SIGBUS), then one with no access (SIGSEGV).
  const size_t page = page_size();
  const int file = memfd_create("page", 0);
  BOOST_REQUIRE_EQUAL(pwrite(file, "12345678", 8, page - 8), 8);
  char* pages = static_cast<char*>(mmap(nullptr, 3 * page, PROT_READ, MAP_SHARED, file, 0));
  BOOST_REQUIRE_EQUAL(mprotect(pages + 2 * page, page, PROT_NONE), 0);
  const Address end = reinterpret_cast<Address>(pages) + page;
  for (const ProcessMemory memory : test::ways_to_read()) {
    Reads in(memory);
    BOOST_CHECK(in.word(end - 8) == 0x3837363534333231 && in.u32(end - 4) == 0x38373635 && in.u16(end - 2) == 0x3837);
    BOOST_CHECK(in.u8(end - 1) == '8' && in.ok());
    std::array<char, 16> buffer{};
    BOOST_CHECK(!read_word(memory, end - 4) && !memory.copy(end - 8, buffer.data(), buffer.size()));
    for (const Address bad : {Address{0}, Address{8}, end, end + page, Address{1} << 63, ~Address{0}}) {
      uint8_t byte = 0;
      BOOST_CHECK(!memory.read(bad, byte) && !read_word(memory, bad) && !memory.copy(bad, buffer.data(), 1));
    }
  }
  munmap(pages, 3 * page);
  close(file);
}

// The wait status of a child that has `action` behind the guard, and faults in code of its own.
int status_after_fault(const struct sigaction& action) {
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    real_sigaction(SIGSEGV, &action, nullptr);
    auto* page = static_cast<volatile char*>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    // Installing twice must not chain the guard to itself.
    if (!install_fault_guard() || !install_fault_guard()) _exit(1);
    if (read_word(ProcessMemory::guarded(), reinterpret_cast<Address>(page))) _exit(2);
    page[5] = 1;
    _exit(3);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

BOOST_AUTO_TEST_CASE(other_faults_reach_the_previous_handler) {
  struct sigaction action {};
  action.sa_handler = SIG_DFL;
  BOOST_CHECK_EQUAL(WTERMSIG(status_after_fault(action)), SIGSEGV);
  action.sa_handler = [](int signal) { _exit(signal); };
  BOOST_CHECK_EQUAL(status_after_fault(action), W_EXITCODE(SIGSEGV, 0));
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* info, void*) {
    _exit(40 + reinterpret_cast<Address>(info->si_addr) % 4096);
  };
  BOOST_CHECK_EQUAL(status_after_fault(action), W_EXITCODE(45, 0));
}

BOOST_AUTO_TEST_SUITE_END()

struct HandBuilt : FakeProcess {
  Step step() { return NativeStepper(memory, loader, *cache, catalog).step(interrupt()); }

  decltype(test::zeroed<NativeCache>()) cache = test::zeroed<NativeCache>();
  test::CollectingCatalog catalog;
};

BOOST_FIXTURE_TEST_SUITE(hand_built, HandBuilt)

BOOST_AUTO_TEST_CASE(a_hole_before_a_modules_data_is_not_its_code) {
  constexpr Address kData = 0x200000;
  memory.put<Elf64_Phdr>(kLibrary + 64 + 3 * sizeof(Elf64_Phdr),
                         {.p_type = PT_LOAD, .p_flags = PF_R | PF_W, .p_vaddr = kData, .p_memsz = 0x1000});
  const ModuleImage image = read_module_image(memory, kLibrary, kLibrary).value();
  BOOST_CHECK(image.has_code_at(kPlain) && image.range.contains(kLibrary + kData));
  BOOST_CHECK(!image.has_code_at(kLibrary + kData / 2));
}

BOOST_AUTO_TEST_CASE(program_headers_that_were_moved_are_found_through_the_loader) {
  memory.put<uint64_t>(kLibrary + offsetof(Elf64_Ehdr, e_phoff), 0x1461000);
  call_native(kPlain);
  BOOST_CHECK(step().end == WalkEnd::unknown_code);
  memory.put(kLink + sizeof(link_map), kLibrary + 64);
  BOOST_CHECK(step().caller.has_value());
}

BOOST_AUTO_TEST_CASE(a_trampoline_outside_the_modules_leads_to_its_target) {
  call_native(kPlain);
  const Address target = pc;
  pc = sp() - 64;
  BOOST_CHECK(step().end == WalkEnd::unknown_code);
  memory.write(pc, std::string(kTrampoline.begin(), kTrampoline.end()));
  memory.put(pc + kTrampoline.size(), target);
  const Frame next = step().caller.value();
  BOOST_CHECK(next.pc.value() == target && !next.pc.is_return_address() && next.sp == sp());
}

BOOST_AUTO_TEST_CASE(a_module_replaced_at_the_same_address_gets_a_new_id) {
  call_native(kPlain);
  const Id site = step().site;
  BOOST_CHECK_EQUAL(step().site, site);
  load_library("other build");
  const Id new_site = step().site;
  BOOST_CHECK_EQUAL(catalog.sites.at(site - 1).first, 1U);
  BOOST_CHECK_EQUAL(catalog.sites.at(new_site - 1).first, 2U);
  BOOST_CHECK_EQUAL(catalog.sites.at(new_site - 1).second, kPlain + 16 - kLibrary);
  memory.write(kLibrary, std::string(0x400, '\0'));
  BOOST_CHECK(step().end == WalkEnd::unknown_code);
}

BOOST_AUTO_TEST_CASE(code_with_no_unwind_information_is_run_ahead) {
  fp() = 0xf00d;
  const Address caller_sp = sp();
  call_native(kUncharted);
  memory.write(pc, hex(test::processor::kLoop) + hex(test::processor::kLeaveFourWords));
  const Frame caller = step().caller.value();
  BOOST_CHECK(caller.pc.value() == kFirst + 16 && caller.sp == caller_sp && caller.fp == 0xf00d);

  memory.put(caller_sp - kWord, kFirst + 64);  // no call leads there
  BOOST_CHECK(!step().caller && step().end == WalkEnd::no_unwind_rule);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::unwind
