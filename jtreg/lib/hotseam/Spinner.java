package hotseam;

import java.io.IOException;
import java.util.Arrays;

/** A subject that works until its standard input ends, and prints "progress WALL_NANOS CPU_NANOS" as it goes. */
public final class Spinner {
  private Spinner() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Thread worker = start("spinner", () -> {
      while (true) Work.compute();
    });
    start("reporter", () -> report(worker));
    Work.awaitCpu(worker, 100);
    while (System.in.read() >= 0) continue;
    System.out.println("finished");
  }

  private static void report(Thread worker) {
    try {
      while (true) {
        System.out.println("progress " + System.nanoTime() + " " + Work.cpuNanos(worker));
        Thread.sleep(50);
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Thread start(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** What a spinner has printed so far, as pairs of wall time and CPU time. */
  public static long[][] progress(Child spinner) {
    String out = spinner.out();
    return Arrays.stream(out.substring(0, out.lastIndexOf('\n') + 1).split("\n"))
        .filter(line -> line.startsWith("progress "))
        .map(line -> line.split(" "))
        .map(words -> new long[] {Long.parseLong(words[1]), Long.parseLong(words[2])})
        .toArray(long[][]::new);
  }

  public static long cpuNanos(Child spinner) {
    long[][] progress = progress(spinner);
    return progress.length == 0 ? 0 : progress[progress.length - 1][1];
  }
}
