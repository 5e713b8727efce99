/*
 * @test
 * @summary The application's own signals, signals that are pending at a stop, and exec
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Chore Neighbours
 * @run main/native SignalsTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;

public class SignalsTest {
  private static final String AFTERWARDS = "SignalsTest$QuietTaker.afterwards";

  public static void main(String[] args) throws Exception {
    long answer = Chore.answer();
    try (Stress stress = new Stress(SignalsTest.class)) {
      Launch early = Neighbours.withFirstFlag(new Launch(OwnHandler.class), Neighbours.agent("sigprof"));
      ownHandler(stress, "sigprof-before", early, answer);
      ownHandler(stress, "sigprof-after", new Launch(OwnHandler.class, "install"), answer);

      ownHandler(stress, "signal-taken", new Launch(Taker.class), answer);
      Stress.Run taken = stress.run("taken-quietly", new Launch(QuietTaker.class), answer, AFTERWARDS);
      Check.contains(taken.child.err(), "took over the sampling signal");

      pendingAtStop(stress, answer);
    }
    Child replaced = new Launch(Replaced.class).options(Stress.options("exec")).start();
    Stress.awaitEnd(replaced, 0);
    Stress.checkAnswer(replaced, answer);
  }

  private static void ownHandler(Stress stress, String name, Launch launch, long answer) throws Exception {
    Child child = stress.run(name, launch, answer, Chore.FRAME).child;
    Check.that(child.value("stray") == 0, name + ": the application's handler got our signals: " + child.out());
    Check.that(!child.err().contains("took over"), name + ": " + child.err());
  }

  /** One signal arrives when no run is on, one in the next run, and one is still pending at the exit. */
  private static void pendingAtStop(Stress stress, long answer) throws Exception {
    try (Child child = new Launch(Blocker.class).options(Stress.options("pending")).start()) {
      child.await("the pending signals", () -> child.out().contains("pending\n"));
      Jcmd.agentLoad(child, "stop");
      child.type("\n");
      child.await("the first signal", () -> child.out().contains("unblocked\n"));
      Jcmd.agentLoad(child, "start," + Stress.options("next"));
      Stress.awaitEnd(child, 0);
      Stress.checkAnswer(child, answer);

      Profile first = Profile.read("pending.collapsed");
      long nanos = first.count() * Stress.INTERVAL_NANOS;
      stress.checkCpuTimeBetween("pending", nanos, child.value("cpu"), child.value("later"));
      Stress.checkFrames(first.thread("main"), "[broken: not sampled]");
      Stress.checkReported("pending.hsr", child, first);
      Profile next = Profile.read("next.collapsed");
      Stress.checkFrames(next.thread("late"), Chore.FRAME);
      Stress.checkReported("next.hsr", child, next);
    }
  }

  public static class OwnHandler {
    public static void main(String[] args) throws IOException {
      Neighbours.load();
      if (args.length > 0) Neighbours.startOwnProfiler();
      for (int before = Neighbours.ownTicks(); Neighbours.ownTicks() < before + 20;) Chore.work(10);
      Neighbours.stopOwnProfiler();
      Stress.report(Chore.answer());
      System.out.println("stray=" + Neighbours.straySignals());
    }
  }

  public static class Taker {
    public static void main(String[] args) throws IOException {
      Neighbours.load();
      Neighbours.takeSigurg();
      Stress.report(Chore.answer());
      System.out.println("stray=" + Neighbours.straySignals());
    }
  }

  public static class QuietTaker {
    public static void main(String[] args) throws Exception {
      Neighbours.load();
      Neighbours.takeSigurgBySystemCall();
      while (Neighbours.straySignals() == 0) Chore.work(1);
      // It never ends if the flood does not.
      for (int seen = 0; seen != Neighbours.straySignals(); Chore.work(200)) seen = Neighbours.straySignals();
      // A new thread gets its clock only once all the others have moved.
      Thread thread = new Thread();
      thread.start();
      thread.join();
      Stress.report(afterwards());
    }

    static long afterwards() {
      return Chore.answer();
    }
  }

  public static class Blocker {
    private static final CountDownLatch PENDING = new CountDownLatch(2);
    private static final CountDownLatch NEXT_RUN = new CountDownLatch(1);

    public static void main(String[] args) throws Exception {
      Neighbours.load();
      Thread late = hold("late", NEXT_RUN);
      hold("never", new CountDownLatch(1));
      PENDING.await();
      Neighbours.blockUntilPending();
      Stress.report(Chore.answer());
      System.out.println("pending");
      System.in.read();
      Neighbours.unblock();
      System.out.println("later=" + Work.processCpuNanos() + "\nunblocked");
      System.in.read();
      NEXT_RUN.countDown();
      late.join();
    }

    private static Thread hold(String name, CountDownLatch until) {
      Thread thread = new Thread(() -> {
        Neighbours.blockUntilPending();
        PENDING.countDown();
        try {
          until.await();
        } catch (InterruptedException e) {
          throw new IllegalStateException(e);
        }
        Neighbours.unblock();
        Chore.answer();
      }, name);
      thread.setDaemon(true);
      thread.start();
      return thread;
    }
  }

  /** As a server that restarts itself. exec outlasts an interval, and the new program has no handler of ours. */
  public static class Replaced {
    public static void main(String[] args) {
      Neighbours.load();
      Neighbours.exec("echo answer=" + Chore.answer());
    }
  }
}
