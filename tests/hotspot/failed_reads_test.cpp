// Each guarded read fails in turn. Scene::expect does that to every walk of the other tests; the views are here.
#include <boost/test/unit_test.hpp>

#include "hotspot/deopt/deopt_view.hpp"
#include "hotspot/threads/thread_status.hpp"
#include "hotspot/threads/virtual_thread.hpp"
#include "tests/hotspot/scene.hpp"

namespace hotseam::test {
namespace {

bool is_among(const std::vector<std::string>& some, const std::vector<std::string>& all) {
  return std::all_of(some.begin(), some.end(),
                     [&](const std::string& one) { return std::find(all.begin(), all.end(), one) != all.end(); });
}

// A frame may lack its bci and line, but must not have wrong ones.
bool is_true(std::string_view text, std::string_view truth) {
  while (!truth.empty()) {
    if (truth.starts_with('@') && !text.starts_with('@')) {
      truth.remove_prefix(std::min(truth.find_first_of(" <"), truth.size()));
    } else if (text.starts_with(truth.front())) {
      text.remove_prefix(1);
      truth.remove_prefix(1);
    } else {
      return false;
    }
  }
  return text.empty();
}

// The work gives the truth, or with a failed read one of the texts that stand for not knowing.
template <class Work>
void expect_true_or_missing(FakeMemory& memory, Work work, const std::string& truth,
                            const std::vector<std::string>& missing = {""}) {
  BOOST_CHECK_EQUAL(work(), truth);
  const auto judge = [&](const std::string& text) {
    return text == truth || is_among({text}, missing) ? "" : "'" + text + "' for '" + truth + "'";
  };
  BOOST_CHECK_EQUAL(fault_with_failed_reads(memory, work, judge), "");
}

// A carrier with a virtual thread on it.
struct NamedThreads : Scene {
  NamedThreads() : Scene(Dialect::jdk25) {
    layout.thread.os_thread = field(allocate(16));
    layout.thread.tid = 4;
    layout.thread.name = field(allocate(32));
    layout.thread.object = field(handle_of(thread_object("carrier", 1)));
    layout.thread.object_is_handle = true;
    threads.jni_env = field(threads.jni_functions = 0x77);
    threads.continuations.entry = field(1);
    threads.continuations.mounted_thread = field(handle_of(thread_object("request", 31)));
    threads.continuations.thread_id = 16;
    threads.can_read_java_names = true;
    threads.thread_name = threads.string_value = threads.array_length = 8;
    threads.string_coder = threads.array_elements = 16;
    memory.write(memory.word(thread + layout.thread.name), "GC Thread#12");
  }

  Address handle_of(Address value) {
    const Address handle = allocate(kWord);
    memory.put(handle, value);
    return handle;
  }
  hotspot::Offset field(Address value) { return static_cast<hotspot::Offset>(handle_of(value) - thread); }

  Address thread_object(const std::string& name, Address id) {
    const Address object = allocate(32);
    const Address string = allocate(24);
    const Address array = allocate(32);
    memory.put<std::array<Address, 3>>(object + 8, {string, id, 0x191});
    memory.put(string + 8, array);
    memory.put(array + 8, name.size());
    memory.write(array + 16, name);
    return object;
  }

  std::string name() const {
    hotspot::ThreadName name;
    const bool is_read = hotspot::ThreadView(memory, layout, threads, thread).read_name(name);
    return is_read ? std::string(name.text.data(), name.size) : "";
  }
};

// One row in each table, with every column at the same place.
struct PaperLibrary final : hotspot::VmStructs::Library {
  static constexpr Address kExports = 0x1000;
  static constexpr Address kRows = 0x1100;
  static constexpr Address kName = 0x1200;

  PaperLibrary() {
    memory.map(kExports, 0x300);
    memory.put<std::array<Address, 4>>(kExports, {kRows, 16, 0, 8});
    memory.put<std::array<Address, 2>>(kRows, {kName, 7});
    memory.write(kName, "Name");
  }

  uint64_t address_of(const std::string& symbol) override {
    const int which = symbol.ends_with("s")            ? 0
                      : symbol.ends_with("Stride")     ? 1
                      : symbol.ends_with("NameOffset") ? 2
                                                       : 3;
    return kExports + which * kWord;
  }
  bool copy(uint64_t address, void* buffer, size_t size) override { return memory.copy(address, buffer, size); }
  std::optional<std::string_view> c_string(uint64_t address) override {
    return address == kName && unwind::read_word(memory, address) ? std::optional("Name") : std::nullopt;
  }

  FakeMemory memory;
};

}  // namespace

std::string fault_in_walks_with_failed_reads(FakeJvm& jvm, Reading reading) {
  Observer healthy(jvm);
  const WalkResult truth = healthy.walk();
  Observer observer(jvm);
  const auto judge = [&](const WalkResult& walk) -> std::string {
    const bool may_be_misled = reading == Reading::guessed && !jvm.memory.later_reads_fail;
    // With no Java frame to go on at, it is libunwind that will say how the stack ends.
    const bool is_open = walk.unwalked && walk.unwalked->stack_end == 0 && truth.text.starts_with(walk.text);
    if (walk.end == WalkEnd::whole && !is_open && !may_be_misled && !is_true(walk.text, truth.text)) return walk.text;
    if (const std::string next = observer.walk().text; next != truth.text) return "afterwards " + next;
    if (!is_among(observer.modules, healthy.modules)) return "a module is " + observer.modules.front();
    for (const std::string& text : observer.signatures_and_files) {
      if (!text.starts_with("(IJ)V ") || !text.ends_with(".java")) return "a method has " + text;
    }
    return "";
  };
  const auto at_first_sight = [&] {
    observer.forget();
    return observer.walk();
  };
  const std::string fault = fault_with_failed_reads(jvm.memory, at_first_sight, judge);
  return !fault.empty() ? fault
                        : fault_with_failed_reads(
                              jvm.memory, [&] { return observer.walk(); }, judge);
}

namespace {

BOOST_AUTO_TEST_SUITE(failed_reads)

BOOST_FIXTURE_TEST_CASE(of_a_threads_name_and_state, NamedThreads) {
  expect_true_or_missing(
      memory, [&] { return name(); }, "carrier");
  const auto status = [&] { return std::to_string(thread_status(memory, layout, threads, {.status = 24}, thread)); };
  expect_true_or_missing(memory, status, "401", {"0"});
  threads.jni_functions = 0x78;
  expect_true_or_missing(
      memory, [&] { return name(); }, "GC Thread#12");
}

BOOST_FIXTURE_TEST_CASE(no_java_name_is_read_during_a_collection, NamedThreads) {
  threads.gc_is_active = handle_of(0);
  BOOST_TEST(name() == "carrier");
  memory.put<uint8_t>(threads.gc_is_active, 1);
  BOOST_TEST(name() == "");
}

BOOST_FIXTURE_TEST_CASE(of_a_virtual_thread, NamedThreads) {
  const auto mounted = [&] {
    hotspot::VirtualThread found;
    read_virtual_thread(memory, layout, &threads, thread, found);
    return std::to_string(found.id) + std::string(found.name.data(), found.name_size);
  };
  expect_true_or_missing(memory, mounted, "31request", {"31", "0"});
}

BOOST_AUTO_TEST_CASE(of_a_compile_task) {
  Scene jvm(Dialect::jdk25);
  const hotspot::VmLayout::Compiler layout{.env = 120, .task = 0, .method = 8, .level = 16, .osr_bci = 20};
  const Address task = jvm.allocate(24);
  jvm.memory.put(jvm.thread + layout.env, task);
  jvm.memory.put<std::array<Address, 3>>(task, {task, 77, 0xffffffff'00000004});
  const auto describe = [&] {
    const auto found = compile_task_of(jvm.memory, layout, jvm.thread, {task, task + 8});
    return found ? std::to_string(found->method) + (found->tier == Tier::c2 && !found->osr ? " c2" : " other") : "";
  };
  expect_true_or_missing(jvm.memory, describe, "77 c2");
}

BOOST_AUTO_TEST_CASE(of_a_deoptimization) {
  for (const Dialect dialect : {Dialect::jdk8, Dialect::jdk25}) {
    Scene jvm(dialect);
    jvm.call_compiled("A.doomed", 22);
    const Address pc = jvm.pc;
    const Address nmethod = pc - 16 - Scene::kBlobHeader;
    const unwind::Frame doomed = unwind::calling_frame(pc - 16 + Scene::kDeoptHandler, jvm.sp(), 0);
    jvm.memory.put(jvm.sp() + Scene::kOriginalPcSlot, pc);
    const Address patching = jvm.stub("load_klass_patching", "", 2);
    jvm.call_blob(jvm.stub("UncommonTrapBlob", "", 4) + 5, 4);
    jvm.set_anchor();
    const hotspot::DeoptLayout layout{.state = 120, .not_entrant = 2};
    jvm.memory.put<uint8_t>(nmethod + layout.state, layout.not_entrant);

    const auto expect = [&](auto ask, uint64_t truth) {
      const auto work = [&] {
        return std::to_string(uint64_t{ask(hotspot::DeoptView(jvm.memory, jvm.layout, layout))});
      };
      expect_true_or_missing(jvm.memory, work, std::to_string(truth), {"0"});
    };
    const auto pc_of = [](const std::optional<unwind::Frame>& frame) { return frame ? frame->pc.value() : 0; };
    expect([&](const auto& view) { return pc_of(view.last_java_frame(jvm.thread)); }, jvm.pc);
    expect([&](const auto& view) { return pc_of(view.caller_of_stub(jvm.thread, 4 * kWord)); }, pc);
    expect([&](const auto& view) { return pc_of(view.caller_of(doomed, nmethod)); },
           jvm.memory.word(jvm.layout.call_stub_return));
    expect([&](const auto& view) { return view.code().blob_at(pc); }, nmethod);
    expect([&](const auto& view) { return view.original_pc(doomed, nmethod); }, pc);
    expect([&](const auto& view) { return view.is_trap_of(unwind::calling_frame(jvm.pc, jvm.sp(), 0), nmethod); }, 1);
    expect([&](const auto& view) { return static_cast<uint8_t>(view.purpose_of_stub_at(patching)); },
           static_cast<uint8_t>(hotspot::StubPurpose::patching));
    expect([&](const auto& view) { return view.is_optimized(nmethod) && view.is_not_entrant(nmethod); }, 1);
    // What is not so must not seem so.
    expect([&](const auto& view) { return view.is_in_use(nmethod); }, 0);
    expect([&](const auto& view) { return view.is_osr(nmethod); }, 0);
  }
}

BOOST_AUTO_TEST_CASE(of_the_jvms_tables) {
  PaperLibrary library;
  const auto read = [&] {
    const Result<hotspot::VmStructs> structs = hotspot::VmStructs::of(library);
    if (!structs) return structs.error().message.substr(structs.error().message.find("cannot"));
    std::string text;
    for (const auto& entry : structs->entries())
      text.append(entry.type).append(entry.field).append(std::to_string(entry.value));
    return text;
  };
  expect_true_or_missing(library.memory, read, "NameName7Name7Name7", {"cannot be read; hotseam needs HotSpot"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::test
