/*
 * @test
 * @summary timeout= writes the profile while the application runs on, and records no more
 * @library /lib
 * @build hotseam.*
 * @run main TimeoutTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Spinner;
import java.io.File;

public class TimeoutTest {
  public static void main(String[] args) throws Exception {
    long written;
    try (Child child = new Launch(Spinner.class).options("interval=1ms,timeout=2s,threads,file=t.collapsed").start()) {
      child.await("the profile", () -> new File("t.collapsed").length() > 0);
      written = Profile.read("t.collapsed").thread("spinner").count();
      long writtenAt = Spinner.cpuNanos(child);
      child.await("more work", () -> Spinner.cpuNanos(child) > writtenAt + 200_000_000);
      Check.contains(child.finish(0).out(), "finished");
    }
    Check.that(written > 0, "no samples before the timeout");
    long recorded = Profile.convert("t.hsr").thread("spinner").count();
    Check.that(recorded == written, recorded + " samples at the end, and " + written + " at the timeout");
  }
}
