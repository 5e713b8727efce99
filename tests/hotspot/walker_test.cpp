// The walker on hand-built stacks, with no JVM.
#include <boost/test/unit_test.hpp>
#include <functional>
#include <random>

#include "hotspot/vm_layout_reader.hpp"
#include "tests/hotspot/scene.hpp"

namespace hotseam::test {
namespace {

#define SCENE_TEST(name)                                                                \
  void name##_in(Scene& jvm);                                                           \
  BOOST_AUTO_TEST_CASE(name) {                                                          \
    for (const Dialect dialect : kDialects) {                                           \
      BOOST_TEST_CONTEXT((dialect == Dialect::jdk8 ? "as in JDK 8" : "as in JDK 25")) { \
        Scene scene(dialect);                                                           \
        name##_in(scene);                                                               \
      }                                                                                 \
    }                                                                                   \
  }                                                                                     \
  void name##_in(Scene& jvm)

// Java calls C++, which calls Java, which calls the JVM.
const char* build_mixed_stack(Scene& jvm) {
  jvm.call_interpreted(jvm.method("App.main"), 12);
  jvm.call_compiled("App.loop", 21, Tier::c1_profiling, true);
  jvm.call_blob(jvm.nmethod({jvm.method("App.jni", 0)}) + 16);
  jvm.set_anchor();
  jvm.call_native(Scene::kPlain);
  jvm.call_into_java();
  jvm.call_interpreted(jvm.method("App.callback"), 3);
  const Address outer = jvm.method("Map.put");
  jvm.call_blob(jvm.nmethod({.method = outer, .scopes = {{32, {{outer, 35}, {jvm.method("Map.hash"), 9}}}}}) + 32);
  const std::string call = hex(processor::kCall);
  jvm.call_blob(jvm.stub("_new_array_Java", call + hex(processor::kLeaveFourWords), 4) + call.size(), 4);
  jvm.set_anchor();
  jvm.call_native(Scene::kPlain);
  return "plain | _new_array_Java | c2 Map.hash@9:100<Map.put@35:103 | int App.callback@3:100 | call stub | plain | "
         "native App.jni | c1-profiling-osr App.loop@21:102 | int App.main@12:101";
}

BOOST_AUTO_TEST_SUITE(frames)

SCENE_TEST(one_stack_holds_every_kind) {
  jvm.expect(build_mixed_stack(jvm));
  BOOST_CHECK_EQUAL(jvm.observer.signatures_and_files.at(0), "(IJ)V Map.java");
}

SCENE_TEST(a_running_interpreted_frame_has_its_bci_in_a_register) {
  const Address method = jvm.method("A.run");
  jvm.call_interpreted(method, 3);
  jvm.memory.put(jvm.fp() - 16, 0);
  jvm.pc += 4;
  jvm.registers[processor::kBcp] = jvm.bytecodes_of(method) + 25;
  jvm.expect("int A.run@25:102");
  jvm.registers[processor::kBcp] = 0x99;
  jvm.expect("int A.run@3:100");
}

SCENE_TEST(a_compile_task_is_believed_only_from_the_threads_own_stack) {
  const hotspot::VmLayout::Compiler layout{.env = 120, .task = 8, .method = 16, .level = 24, .osr_bci = 28};
  const Address env = jvm.allocate(16);
  const Address task = jvm.allocate(32);
  const Address method = jvm.method("A.hot");
  jvm.memory.put(jvm.thread + layout.env, env);
  jvm.memory.put(env + layout.task, task);
  jvm.memory.put(task + layout.method, method);
  jvm.memory.put<int32_t>(task + layout.level, 3);
  jvm.memory.put<int32_t>(task + layout.osr_bci, 0);
  const unwind::AddressRange stack{env, env + 16};

  const hotspot::CompileTask found = compile_task_of(jvm.memory, layout, jvm.thread, stack).value();
  BOOST_CHECK(found.method == method && found.tier == Tier::c1_profiling && found.osr);
  BOOST_CHECK(!compile_task_of(jvm.memory, layout, jvm.thread, {env + 8, env + 16}));
  BOOST_CHECK(!compile_task_of(jvm.memory, hotspot::VmLayout::Compiler{}, jvm.thread, stack));
  jvm.memory.put<int32_t>(task + layout.level, 5);
  BOOST_CHECK(!compile_task_of(jvm.memory, layout, jvm.thread, stack));
}

SCENE_TEST(a_native_method_may_be_interpreted) {
  jvm.call_interpreted(jvm.method("A.jni", 0), 0);
  jvm.set_anchor();
  jvm.call_native(Scene::kPlain);
  jvm.expect("plain | native A.jni");
}

SCENE_TEST(an_interrupted_pc_takes_the_next_scope_and_a_return_address_its_own) {
  const Address method = jvm.method("A.run");
  jvm.call_blob(jvm.nmethod({method, Tier::c1, false, {{16, {{method, 5}}}, {32, {{method, 15}}}}}) + 16);
  jvm.expect("c1 A.run@15:101");
  jvm.call_native(Scene::kPlain);
  jvm.expect("plain | c1 A.run@5:100");
}

SCENE_TEST(a_frame_that_awaits_deoptimization_keeps_its_place) {
  jvm.call_compiled("A.doomed", 22);
  jvm.memory.put(jvm.sp() + Scene::kOriginalPcSlot, jvm.pc);
  jvm.pc += Scene::kDeoptHandler - 16;
  jvm.call_interpreted(jvm.method("A.callee"), 1);
  jvm.set_anchor();
  jvm.call_native(Scene::kPlain);
  jvm.expect("plain | int A.callee@1:100 | c2 A.doomed@22:102");
}

SCENE_TEST(amid_a_deoptimization_the_caller_comes_from_the_jvms_record) {
  jvm.call_compiled("A.caller", 12);
  const hotspot::VmLayout::Deoptimizing& at = jvm.layout.deoptimizing;
  const Address array = jvm.allocate(128);
  jvm.memory.put<std::array<Address, 6>>(array + at.caller, {jvm.sp(), jvm.pc, 0, 0, jvm.fp(), jvm.sp()});
  jvm.memory.put(jvm.thread + at.array, array);
  // The stub has removed the compiled frame, and stale words lie where it is building the new ones.
  jvm.sp() -= 256;
  jvm.pc = jvm.stub("DeoptimizationBlob", hex(processor::kLeaveFourWords), 4);
  jvm.reading.reset();
  jvm.expect("DeoptimizationBlob | [frame being deoptimized] | c2 A.caller@12:101");
}

SCENE_TEST(a_deep_stack_is_truncated_at_the_root) {
  const std::string whole = build_mixed_stack(jvm);
  const WalkResult walk = jvm.observer.walk(4);
  BOOST_CHECK_EQUAL(walk.text, whole.substr(0, whole.find("call stub")) + "[truncated]");
  BOOST_CHECK(jvm.observer.walk(11).end == WalkEnd::truncated);
  BOOST_CHECK(jvm.observer.walk(12).end == WalkEnd::whole);
}

SCENE_TEST(frames_beyond_the_fast_rules_are_left_to_libunwind) {
  jvm.call_compiled("A.run", 4);
  jvm.set_anchor(/*with_pc=*/false);
  const Address java_sp = jvm.sp();
  jvm.call_native(Scene::kComplex);
  jvm.call_native(Scene::kPlain);
  jvm.expect("(libunwind) | c2 A.run@4:100");
  const hotspot::UnwalkedFrames unwalked = jvm.observer.walk().unwalked.value();
  BOOST_CHECK_EQUAL(unwalked.from.pc.value(), jvm.pc);
  BOOST_CHECK_EQUAL(unwalked.stack_end, java_sp);
  BOOST_CHECK(unwalked.java_code.contains(jvm.interpreter));
}

SCENE_TEST(an_upcall_keeps_the_outer_anchor_in_its_wrapper) {
  jvm.call_interpreted(jvm.method("A.outer"), 11);
  jvm.set_anchor();
  jvm.call_native(Scene::kUncharted);
  jvm.call_into_java();
  jvm.call_compiled("A.inner", 4);
  jvm.call_native(Scene::kPlain);
  jvm.expect("plain | c2 A.inner@4:100 | call stub | (libunwind) | int A.outer@11:101");
}

SCENE_TEST(a_gap_before_the_anchor_is_not_called_whole) {
  jvm.call_compiled("A.run", 4);
  jvm.set_anchor();
  jvm.call_native(0xdead'0000);
  jvm.call_native(Scene::kPlain);
  BOOST_CHECK_EQUAL(jvm.observer.walk().text,
                    "plain | c2 A.run@4:100 | call stub | plain | first | [broken: unknown code]");
}

SCENE_TEST(compiled_frames_that_were_seen_before_are_checked) {
  jvm.call_compiled("Old.hot", 4);
  const Address code = jvm.pc - 16;
  jvm.call_compiled("A.callee", 1);
  jvm.call_native(Scene::kPlain);
  jvm.expect("plain | c2 A.callee@1:100 | c2 Old.hot@4:100");
  const Address other = jvm.method("New.hot");
  jvm.nmethod({other, Tier::c2, false, {{16, {{other, 4}}}}}, code);
  jvm.expect("plain | c2 A.callee@1:100 | c2 New.hot@4:100");
}

SCENE_TEST(what_is_replaced_at_the_same_address_is_read_again) {
  const Address interpreted = jvm.method("Old.run");
  jvm.call_interpreted(interpreted, 11);
  jvm.call_compiled("Old.hot", 4);
  const Address code = jvm.pc - 16;
  jvm.call_native(Scene::kPlain);
  jvm.expect("plain | c2 Old.hot@4:100 | int Old.run@11:101");

  jvm.method("New.run", 40, {{0, 7}}, interpreted);
  // No JVM does that with no safepoint, so the names are not even read.
  const bool is_unread = jvm.observer.walk().text.find("int Old.run") != std::string::npos;
  BOOST_CHECK_EQUAL(is_unread, jvm.layout.has_started);
  jvm.pass_safepoint();
  jvm.nmethod({interpreted, Tier::c1, false, {{16, {{interpreted, 30}}}}}, code);
  jvm.expect("plain | c1 New.run@30:7 | int New.run@11:7");

  jvm.free_blob(code);
  BOOST_CHECK_EQUAL(jvm.observer.walk().text, "plain | [broken: unknown code]");
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(properties)

// As Throwable.getStackTrace chooses: the first entry at the bci, else the last of the nearest before it.
int32_t line_for(const std::vector<LineEntry>& lines, int32_t bci) {
  LineEntry best{0, 0};
  for (const LineEntry& entry : lines) {
    if (entry.bci == bci) return entry.line;
    if (entry.bci < bci && entry.bci >= best.bci) best = entry;
  }
  return best.line;
}

BOOST_AUTO_TEST_CASE(scopes_and_line_tables_decode) {
  std::mt19937 random(5);
  const auto below = [&](uint32_t limit) { return static_cast<int32_t>(random() % limit >> random() % 12); };
  for (int round = 0; round < 100; ++round) {
    Scene jvm(kDialects[round % 2]);
    jvm.reading.reset();  // there are too many reads to fail each
    std::map<Address, std::pair<std::string, std::vector<LineEntry>>> methods;
    for (int i = 0; i < 6; ++i) {
      std::vector<LineEntry> lines{{0, below(65535)}};
      for (int left = below(200); left > 0; --left) {
        const LineEntry near{lines.back().bci + below(40), lines.back().line + below(10)};
        lines.push_back(random() % 4 != 0 ? near : LineEntry{below(3000), below(65535)});
      }
      const std::string name = "C.m" + std::to_string(i);
      methods[jvm.method(name, 3000, lines)] = {name, lines};
    }

    FakeNmethod nmethod{methods.begin()->first};
    std::map<int32_t, std::string> expected;
    for (int32_t offset = 16; offset <= 128; offset += 16) {
      for (int depth = below(100); depth >= 0; --depth) {
        const auto& [method, facts] = *std::next(methods.begin(), expected[offset].empty() ? 0 : random() % 6);
        const int32_t bci = random() % 8 == 0 ? below(INT32_MAX) : below(3000);  // large ones take all five bytes
        nmethod.scopes[offset].push_back({method, bci});
        expected[offset].insert(0, (depth == 0 ? "" : "<") + facts.first + "@" + std::to_string(bci) + ":" +
                                       std::to_string(line_for(facts.second, bci)));
      }
    }
    const Address code = jvm.nmethod(nmethod);
    std::string frames;
    for (const auto& [offset, text] : expected) {
      jvm.call_blob(code + offset);
      frames.insert(0, " | c2 " + text);
    }
    jvm.call_native(Scene::kPlain);
    jvm.expect("plain" + frames);
  }
}

SCENE_TEST(garbage_ends_with_a_reason) {
  constexpr uint64_t kMostReads = 2'000'000;
  build_mixed_stack(jvm);
  std::vector<Address> read;
  jvm.memory.log = &read;
  jvm.observer.walk();
  jvm.memory.log = nullptr;

  std::mt19937_64 random(9);
  const auto any_word_read = [&] { return read[random() % read.size()] & ~Address{7}; };
  const FakeMemory intact = jvm.memory;
  const Address top = jvm.pc;
  size_t broken = 0;
  for (int round = 0; round < 600; ++round) {
    jvm.memory = intact;
    for (int left = 1 + round % 8; left > 0; --left) {
      const Address at = any_word_read();
      const std::array<Address, 5> garbage{random(), any_word_read(), intact.word(any_word_read()),
                                           intact.word(at) ^ Address{1} << random() % 64, random() % 3 - 1};
      jvm.memory.put(at, garbage[random() % garbage.size()]);
    }
    jvm.pc = round % 4 == 0 ? jvm.interpreter + random() % 0x2000 : top;
    jvm.memory.reads = 0;
    const WalkResult walk = Observer(jvm).walk();
    broken += walk.end != WalkEnd::whole ? 1 : 0;
    const bool has_reason = walk.end != WalkEnd::whole || walk.unwalked || walk.text.ends_with("first");
    BOOST_CHECK_MESSAGE(has_reason && jvm.memory.reads < kMostReads,
                        "round " << round << ", " << jvm.memory.reads << " reads: " << walk.text);
  }
  BOOST_CHECK_GT(broken, 200U);
}

// Grants what each error names, until nothing is missing.
BOOST_AUTO_TEST_CASE(the_layout_names_each_field_that_a_jvm_lacks) {
  using Kind = hotspot::VmStructs::Kind;
  static const int version = 25;
  std::map<std::string, bool> granted;
  std::vector<hotspot::VmStructs::Entry> entries;
  for (;;) {
    const Result<hotspot::VmLayout> layout = hotspot::read_vm_layout(hotspot::VmStructs(entries));
    if (layout) break;
    const std::string& message = layout.error().message;
    const std::string lead = "this JVM does not describe ";
    BOOST_REQUIRE_MESSAGE(message.starts_with(lead), message);
    const auto [entry, is_new] = granted.emplace(message.substr(lead.size(), message.find(';') - lead.size()), true);
    BOOST_REQUIRE_MESSAGE(is_new, message);
    const std::string_view name = entry->first;
    const std::string_view type = name.substr(0, name.rfind("::"));
    const std::string_view field = name.substr(std::min(name.size(), type.size() + 2));
    entries.insert(entries.end(), {{Kind::offset, type, field, 8},
                                   {Kind::address, type, field, reinterpret_cast<int64_t>(&version)},
                                   {Kind::size, name, {}, 8},
                                   {Kind::constant, name, {}, 8}});
  }
  for (const char* name : {"Method::_constMethod", "JavaFrameAnchor::_last_Java_sp", "CodeCache::_heaps"}) {
    BOOST_CHECK_MESSAGE(granted.contains(name), name);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::test
