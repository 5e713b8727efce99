/*
 * @test
 * @summary A wait that does not end fills each period of a loop, a dump, a stop and what a kill leaves, also by attach
 * @library /lib
 * @build hotseam.* Contender Deadlock LockTest
 * @run main/native OpenWaitsTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class OpenWaitsTest {
  private static final String OPTIONS = "quiet,nodeopt,event=lock,file=";
  private static final String SYNC = "java/util/concurrent/locks/ReentrantLock$NonfairSync";
  private static final boolean HAS_VIRTUAL = Jdk.VERSION >= 21;
  private static final String[] KINDS = HAS_VIRTUAL ? new String[] {"platform", "virtual"} : new String[] {"platform"};
  /** Each is a thread's name, a frame of its stack and the leaf. */
  private static final String[][] WAITS = {
      {"monitor", "Contender.monitor", "Deadlock$Door"},
      {"notified", "java/lang/Object.wait", "Deadlock$Bell"},
      {"reentrant", "Contender.lock", SYNC},
      {"signalled", "java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject.await", SYNC},
      {"stamped", "Contender.lock", "java/util/concurrent/locks/StampedLock"}};

  public static void main(String[] args) throws Exception {
    try (Check check = new Check(OpenWaitsTest.class)) {
      loop(check);
      attach(check);
    }
  }

  private static Launch launch() {
    return (HAS_VIRTUAL ? new Launch(Deadlock.class, "virtual") : new Launch(Deadlock.class))
        .flags("-Djdk.virtualThreadScheduler.parallelism=8");
  }

  private static void loop(Check check) throws Exception {
    File folder = new File("loop");
    Check.that(folder.mkdir(), "cannot make " + folder);
    int whileStuck;
    try (Child child = launch().options(OPTIONS + "loop/%n.hsr,loop=800ms").start()) {
      child.await("the deadlock", () -> child.out().contains("stuck"));
      whileStuck = recordings(folder).length;
      child.await("two more files", () -> recordings(folder).length >= whileStuck + 2);
      Thread.sleep(600);
      child.finish(0);
    }
    String[] files = recordings(folder);
    for (int i = whileStuck; i < whileStuck + 2; i++) {
      String file = "loop/" + files[i];
      judge(check, i == files.length - 1 ? "up to the exit" : "a period", file, duration(file));
    }
  }

  private static String[] recordings(File folder) {
    String[] names = folder.list((parent, name) -> name.endsWith(".hsr"));
    Arrays.sort(names, (a, b) -> a.length() != b.length() ? a.length() - b.length() : a.compareTo(b));
    return names;
  }

  private static void attach(Check check) throws Exception {
    try (Child child = launch().agent(null).start()) {
      child.await("the deadlock", () -> child.out().contains("stuck"));
      Jcmd.agentLoad(child, "start," + OPTIONS + "first.hsr");
      Thread.sleep(1200);
      // This is all that kill -9 would leave.
      Files.copy(Paths.get("first.hsr"), Paths.get("killed.hsr"));
      Jcmd.agentLoad(child, "dump");
      Files.copy(Paths.get("first.hsr"), Paths.get("dump.hsr"));
      Jcmd.agentLoad(child, "stop");
      judge(check, "by attach, unfinished", "killed.hsr", duration("killed.hsr"));
      judge(check, "by attach, a dump", "dump.hsr", duration("dump.hsr"));
      judge(check, "by attach, a stop", "first.hsr", duration("first.hsr"));

      // No hook hears these waits end, since they began with none in place.
      Jcmd.agentLoad(child, "start," + OPTIONS + "second.hsr");
      Thread.sleep(100);
      child.type("\n");
      child.await("the release", () -> child.out().contains("free"));
      long idleNanos = 500_000_000;
      Thread.sleep(idleNanos / 1_000_000);
      Jcmd.agentLoad(child, "stop");
      long most = duration("second.hsr") - idleNanos;
      Profile profile = Profile.convert("second.hsr", "-e", "lock", "--total");
      for (String kind : KINDS) {
        for (String[] wait : WAITS) {
          long nanos = waited(profile, kind, wait);
          Check.that(nanos > 0 && nanos < most + idleNanos / 2, wait[0] + " has " + nanos + " ns of at most " + most);
        }
      }
    }
  }

  private static long duration(String recording) throws Exception {
    String json = Launch.cli("report", "--json", recording).finish(0).out();
    Matcher duration = Pattern.compile("\"duration_ns\": (\\d+)").matcher(json);
    Check.that(duration.find(), "no duration in " + json);
    return Long.parseLong(duration.group(1));
  }

  private static long waited(Profile profile, String kind, String[] wait) {
    // JDK 24 alone cannot tell an attached agent which monitor an unmounted thread waits for.
    boolean mayBeUnknown = Jdk.VERSION == 24 && kind.equals("virtual") && wait[2].startsWith("Deadlock");
    return profile.thread(kind + " " + wait[0])
        .where(stack -> LockTest.isWhole(stack) && (stack.has(wait[1], "...", wait[2], "$")
            || mayBeUnknown && stack.has(wait[1], "...", "unknown class", "$"))).count();
  }

  private static void judge(Check check, String what, String recording, long nanos) throws Exception {
    Profile profile = Profile.convert(recording, "-e", "lock", "--total");
    double worst = 0;
    String details = "";
    for (String kind : KINDS) {
      for (String[] wait : WAITS) {
        double error = 100.0 * (waited(profile, kind, wait) - nanos) / nanos;
        if (Math.abs(error) > Math.abs(worst)) worst = error;
        details += String.format("%n%s %s: %+.1f%%", kind, wait[0], error);
      }
      Profile idle = profile.thread(kind + " idle");
      Check.that(idle.count() == 0, "an idle thread has waited for a lock:" + idle.heaviest());
    }
    Profile others = profile.where(stack -> !stack.thread.matches("(platform|virtual) .*"));
    Check.that(others.count() < nanos / 2, "a wait has counted twice:" + others.heaviest());
    check.figure(Math.abs(worst) <= 10, details + profile.heaviest(),
        "%s: each wait within %+.1f%% of %d ms (target 10%%)", what, worst, nanos / 1_000_000);
  }
}
