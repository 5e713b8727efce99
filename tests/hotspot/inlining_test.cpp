// jtreg/jit/ compares the same rules with the JVM's own log.
#include "hotspot/jit/inlining.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "hotspot/jit/compile_commands.hpp"

namespace hotseam::hotspot {
namespace {

constexpr InliningLimits kLimitsOf17{325, 35, 35, 6, 2500, 15, 1};
constexpr InliningLimits kLimitsOf21{325, 35, 35, 6, 2500, 15, 1, 0.25, 0.0085};

// It is made 1,000 times, in one pass of ten.
DirectCall call_of(uint32_t bytes, uint32_t code_bytes = 0) {
  return {.caller_code_bytes = 500,
          .has_counts = true,
          .calls = 1000,
          .entries = 10'000,
          .callee_bytes = bytes,
          .callee_code_bytes = code_bytes,
          .callee_was_compiled_first = true};
}

CompileCommands commands_of(std::string_view lines) {
  CompileCommands commands;
  commands.add(lines);
  return commands;
}

BOOST_AUTO_TEST_SUITE(inlining)

BOOST_AUTO_TEST_CASE(which_site_is_hot_differs_by_jdk) {
  BOOST_CHECK(why_not_inlined(call_of(400, 700), kLimitsOf17) == (JitNote{JitReason::too_big, 400, 325}));
  BOOST_CHECK(why_not_inlined(call_of(400, 700), kLimitsOf21) ==
              (JitNote{JitReason::compiled_big_for_cold_site, 700, 625}));
  BOOST_CHECK(why_not_inlined(call_of(400, 600), kLimitsOf21) == (JitNote{JitReason::too_big_for_cold_site, 400, 35}));
  DirectCall constructor = call_of(400, 700);
  constructor.helps_escape_analysis = true;
  BOOST_CHECK(why_not_inlined(constructor, kLimitsOf21).reason == JitReason::too_big);
}

BOOST_AUTO_TEST_CASE(the_first_objection_counts) {
  DirectCall call = call_of(30, 2501);
  call.depth = 16;
  call.recursions = 2;
  BOOST_CHECK(why_not_inlined(call, kLimitsOf17) == (JitNote{JitReason::compiled_big, 2501, 2500}));
  call.callee_was_compiled_first = false;
  BOOST_CHECK(why_not_inlined(call, kLimitsOf17) == (JitNote{JitReason::too_deep, 16, 15}));
  call.depth = 15;
  BOOST_CHECK(why_not_inlined(call, kLimitsOf17) == (JitNote{JitReason::recursive, 2, 1}));
  call.calls = 10;
  BOOST_CHECK(why_not_inlined(call, kLimitsOf21).reason == JitReason::rarely_called);
}

BOOST_AUTO_TEST_CASE(a_small_hot_callee_has_no_known_reason_unless_the_caller_is_full) {
  DirectCall call = call_of(20);
  BOOST_CHECK(why_not_inlined(call, kLimitsOf17).reason == JitReason::unknown);
  call.caller_code_bytes = 30'000;
  BOOST_CHECK(why_not_inlined(call, kLimitsOf17).reason == JitReason::caller_too_big);
}

BOOST_AUTO_TEST_CASE(each_spelling_of_a_command_matches) {
  const CompileCommands::Method index_of{"java/lang/String", "indexOf", "(I)I"};
  for (const char* line : {"dontinline,java/lang/String.indexOf", "DontInline java.lang.String::indexOf\r\n",
                           "quiet\n dontinline\tjava/lang/String indexOf # why", "dontinline,*String.index*",
                           "dontinline,java/lang/String.indexOf(I)I", "exclude,*.*", "dontinline,*::indexOf,true"}) {
    BOOST_TEST(commands_of(line).forbids_inlining(index_of), line);
  }
  for (const char* line : {"", "# dontinline,*.*", "dontinline,String.indexOf", "dontinline,*.indexOf(II)I",
                           "print,*.*", "dontinline,*.*,false", "dontinline,*.*\ninline,*.indexOf", "dontinline"}) {
    BOOST_TEST(!commands_of(line).forbids_inlining(index_of), line);
  }
  BOOST_TEST(!commands_of("dontinline,*.*").excludes(index_of));
  BOOST_TEST(commands_of("compileonly,Shop.*").excludes(index_of));
  BOOST_TEST(!commands_of("compileonly,Shop.*\ncompileonly,*.indexOf").excludes(index_of));
}

BOOST_AUTO_TEST_CASE(no_line_takes_away_what_another_excludes) {
  constexpr std::array kPieces{"exclude", "dontinline", ",", " ", ".", "::", ":",
                               "(",       ")",          "*", "A", "#", "\n", "\xff"};
  std::mt19937 random(16);
  for (int round = 0; round < 5000; ++round) {
    std::string noise;
    for (uint32_t left = random() % 12; left > 0; --left) noise += kPieces[random() % kPieces.size()];
    const std::string first = noise + "\nexclude,B.c\n";
    BOOST_REQUIRE_MESSAGE(commands_of(first + noise).excludes({"B", "c", "()V"}), noise);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::hotspot
