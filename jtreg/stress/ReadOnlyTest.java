/*
 * @test
 * @summary On a read-only file system only the output needs a place, and goes to the temporary folder for it
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Chore
 * @run main ReadOnlyTest permissions
 */

/*
 * @test id=mounts
 * @key stress mounts
 * @library /lib
 * @build hotseam.* Stress Chore
 * @run main ReadOnlyTest mounts
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import java.io.File;

public class ReadOnlyTest {
  /** With "bind", a remount changes only this namespace's view. */
  private static final String BY_MOUNTS = "mount --bind out out && mount --bind spare spare && "
      + "for place in / /tmp locked; do "
      + "mount -o remount,bind,ro \"$(findmnt -nfo TARGET -T $place)\" || exit; done && exec \"$@\"";

  private static String unshareFlags;

  public static void main(String[] args) throws Exception {
    String probe = "for flags in -m -rm; do unshare $flags true && printf %s $flags && break; done";
    unshareFlags = args[0].equals("mounts") ? Launch.tool("sh", "-c", probe).out() : "";
    Launch.tool("sh", "-c", "mkdir out spare && mkdir -m 555 locked");
    long answer = Chore.answer();
    try (Stress stress = new Stress(ReadOnlyTest.class)) {
      stress.run("out/apart", confined(new Launch(Subject.class, "! mkdir locked/cache")), answer, Chore.FRAME);

      Child moved = confined(Chore.launch()).options(Stress.options("locked/none")).start();
      Stress.awaitEnd(moved, 0);
      Stress.checkAnswer(moved, answer);
      Check.contains(moved.err(), "locked/none.collapsed': ", "The recording goes to");
      Stress.checkFrames(Profile.read(moved.err().replaceFirst("(?s).*the profile to '([^']*)'.*", "$1")), Chore.FRAME);

      lockedDuringTheRun(stress, answer);
    }
  }

  private static void lockedDuringTheRun(Stress stress, long answer) throws Exception {
    String lock = unshareFlags.isEmpty() ? "chmod 555 out" : "mount --bind -o ro out out";
    Child child = confined(new Launch(Subject.class, lock)).options(Stress.options("out/late")).start();
    Stress.awaitEnd(child, 0);
    Launch.tool("chmod", "755", "out");
    Stress.checkAnswer(child, answer);
    Check.contains(child.err(), "cannot write", "The profile goes to");
    Profile profile = Profile.read(child.err().replaceFirst("(?s).*The profile goes to '([^']*)'.*", "$1"));
    Stress.checkFrames(profile, Chore.FRAME);
    stress.checkCpuTime("locked during the run", profile.count() * Stress.INTERVAL_NANOS, child.value("cpu"));
  }

  private static Launch confined(Launch launch) {
    launch.under("env", "TMPDIR=spare", "HOTSEAM_CACHE=" + new File("locked/cache").getAbsolutePath());
    if (!unshareFlags.isEmpty()) return launch.under("unshare", unshareFlags, "sh", "-c", BY_MOUNTS, "sh");
    // Root may write anywhere, unless it gives up that right.
    return new File("locked").canWrite() ? launch.under("setpriv", "--bounding-set=-dac_override") : launch;
  }

  /** Runs a script first. */
  public static class Subject {
    public static void main(String[] args) throws Exception {
      Check.that(new ProcessBuilder("sh", "-c", args[0]).inheritIO().start().waitFor() == 0, "failed: " + args[0]);
      Stress.report(Chore.answer());
    }
  }
}
