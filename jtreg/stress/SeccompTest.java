/*
 * @test
 * @summary Where seccomp denies perf_event, by an error or by death, CPU timers take its place
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Chore
 * @run main/native SeccompTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;

public class SeccompTest {
  private static final String LAUNCHER = System.getProperty("test.nativepath") + "/seccomp_launcher";

  public static void main(String[] args) throws Exception {
    long answer = Chore.answer();
    try (Stress stress = new Stress(SeccompTest.class)) {
      for (String denial : Stress.SCALE > 1 ? new String[] {"errno", "kill", "trap"} : new String[] {"errno", "kill"}) {
        stress.run(denial, Chore.launch().under(LAUNCHER, denial), answer, Chore.FRAME);
        Check.contains(summary(denial + ".hsr"), "CPU timers (the kernel refuses perf events");
      }
    }

    Child insisting = Chore.launch().under(LAUNCHER, "kill").options("event=page-faults,file=faults.hsr").start();
    Stress.awaitEnd(insisting, 0);
    Check.contains(insisting.err(), "cannot count 'page-faults'", "allow perf_event_open");

    new Launch("-version").under(LAUNCHER, "allow").options("file=allow.hsr").run();
    Check.that(summary("allow.hsr").contains("CPU timers") == Launch.usesTimers(), "a harmless filter has an effect");
  }

  private static String summary(String recording) throws Exception {
    return Launch.cli("convert", recording, "--summary", "-f", "-").finish(0).out();
  }
}
