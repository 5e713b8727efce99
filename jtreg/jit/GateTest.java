/*
 * @test
 * @summary Each planted regression fails the gate, and the verdict names its place and its cause
 * @key inlining
 * @library /lib
 * @build hotseam.* Regressions
 * @run main GateTest
 */

import hotseam.Check;
import hotseam.Json;
import hotseam.Launch;
import hotseam.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

public class GateTest {
  private static final Source SOURCE = new Source("jit/Regressions.java");
  private static final int RUNS = 5;

  public static void main(String[] args) throws Exception {
    List<String> before = record("none");
    check(before, "megamorphic", "cpu", SOURCE.at("Regressions.dispatch", "megamorphic"));
    check(before, "not-inlined", "cpu", SOURCE.at("Regressions.sum", "not-inlined"));
    check(before, "alloc", "cpu", SOURCE.at("Regressions.allocate", "alloc"));
    check(before, "deopt", "cpu", "Regressions$Storm.scale");
    check(before, "lock", "lock", "Regressions.enter");
  }

  private static List<String> record(String fault) throws Exception {
    List<String> files = new ArrayList<>();
    for (int run = 0; run < RUNS; run++) {
      files.add(fault + run + ".hsr");
      new Launch(Regressions.class, fault).options("event=cpu,alloc,lock,interval=1ms,quiet,file=" + files.get(run))
          .flags("-Xbatch", "-XX:CompileCommand=quiet",
              "-XX:CompileCommand=dontinline,Regressions::" + (fault.equals("not-inlined") ? "twice" : "none"))
          .run();
    }
    return files;
  }

  private static void check(List<String> before, String fault, String event, String place) throws Exception {
    List<String> words = new ArrayList<>(Arrays.asList("diff", "--json", "--fail-above", "5%", "-e", event));
    words.add("--before");
    words.addAll(before);
    words.add("--after");
    words.addAll(record(fault));
    Json verdict = new Json(fault + ".json", Launch.cli(words.toArray(new String[0])).finish(3).out());
    String causes = verdict.text("[.culprits[].causes[] | .kind + \" \" + .at]");
    Check.that(causes.contains(fault + " " + place), fault + ": " + verdict.text(".text, .culprits"));
    System.out.println(verdict.text(".text, .culprits[].causes[].text"));
  }
}
