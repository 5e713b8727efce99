/*
 * @test
 * @summary Processes that are launched in every way end as they should, and inherit nothing of ours
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Neighbours
 * @run main/native LaunchesTest
 */

import hotseam.Check;
import hotseam.Launch;
import java.util.stream.IntStream;

public class LaunchesTest {
  private static final int LAUNCHES = Stress.scaled(40);
  private static final String NO_DESCRIPTOR = "! ls -l /proc/$$/fd | grep -q 'perf_event\\|[.]hsr'";

  public static void main(String[] args) throws Exception {
    long answer = IntStream.range(0, LAUNCHES).map(i -> i % 100).sum();
    try (Stress stress = new Stress(LaunchesTest.class)) {
      for (String way : new String[] {"FORK", "VFORK", "POSIX_SPAWN"}) {
        if (way.equals("POSIX_SPAWN") && Stress.JDK == 8) continue;
        // Page tables to copy make fork outlast many intervals.
        Launch launch = new Launch(Subject.class, way)
            .flags("-Djdk.lang.Process.launchMechanism=" + way, "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch");
        stress.run(way, launch, answer, "java/lang/ProcessBuilder.start");
      }
    }
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      Neighbours.load();
      long statuses = 0;
      for (int i = 0; i < LAUNCHES; i++) {
        statuses += new ProcessBuilder("sh", "-c", "exit " + i % 100).start().waitFor();
        if (!args[0].equals("FORK")) continue;
        Check.that(Neighbours.forkAndWork(i % 100) == i % 100, "a forked child failed");
        Check.that(i % 10 != 0 || Neighbours.system(NO_DESCRIPTOR) == 0, "a child has a descriptor of ours");
      }
      Stress.report(statuses);
    }
  }
}
