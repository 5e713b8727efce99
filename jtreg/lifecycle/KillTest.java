/*
 * @test
 * @summary After kill -9, a restart keeps the recording, and convert recovers all but the last second
 * @library /lib
 * @build hotseam.*
 * @run main KillTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Spinner;

public class KillTest {
  public static void main(String[] args) throws Exception {
    long[][] progress;
    try (Child child = new Launch(Spinner.class).options("interval=1ms,file=killed.html").start()) {
      child.await("1.8 s of work", () -> Spinner.cpuNanos(child) > 1_800_000_000);
      child.signal("KILL");
      progress = Spinner.progress(child.awaitExit(128 + 9));
    }

    // Only the first finds a recording that was not finished.
    Child restart = new Launch("-version").options("file=killed.hsr").run();
    String kept = restart.err().replaceFirst("(?s).*It is kept as '([^']*)'.*", "$1");
    Child again = new Launch("-version").options("file=killed.hsr").run();
    Check.that(!again.err().contains("kept as"), "a finished recording was kept: " + again.err());

    long killedAt = progress[progress.length - 1][0];
    long dueMillis = 0;
    for (long[] report : progress) {
      if (report[0] <= killedAt - 1_000_000_000) dueMillis = report[1] / 1_000_000;
    }
    Check.that(dueMillis > 500, "too little work before the last second: " + dueMillis + " ms");
    try (Check check = new Check(KillTest.class)) {
      check.share("recovered stacks", Profile.convert(kept).thread("spinner"), dueMillis * 95 / 100, 95,
          stack -> stack.isWhole() && stack.has("JavaCalls::call_helper", "...", "java/lang/Thread.run"));
    }
  }
}
