/*
 * @test
 * @summary event=safepoint names the loop that delays safepoints, and nativelock times the waits for pthread's locks
 * @key short
 * @library /lib
 * @build hotseam.*
 * @run main/native DelaysTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Waits;
import hotseam.Work;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;

public class DelaysTest {
  public static void main(String[] args) throws Exception {
    Child child = new Launch(Subject.class).flags("-XX:+UseSerialGC", "-Xbatch", "-XX:-TieredCompilation")
        .options("quiet,ttsp,nativelock,file=delays.hsr").run();
    try (Check check = new Check(DelaysTest.class)) {
      Profile delays = Profile.convert("delays.hsr", "-e", "safepoint", "--total").thread("looper")
          .where(stack -> stack.has("DelaysTest$Subject.loop", "...", "[FindDeadlocks]", "$"));
      compare(check, "delays of safepoints", delays.count(), child.value("asking"), 20);
      Profile waits = Profile.convert("delays.hsr", "-e", "nativelock", "--total")
          .where(stack -> stack.has("hotseam/Waits.holdNativeLock", "Java_hotseam_Waits_holdNativeLock"));
      for (String lock : new String[] {"mutex", "rwlock"}) {
        compare(check, "waits for a " + lock, waits.where(stack -> stack.leaf().name.contains(lock)).count(),
            child.value(lock), 5);
      }
    }
  }

  private static void compare(Check check, String what, long nanos, long trueNanos, int percent) {
    double error = 100.0 * (nanos - trueNanos) / trueNanos;
    check.figure(Math.abs(error) <= percent, "", "%s: %d ms for %d ms, %+.1f%% (target %d%%)", what, nanos / 1_000_000,
        trueNanos / 1_000_000, error, percent);
  }

  public static final class Subject {
    public static void main(String[] args) throws Exception {
      for (int i = 0; i < 20_000; i++) loop(100);
      Work.running = true;
      Thread looper = new Thread(() -> {
        while (Work.running) loop(80_000_000);
      }, "looper");
      ManagementFactory.getThreadMXBean().findDeadlockedThreads();
      looper.start();
      long asking = 0;
      for (int i = 0; i < 8; i++) {
        Thread.sleep(10);
        long begin = System.nanoTime();
        ManagementFactory.getThreadMXBean().findDeadlockedThreads();
        asking += System.nanoTime() - begin;
      }
      Work.running = false;
      looper.join();
      System.out.println("asking=" + asking);
      contend("mutex");
      contend("rwlock");
    }

    /** With the serial collector, a loop that counts an int has no safepoint poll. */
    private static void loop(int steps) {
      long value = Work.sink;
      for (int i = 0; i < steps; i++) value = value * 31 + (value >>> 7) + i;
      Work.sink = value;
    }

    private static void contend(String lock) throws InterruptedException {
      AtomicLong waited = new AtomicLong();
      Waits.holdNativeLock(lock.equals("mutex"), 0);
      Thread[] threads = new Thread[4];
      for (int i = 0; i < threads.length; i++) {
        threads[i] = new Thread(() -> waited.addAndGet(Waits.holdNativeLock(lock.equals("mutex"), 50)));
        threads[i].start();
      }
      for (Thread thread : threads) thread.join();
      System.out.println(lock + "=" + waited);
    }
  }
}
