import java.lang.management.ManagementFactory;

/** Computes for half a second of CPU time. */
public final class Busy {
  private static long sink;

  private Busy() {}

  public static void main(String[] args) {
    long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() + 500_000_000;
    while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end) compute();
  }

  private static void compute() {
    for (int i = 0; i < 1_000_000; i++) sink = sink * 31 + i;
  }
}
