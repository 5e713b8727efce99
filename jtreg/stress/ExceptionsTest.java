/*
 * @test
 * @summary C++ exceptions in other libraries work, and the stacks that throw them are whole
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Neighbours
 * @run main/native ExceptionsTest
 */

import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;

public class ExceptionsTest {
  private static final int THROWS_A_THREAD = 200;
  private static final int DEPTH = 12;

  public static void main(String[] args) throws Exception {
    // One tick stands for twenty samples, so with CPU timers a single miss in a short run would decide.
    int throwCount = Stress.scaled(20_000) * (Launch.usesTimers() ? 12 : 1);
    long answer = (DEPTH + 3L) * throwCount + throwCount / THROWS_A_THREAD;
    try (Stress stress = new Stress(ExceptionsTest.class)) {
      Profile profile = stress.run("exceptions", new Launch(Subject.class, "" + throwCount), answer,
          "Neighbours.throwAndCatch", "subject::throw_from", "__cxa_throw", "_Unwind_RaiseException").profile;
      stress.check.share("whole stacks", profile.thread("main").where(Stack::isSampled), 1000, 99, Stack::isWhole);
    }
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      Neighbours.load();
      long count = 0;
      for (int i = 0, end = Integer.parseInt(args[0]); i < end; i++) {
        count += Neighbours.throwAndCatch(DEPTH);
        if (i % THROWS_A_THREAD == 0) count += Neighbours.unwindThread();
      }
      Stress.report(count);
    }
  }
}
