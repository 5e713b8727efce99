/*
 * @test
 * @summary --blame charges waits to the stack of the holder, through a chain, and a deadlock is reported as one
 * @key short
 * @library /lib /events
 * @build hotseam.* Contender Holders
 * @run main BlameTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Json;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Source;

public class BlameTest {
  public static void main(String[] args) throws Exception {
    try (Check check = new Check(BlameTest.class)) {
      run(check, "platform");
      if (Jdk.VERSION >= 21) run(check, "virtual");
    }
  }

  private static void run(Check check, String kind) throws Exception {
    String recording = kind + ".hsr";
    Child child = new Launch(Holders.class, kind).flags("-Djdk.virtualThreadScheduler.parallelism=4")
        .options("quiet,event=lock,file=" + recording).run();
    Profile blamed = Profile.convert(recording, "--blame", "--total");
    for (String holder : new String[] {"monitor sleeps", "monitor runs", "lock sleeps", "lock runs"}) {
      String method = holder.endsWith("runs") ? "Holders.compute" : "Holders.sleep";
      compare(check, kind + " " + holder, blamed.thread(holder).where(stack -> stack.has(method)),
          child.value(holder), blamed);
    }
    // The thread in the middle waits too.
    compare(check, kind + " end of chain", blamed.thread("end of chain").where(stack -> stack.has("Holders.sleep")),
        child.value("middle of chain") * 3 / 2, blamed);
    Json report = new Json(recording);
    String deadlocks = report.text(".deadlocks | map(.threads | map(.thread) | sort)");
    Check.that(deadlocks.equals("[[\"left\",\"right\"]]"), deadlocks);
    Check.contains(report.text(".deadlocks[0].threads[0].at"), new Source("spans/Holders.java").at("", "deadlock"));
    Check.contains(report.text(".findings[0].kind"), "deadlock");
  }

  private static void compare(Check check, String what, Profile found, long trueNanos, Profile all) {
    double percent = 100.0 * found.count() / trueNanos;
    check.figure(percent > 70 && percent < 130, all.heaviest(),
        "%s: %.0f%% of the waits (target 70 to 130%%)", what, percent);
  }
}
