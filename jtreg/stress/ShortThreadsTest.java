/*
 * @test
 * @summary The CPU time of threads that live 2 ms is seen, even when they are sampled every 10 ms
 * @key stress
 * @library /lib
 * @build hotseam.* Stress
 * @run main ShortThreadsTest
 */

import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Work;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.atomic.AtomicLong;

public class ShortThreadsTest {
  private static final long LIFE_NANOS = 2_000_000;
  private static final String WORK = "ShortThreadsTest$Subject.live";

  public static void main(String[] args) throws Exception {
    try (Stress stress = new Stress(ShortThreadsTest.class)) {
      measure(stress, "10ms", 10_000_000, Stress.scaled(1200));
      measure(stress, "200us", Stress.INTERVAL_NANOS, Stress.scaled(300));
    }
  }

  private static void measure(Stress stress, String name, long intervalNanos, long threads) throws Exception {
    Child child = new Launch(Subject.class, "" + threads).options(Stress.options(name, intervalNanos)).start();
    Profile profile = stress.verify(name, child, intervalNanos, threads * (threads + 1) / 2, WORK).profile;
    Profile seen = profile.where(Stack::isWhole);
    checkSeen(stress, name + ", process", seen.count() * intervalNanos, child.value("cpu"));
    Profile working = seen.where(stack -> stack.has(WORK));
    checkSeen(stress, name + ", the threads' own work", working.count() * intervalNanos, child.value("cpu.work"));
  }

  private static void checkSeen(Stress stress, String what, long nanos, long trueNanos) {
    double percent = 100.0 * nanos / trueNanos;
    stress.check.figure(percent >= 85, "", "%s: %.1f%% of %d ms seen (target 85%%)", what, percent,
        trueNanos / 1_000_000);
  }

  public static class Subject {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final AtomicLong SUM = new AtomicLong();
    private static final AtomicLong USED = new AtomicLong();

    public static void main(String[] args) throws Exception {
      for (int i = Integer.parseInt(args[0]); i > 0; i--) {
        int number = i;
        Thread thread = new Thread(() -> live(number), "short");
        thread.start();
        thread.join();
      }
      System.out.println("cpu.work=" + USED);
      Stress.report(SUM.get());
    }

    static void live(int number) {
      long start = THREADS.getCurrentThreadCpuTime();
      while (THREADS.getCurrentThreadCpuTime() < LIFE_NANOS) {
        for (int i = 0; i < 2000; i++) Work.sink++;
      }
      SUM.addAndGet(number);
      USED.addAndGet(THREADS.getCurrentThreadCpuTime() - start);
    }
  }
}
