/*
 * @test
 * @summary A recording that cannot grow is reported once, the application carries on, and nothing is lost if
 *          room comes back
 * @library /lib
 * @build hotseam.*
 * @run main FullDiskTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Spinner;
import java.io.File;

public class FullDiskTest {
  private static final String CAUSE = "File too large";

  public static void main(String[] args) throws Exception {
    try (Child child = new Launch(Spinner.class).options("interval=1ms,file=full.hsr").start()) {
      // A limit on the size of files fails a write as a full disk does, and needs no privilege.
      child.await("a second of work", () -> Spinner.cpuNanos(child) > 1_200_000_000);
      Launch.tool("prlimit", "--pid", child.pid(), "--fsize=" + (new File("full.hsr").length() + 100) + ":");
      child.await("the report", () -> !child.errLines(CAUSE).isEmpty());
      long reportedAt = Spinner.cpuNanos(child);
      child.await("more work", () -> Spinner.cpuNanos(child) > reportedAt + 1_100_000_000);
      Check.that(child.errLines(CAUSE).size() == 1, "reported more than once: " + child.err());
      Check.contains(child.errLines(CAUSE).get(0), "hotseam: ", "full.hsr");
      Launch.tool("prlimit", "--pid", child.pid(), "--fsize=unlimited:");
      // The spinner goes on after the run, while the JVM exits.
      long used = Spinner.cpuNanos(child);
      Check.contains(child.finish(0).out(), "finished");
      Check.contains(child.err(), "no sample was lost");
      long nanos = Profile.convert("full.hsr").thread("spinner").count() * 1_000_000;
      Check.that(nanos > used * 0.95, "only " + nanos + " ns of " + used);
    }
  }
}
