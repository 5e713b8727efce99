/*
 * @test
 * @summary On a read-only file system only the output needs a place, and what cannot be written is told
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Chore
 * @run main ReadOnlyTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import java.io.File;

public class ReadOnlyTest {
  /** With "bind", a remount changes only this namespace's view. */
  private static final String BY_MOUNTS = "mount --bind out out && for place in / /tmp locked; do "
      + "mount -o remount,bind,ro \"$(findmnt -nfo TARGET -T $place)\" || exit; done && exec \"$@\"";

  private static String unshareFlags;

  public static void main(String[] args) throws Exception {
    String probe = "for flags in -m -rm; do unshare $flags true && printf %s $flags && break; done; true";
    unshareFlags = Launch.tool("sh", "-c", probe).out();
    Launch.tool("sh", "-c", "mkdir out && mkdir -m 555 locked");
    long answer = Chore.answer();
    try (Stress stress = new Stress(ReadOnlyTest.class)) {
      stress.check.figure(true, "", "by %s", unshareFlags.isEmpty() ? "permissions" : "a mount namespace");
      if (unshareFlags.isEmpty() && new File("locked").canWrite()) {
        stress.check.figure(true, "", "DID NOT RUN: root may write anywhere, and may not mount; run as another user");
        return;
      }
      stress.run("out/apart", confined(new Launch(Subject.class, "! mkdir locked/cache")), answer, Chore.FRAME);

      Child refused = confined(Chore.launch()).options(Stress.options("locked/none")).start();
      Stress.awaitEnd(refused, 1);
      Check.contains(refused.err(), "cannot write 'locked/none.collapsed'", "choose another place");

      lockedDuringTheRun(stress, answer);
    }
  }

  private static void lockedDuringTheRun(Stress stress, long answer) throws Exception {
    String lock = unshareFlags.isEmpty() ? "chmod 555 out" : "mount --bind -o ro out out";
    Child child = confined(new Launch(Subject.class, lock)).options(Stress.options("out/late")).start();
    Stress.awaitEnd(child, 0);
    Launch.tool("chmod", "755", "out");
    Stress.checkAnswer(child, answer);
    Check.contains(child.err(), "cannot write", "The recording is kept");
    Profile profile = Profile.convert("out/late.hsr");
    Stress.checkFrames(profile, Chore.FRAME);
    stress.checkCpuTime("locked during the run", profile.count() * Stress.INTERVAL_NANOS, child.value("cpu"));
  }

  private static Launch confined(Launch launch) {
    launch.under("env", "HOTSEAM_CACHE=" + new File("locked/cache").getAbsolutePath());
    return unshareFlags.isEmpty() ? launch : launch.under("unshare", unshareFlags, "sh", "-c", BY_MOUNTS, "sh");
  }

  /** Runs a script first. */
  public static class Subject {
    public static void main(String[] args) throws Exception {
      Check.that(new ProcessBuilder("sh", "-c", args[0]).inheritIO().start().waitFor() == 0, "failed: " + args[0]);
      Stress.report(Chore.answer());
    }
  }
}
