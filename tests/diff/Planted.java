import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Spends 300 ms of CPU time in each of two methods, and as many as its argument says in a third. */
public final class Planted {
  private static final int ROUNDS = 100;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static volatile long sink;

  private Planted() { }

  public static void main(String[] args) {
    for (int round = 0; round < ROUNDS; round++) {
      parse(300);
      price(Long.parseLong(args[0]));
      render(300);
    }
  }

  private static void parse(long millis) {
    burn(millis);
  }

  private static void price(long millis) {
    burn(millis);
  }

  private static void render(long millis) {
    burn(millis);
  }

  private static void burn(long millis) {
    long end = THREADS.getCurrentThreadCpuTime() + millis * 1_000_000 / ROUNDS;
    while (THREADS.getCurrentThreadCpuTime() < end) {
      for (int i = 0; i < 2000; i++) {
        sink = i;
      }
    }
  }
}
