import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads that yield 40 frames down, until they have used the CPU time that is typed. */
public final class VirtualWork {
  static final int DEPTH = 40;
  static final int THREADS = 12;
  static final String NAME = "v\u00e9\u4e16-";

  private static final Object MONITOR = new Object();
  private static volatile boolean isDone;
  private static volatile Object garbage;
  private static long sink;

  private VirtualWork() {}

  public static void main(String[] args) throws Exception {
    // The tests are Java 8.
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    Class<?> type = Class.forName("java.lang.Thread$Builder");
    Method unstarted = type.getMethod("unstarted", Runnable.class);
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      Runnable task = i % 2 == 0 ? VirtualWork::even : VirtualWork::odd;
      Thread thread = (Thread) unstarted.invoke(builder, task);
      thread.setName(NAME + i);
      System.out.println("id" + i + "=" + thread.getId());
      threads.add(thread);
    }
    for (Thread thread : threads) thread.start();
    System.out.println("started");
    long nanos = new Scanner(System.in).nextLong();
    OperatingSystemMXBean process = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    for (long end = process.getProcessCpuTime() + nanos; process.getProcessCpuTime() < end; ) Thread.sleep(20);
    isDone = true;
    for (Thread thread : threads) thread.join();
  }

  private static void even() {
    while (!isDone) left(DEPTH); // line: even
  }

  private static void odd() {
    while (!isDone) right(DEPTH); // line: odd
  }

  private static void left(int depth) {
    if (depth == 1) {
      bottom();
    } else {
      right(depth - 1); // line: left
    }
  }

  private static void right(int depth) {
    if (depth == 1) {
      bottom();
    } else {
      left(depth - 1); // line: right
    }
  }

  private static void bottom() {
    for (int round = 0; round < 20; round++) {
      if (round % 10 == 9) {
        LockSupport.parkNanos(1000);
      } else {
        Thread.yield();
      }
      // From JDK 24 on, a thread that has to wait for this is unmounted.
      synchronized (MONITOR) {
        work(500);
      }
      // The long turn spans collections, so that the references to the frozen frames go out of date.
      work(round == 0 ? 8_000_000 : 100_000);
    }
  }

  /** It allocates, so that the collector moves the frozen frames meanwhile. */
  private static void work(int steps) {
    long sum = sink;
    for (int i = 0; i < steps; i++) {
      sum = sum * 31 + i;
      if (i % 64 == 0) garbage = new byte[128];
    }
    sink = sum;
  }
}
