#include "output/words/deopt_glossary.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace hotseam::output {
namespace {

struct Entry {
  std::string_view name;
  Explanation explanation;
};

constexpr std::string_view kLearns = "The JVM learns from it, so act only if it repeats or comes late in a run.";
constexpr std::string_view kWarmUpPath = "If it comes after warm-up, let the warm-up take that path too.";
constexpr std::string_view kFewerTypes =
    "Keep a hot site to one or two classes, or show it all of them during warm-up.";
constexpr std::string_view kTestFirst = "If that is a normal case, test for it in place of catching the exception.";
constexpr std::string_view kSpeculation = "If it repeats, try -XX:-UseTypeSpeculation.";
constexpr std::string_view kTryAnotherJdk =
    "If it repeats, try a newer JDK, or exclude the method with -XX:CompileCommand.";
constexpr std::string_view kNothing = "There is nothing to do.";

constexpr auto kTraps = std::to_array<Entry>({
    {"unstable_if", {"A branch that had never been taken was left out of the code, and then was taken.", kWarmUpPath}},
    {"unstable_fused_if", {"Two tests that had never failed were merged into one, and then one failed.", kWarmUpPath}},
    {"unreached", {"The program reached code that was left out because it had never run.", kWarmUpPath}},
    {"class_check", {"A call or a cast that was compiled for one class met another, or a cast failed.", kFewerTypes}},
    {"bimorphic", {"A call that was inlined for two classes met a third, and becomes a virtual call.", kFewerTypes}},
    {"array_check",
     {"A store into an array met an array or an element of an unexpected class.",
      "Give the array exactly the type that it is declared with, and mind ArrayStoreException."}},
    {"null_check",
     {"A reference that had never been null was null.",
      "If null is normal there, let the warm-up see it, and do not rely on NullPointerException."}},
    {"null_assert",
     {"A value was compiled as always null, often since its class was not loaded yet, and then was not.", kWarmUpPath}},
    {"range_check",
     {"An array index was out of bounds, or failed a check that stands for several accesses.", kTestFirst}},
    {"div0_check", {"An integer was divided by zero.", kTestFirst}},
    {"intrinsic",
     {"A method that the JIT replaces with its own code, such as System.arraycopy or Math.addExact, met a case that "
      "this code leaves out.",
      "Look for overflow or unusual arguments, and keep them off the hot path."}},
    {"predicate",
     {"A null or range check that was moved out of a loop failed before the loop began.",
      "Bound the loop by the length of the array that it reads; -XX:-UseLoopPredicate stops the moving."}},
    {"profile_predicate",
     {"A check that was moved out of a frequent branch of a loop failed before the loop began.",
      "If it repeats, try -XX:-UseProfiledLoopPredicate."}},
    {"loop_limit_check",
     {"A counted loop had bounds at which its counter might overflow or miss the limit.",
      "Compare with < in place of <= or !=, and avoid limits near Integer.MAX_VALUE."}},
    {"auto_vectorization_check",
     {"A loop was vectorized on an assumption about its memory, such as alignment, that did not hold.", kLearns}},
    {"speculate_class_check",
     {"An object's class was guessed from a profile taken elsewhere, and the guess was wrong.", kSpeculation}},
    {"speculate_null_check",
     {"A reference was guessed never to be null from a profile taken elsewhere, and was null.", kSpeculation}},
    {"speculate_null_assert",
     {"A reference was guessed always to be null from a profile taken elsewhere, and was not.", kSpeculation}},
    {"unloaded",
     {"The code reached a class or a constant that had not been loaded when it was compiled.",
      "If it comes after warm-up, use that class earlier; if it repeats, look for a class that fails to load."}},
    {"uninitialized",
     {"The code reached a class that had not been initialized when it was compiled.",
      "Move long or hot work out of static initializers."}},
    {"initialized",
     {"Code that was compiled while a class was being initialized found the initialization done.",
      "Move long or hot work out of static initializers."}},
    {"unhandled", {"The code reached a case that the compiler leaves to the interpreter.", kTryAnotherJdk}},
    {"constraint",
     {"A condition that the JVM puts on compiled code stopped holding.",
      "If it repeats, look for a debugger or an agent that asks for events."}},
    {"receiver_constraint",
     {"The receiver of an interface call was not of the type that the call requires.",
      "Look for an IncompatibleClassChangeError, or for generated code that passes the wrong object."}},
    {"age", {"The code had run long enough to be compiled afresh.", kNothing}},
    {"tenured",
     {"Code that the sweeper had marked as possibly unused turned out to be in use.",
      "If it repeats, raise -XX:ReservedCodeCacheSize."}},
    {"rtm_state_change",
     {"The JVM changed its mind about using hardware transactions for this method's locks.",
      "If it repeats, remove -XX:+UseRTMDeopt."}},
    {"aliasing",
     {"A JVMCI compiler such as Graal assumed that two references differ, and they were the same.", kLearns}},
    {"transfer_to_interpreter",
     {"Code from a JVMCI compiler asked to go on in the interpreter, as Truffle languages do.",
      "If it repeats, use the language's own tracing to find the node that does not settle."}},
    {"not_compiled_exception_handler",
     {"An exception reached a handler that was left out because it had never run.", kWarmUpPath}},
    {"unresolved",
     {"Code from a JVMCI compiler reached a class, field or method that had not been resolved.", kWarmUpPath}},
    {"jsr_mismatch",
     {"A JVMCI compiler could not follow the jsr and ret instructions of an old class file.",
      "Compile that class again for Java 7 or later."}},
    {"none", {"The compiler gave no reason.", kLearns}},
});

constexpr auto kCauses = std::to_array<Entry>({
    {"call_site",
     {"A MutableCallSite, VolatileCallSite or SwitchPoint changed its target, which compiled code had inlined.",
      "Change it rarely, or keep a value that changes often in a field."}},
    {"class_loading",
     {"A new class broke an assumption of compiled code, such as that a method has one implementation.",
      "If it comes after warm-up, load that class earlier."}},
    {"redefinition",
     {"An agent or a debugger redefined a class that compiled code depended on.",
      "Instrument classes as they load, or redefine them in one batch."}},
    {"predicate", {"A range check that C1 had moved out of a loop failed.", kLearns}},
    {"patching",
     {"C1's code resolved a field or a class at its first use, and could not be patched to suit it.", kLearns}},
    {"invalidated",
     {"A running frame's code had been thrown away. The cause is not recorded, as is usual for C1's code.",
      "Look for class loading or a changed call site at that time."}},
    {"unknown",
     {"The cause was not seen: it may be a broken dependency, a debugger, an agent or a full code cache.",
      "If it repeats, run with -XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation and look for the compile id."}},
});

const Entry* find(std::span<const Entry> entries, std::string_view name) {
  const auto found = std::find_if(entries.begin(), entries.end(), [&](const Entry& each) { return each.name == name; });
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace

Explanation explain(DeoptKind kind, std::string_view reason) {
  const std::string_view name = first_name(reason);
  const Entry* entry = kind == DeoptKind::trap ? find(kTraps, name) : find(kCauses, name);
  if (entry != nullptr) return entry->explanation;
  return {"This version of hotseam does not know this reason.", "Look it up in the JDK's deoptimization.hpp."};
}

}  // namespace hotseam::output
