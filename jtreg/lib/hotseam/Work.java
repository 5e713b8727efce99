package hotseam;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Paths;

/** For subjects: work that is measured in CPU time, so that a busy machine gives as many samples as an idle one. */
public final class Work {
  public static volatile boolean running;
  public static volatile long sink;

  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private Work() {}

  /** Calls the step again and again on a new thread. Prints "cpu.NAME=NANOSECONDS" for that thread. */
  public static void repeat(String name, long cpuMillis, Runnable step) throws InterruptedException {
    long[] used = new long[1];
    Thread thread = new Thread(() -> {
      while (running) step.run();
      used[0] = THREADS.getCurrentThreadCpuTime();
    }, name);
    running = true;
    thread.start();
    awaitCpu(thread, cpuMillis);
    running = false;
    thread.join();
    System.out.println("cpu." + name + "=" + used[0]);
  }

  public static void awaitCpu(Thread thread, long cpuMillis) throws InterruptedException {
    while (thread.isAlive() && cpuNanos(thread) < cpuMillis * 1_000_000) Thread.sleep(10);
  }

  public static long cpuNanos(Thread thread) {
    return THREADS.getThreadCpuTime(thread.getId());
  }

  /** User and system time of the process, by the kernel's account. */
  public static long processCpuNanos() throws IOException {
    String stat = new String(Files.readAllBytes(Paths.get("/proc/self/stat")));
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
    return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) * 10_000_000;
  }

  public static void compute() {
    long value = sink;
    for (int i = 0; i < 100_000; i++) value = value * 31 + (value >>> 7) + i;
    sink = value;
  }
}
