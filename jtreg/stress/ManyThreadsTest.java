/*
 * @test
 * @summary With 2,000 threads and 1,024 descriptors, sampling goes on and the application keeps its descriptors
 * @key stress
 * @library /lib
 * @build hotseam.* Stress
 * @run main ManyThreadsTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Work;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

public class ManyThreadsTest {
  private static final int THREADS = 2000;
  private static final int DESCRIPTORS = 1024;
  /** The agent may keep the lowest eighth, and holds a few more for a moment. */
  private static final int APPLICATION_DESCRIPTORS = DESCRIPTORS * 7 / 8 - 8;
  private static final long BURST_NANOS = Stress.scaled(500_000);
  private static final String BURST = "ManyThreadsTest$Subject.burst";
  private static final String AFTERWARDS = "ManyThreadsTest$Subject.afterwards";

  public static void main(String[] args) throws Exception {
    try (Stress stress = new Stress(ManyThreadsTest.class)) {
      Profile profile = run(stress, "200us", Stress.INTERVAL_NANOS, THREADS).profile;
      stress.check.share("200us, a later thread, seen", profile.thread("afterwards"), 500, 95, Stack::isWhole);
      stress.fineShare("200us, all threads, seen", profile, 5000, 85, Stack::isWhole);
      long seen = profile.where(stack -> stack.has(BURST)).stacks.stream().map(stack -> stack.tid).distinct().count();
      stress.checkMostSeen("200us, threads seen at work", seen, THREADS);

      // At a long interval, threads beyond the agent's share of descriptors get CPU timers, and the user is told.
      Stress.Run onTimers = run(stress, "10ms", 10_000_000, Math.min(Stress.scaled(400), THREADS));
      Check.that(onTimers.child.errLines("a thread was sampled by a CPU timer").isEmpty() == stress.wasOnTimers(),
          onTimers.child.err());
      // The short form has too few samples for a higher target.
      stress.fineShare("10ms, all threads, seen", onTimers.profile, 30, Stress.SCALE > 1 ? 85 : 75, Stack::isWhole);
    }
  }

  private static Stress.Run run(Stress stress, String name, long intervalNanos, long threads) throws Exception {
    Child child = new Launch(Subject.class, "" + threads).under("prlimit", "--nofile=" + DESCRIPTORS)
        .options(Stress.options(name, intervalNanos)).start();
    Stress.Run run = stress.verify(name, child, intervalNanos, threads * (threads + 1) / 2, AFTERWARDS);
    long opened = child.value("opened");
    Check.that(opened < DESCRIPTORS, "the limit was not in force: " + opened + " files were opened");
    stress.check.figure(opened >= APPLICATION_DESCRIPTORS, "", "%s, the application opened %d files of %d (target %d)",
        name, opened, DESCRIPTORS, APPLICATION_DESCRIPTORS);
    return run;
  }

  public static class Subject {
    private static final ThreadMXBean CLOCKS = ManagementFactory.getThreadMXBean();
    private static final AtomicLong SUM = new AtomicLong();

    public static void main(String[] args) throws Exception {
      int threads = Integer.parseInt(args[0]);
      CountDownLatch waiting = new CountDownLatch(threads);
      CountDownLatch go = new CountDownLatch(1);
      List<Thread> workers = new ArrayList<>();
      for (int i = 1; i <= threads; i++) {
        int number = i;
        workers.add(new Thread(() -> work(waiting, go, number), "worker"));
      }
      workers.forEach(Thread::start);
      waiting.await();
      System.out.println("opened=" + openAllFiles());
      go.countDown();
      for (Thread worker : workers) worker.join();
      Work.repeat("afterwards", 200, Subject::afterwards);
      Stress.report(SUM.get());
    }

    /** Holds the last descriptor for a while, through a scan for threads and the writing of a chunk. */
    static int openAllFiles() throws IOException, InterruptedException {
      List<FileInputStream> files = new ArrayList<>();
      try {
        while (files.size() <= DESCRIPTORS) files.add(new FileInputStream("/dev/null"));
      } catch (FileNotFoundException e) {
        Thread.sleep(600);
      }
      for (FileInputStream file : files) file.close();
      return files.size();
    }

    static void work(CountDownLatch waiting, CountDownLatch go, int number) {
      waiting.countDown();
      try {
        go.await();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
      burst();
      SUM.addAndGet(number);
    }

    static void burst() {
      for (long end = CLOCKS.getCurrentThreadCpuTime() + BURST_NANOS; CLOCKS.getCurrentThreadCpuTime() < end; ) {
        for (int i = 0; i < 2000; i++) Work.sink++;
      }
    }

    static void afterwards() {
      Work.compute();
    }
  }
}
