/*
 * @test
 * @summary JFR runs too, and each gets its profile
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Chore
 * @run main FlightRecorderTest
 */

import hotseam.Check;
import hotseam.Launch;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;

public class FlightRecorderTest {
  public static void main(String[] args) throws Exception {
    long answer = Chore.answer();
    try (Stress stress = new Stress(FlightRecorderTest.class)) {
      flightRecorder(stress, answer);
    }
  }

  private static void flightRecorder(Stress stress, long answer) throws Exception {
    // That sampler needs SIGPROF, and gives up if it has a handler.
    boolean hasCpuTime = Stress.JDK >= 25;
    String flag = "-XX:StartFlightRecording=filename=flight.jfr,dumponexit=true,settings=profile"
        + (hasCpuTime ? ",jdk.CPUTimeSample#enabled=true" : "");
    stress.run("jfr", new Launch(Subject.class, "jfr").flags(flag), answer, Chore.FRAME);
    String summary = Launch.tool(Launch.JDK + "/bin/jfr", "summary", "flight.jfr").out();
    hasEvents(summary, "jdk.ExecutionSample");
    if (hasCpuTime) hasEvents(summary, "jdk.CPUTimeSample");
  }

  private static void hasEvents(String summary, String type) {
    Check.that(Pattern.compile(type + " +[1-9]").matcher(summary).find(), "JFR has no " + type + ": " + summary);
  }

  public static class Subject {
    private static final Lock LOCK = new ReentrantLock();

    public static void main(String[] args) throws Exception {
      Thread other = new Thread(Subject::workUnderLock);
      other.start();
      workUnderLock();
      other.join();
      long answer = Chore.answer();
      if (args.length > 0) stopFlightRecording();
      Stress.report(answer);
    }

    private static void workUnderLock() {
      for (int i = 0; i < Chore.ROUNDS / 2; i++) {
        LOCK.lock();
        Chore.work(2);
        LOCK.unlock();
      }
    }

    /** Now, so that writing its file is in the account of CPU time. JDK 8's compiler hides these classes. */
    private static void stopFlightRecording() throws ReflectiveOperationException {
      Class<?> type = Class.forName("jdk.jfr.FlightRecorder");
      Object recorder = type.getMethod("getFlightRecorder").invoke(null);
      for (Object recording : (List<?>) type.getMethod("getRecordings").invoke(recorder)) {
        recording.getClass().getMethod("stop").invoke(recording);
      }
    }
  }
}
