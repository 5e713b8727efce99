#include "output/words/jit.hpp"

#include <fmt/core.h>

#include <array>

#include "base/figures.hpp"

namespace hotseam::output {
namespace {

// By JitReason.
constexpr std::array<JitWords, static_cast<size_t>(kLastJitReason) + 1> kJitWords{{
    {"unknown", "for a reason that is not known", "",
     "The JVM tells if it is started with -XX:+UnlockDiagnosticVMOptions -XX:+PrintInlining -XX:+PrintCompilation."},
    {"megamorphic", "megamorphic", "",
     "The JIT inlines for at most two classes at a site, or for one that has 90% of the calls, and it counts for all "
     "callers of the method together. Test for the commonest class first, or give each kind of caller its own copy of "
     "the call."},
    {"method-handle", "by a method handle that is no constant", "", "Keep the handle in a static final field."},
    {"native", "native", "", "Each call leaves Java and comes back, so do more work in each."},
    {"forbidden", "forbidden by a compile command", "",
     "Remove its dontinline or exclude from -XX:CompileCommand or the command file, or JMH's @CompilerControl."},
    {"forbidden", "forbidden by the JDK's @DontInline", "", "The JDK means it so; call it less often."},
    {"too-big", "too big: {} bytes of bytecode, over FreqInlineSize={}", "FreqInlineSize",
     "Move its rare paths into methods of their own, or raise -XX:FreqInlineSize."},
    {"too-big", "too big for a site that seemed cold: {} bytes of bytecode, over MaxInlineSize={}", "MaxInlineSize",
     "The call was made in few passes through its method. Split off a short common path, or raise -XX:MaxInlineSize."},
    {"too-big", "too big for C1: {} bytes of bytecode, over {}", "C1MaxInlineSize",
     "C1 inlines only small methods; let C2 compile the caller."},
    {"already-compiled-big", "already compiled big: {} bytes of machine code, over InlineSmallCode={}",
     "InlineSmallCode",
     "Keep its rare paths from being inlined into it, or raise -XX:InlineSmallCode. It depends on which of the two was "
     "compiled first, so it may differ from run to run."},
    {"already-compiled-big",
     "already compiled big for a site that seemed cold: {} bytes of machine code, over InlineSmallCode/4={}",
     "InlineSmallCode", "The call was made in few passes through its method. Split off a short common path."},
    {"already-compiled-big", "already compiled big, in code that it has lost since: over InlineSmallCode={1}",
     "InlineSmallCode", "Keep its rare paths from being inlined into it, or raise -XX:InlineSmallCode."},
    {"too-deep", "too deep: under {} inlined calls, over MaxInlineLevel={}", "MaxInlineLevel",
     "Take out layers that only pass the call on, or raise -XX:MaxInlineLevel."},
    {"too-deep", "too deep in recursion: inside itself {} times, over MaxRecursiveInlineLevel={}",
     "MaxRecursiveInlineLevel", "Make the recursion a loop, or raise -XX:MaxRecursiveInlineLevel."},
    {"rarely-called", "rarely called when the caller was compiled", "",
     "If it has become frequent since, warm the program up with the load that it will have."},
    {"caller-too-big", "the compiled method had no room for more: it has {} bytes of machine code", "",
     "Split the compiled method, so that its hot part is compiled by itself."},
    {"too-huge", "too huge to be compiled: {} bytes of bytecode, over HugeMethodLimit={}", "DontCompileHugeMethods",
     "Split it, or give -XX:-DontCompileHugeMethods."},
    {"not-compilable", "excluded by a compile command", "",
     "Remove its exclude, or the compileonly that leaves it out, from -XX:CompileCommand or the command file."},
    {"compiler-off", "the JVM's flags turn the compiler off", "TieredStopAtLevel",
     "Remove -Xint or -XX:TieredStopAtLevel; some launchers add that one for a quick start."},
    {"not-compilable", "not compilable: the JIT has given up on it", "",
     "It was too complex, has monitors that do not pair up, or lost too many compilations. -XX:+PrintCompilation tells "
     "which; splitting it often helps."},
    {"code-cache-full", "the code cache was full", "ReservedCodeCacheSize", "Raise -XX:ReservedCodeCacheSize."},
    {"long-queue", "it waited in a compiler's queue", "CICompilerCount",
     "The compilers are behind. Let the program warm up for longer, or give it more processors."},
    {},
    {},
}};

}  // namespace

const JitWords& words_of(JitReason reason) {
  return kJitWords[static_cast<size_t>(reason)];
}

std::string describe_note(const JitNote& note) {
  return fmt::format(fmt::runtime(words_of(note.reason).phrase), format_count(note.size), note.limit);
}

std::string describe_receivers(const jit::Call& call, size_t most) {
  uint64_t whole = 0;
  for (const auto& [name, samples] : call.receivers) whole += samples;
  std::vector<std::string> items;
  items.reserve(call.receivers.size());
  for (const auto& [name, samples] : call.receivers) {
    items.push_back(name.substr(name.rfind('/') + 1) + " " + format_share(samples, whole));
  }
  if (items.empty()) return "";
  return (call.has_true_receivers ? "receivers " : "time in methods of ") + list_some(items, most);
}

std::string_view describe_tiers(const jit::SlowMethod& method) {
  if (method.in_c1 <= method.samples() / 10) return "interpreted";
  return method.interpreted <= method.samples() / 10 ? "in C1's code" : "interpreted or in C1's code";
}

}  // namespace hotseam::output
