/*
 * @test
 * @summary With the agent, even at trace, the JIT compiles, inlines and eliminates what it does without it
 * @library /lib
 * @build hotseam.* Optimized
 * @run main SameCodeTest
 */

import hotseam.Check;
import hotseam.CompilationLog;
import hotseam.Launch;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class SameCodeTest {
  private static final Pattern DECISION =
      Pattern.compile("<(inline_success|inline_fail|uncommon_trap|eliminate_\\w+|dependency|intrinsic|hot_throw)\\b");

  public static void main(String[] args) throws Exception {
    List<String> alone = compilations("alone.xml", new Launch(Optimized.class).agent(null));
    Check.contains(alone.toString(), "inline_success", "eliminate_allocation", "eliminate_lock", "uncommon_trap");
    List<String> watched = compilations("watched.xml",
        new Launch(Optimized.class).options("interval=1ms,file=same.hsr,xlog=deoptimization*=trace:file=same.log"));
    Check.that(watched.equals(alone), "with the agent: " + watched + "\nwithout it: " + alone);
  }

  /** The subject's compilations in their order, each with the compiler's decisions. */
  private static List<String> compilations(String file, Launch launch) throws Exception {
    long allocated = launch.flags("-Xbatch").flags(CompilationLog.flags(file)).run().value("allocated");
    Check.that(allocated == 0, file + ": the compiled loop allocated " + allocated + " bytes");

    Map<Integer, String> byId = new TreeMap<>();
    Integer id = null;
    for (String line : Files.readAllLines(Paths.get(file), StandardCharsets.ISO_8859_1)) {
      CompilationLog.Element element = new CompilationLog.Element(line);
      Matcher decision = DECISION.matcher(line);
      if (line.startsWith("<task ") && element.methodName().startsWith("Optimized")) {
        id = Integer.valueOf(element.get("compile_id"));
        byId.put(id, "\n  " + element.methodName() + " level=" + element.level() + " osr=" + element.get("osr_bci"));
      } else if (line.startsWith("</task>")) {
        id = null;
      } else if (id != null && decision.lookingAt() && !isListOfInlinedMethods(element)) {
        byId.merge(id, " " + decision.group(1) + "(" + element.get("reason") + ")", String::concat);
      }
    }
    return new ArrayList<>(byId.values());
  }

  /**
   * This is no decision. Once any agent has any capability, as ours has for GC pauses, the JVM notes beside the code
   * which methods it holds, in case one is redefined. JDK 25 always does.
   */
  private static boolean isListOfInlinedMethods(CompilationLog.Element element) {
    return element.get("type").equals("evol_method");
  }
}
