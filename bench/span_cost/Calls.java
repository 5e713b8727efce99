import java.lang.management.ManagementFactory;
import java.util.Map;

/** Calls KIND: prints the process's CPU time and the bytes allocated for one call that does nothing else. */
public final class Calls {
  private static final int BATCH = 100_000;
  private static final int BATCHES = 30;
  private static int sink;

  private Calls() {
  }

  public static void main(String[] args) {
    Runnable call = Map.<String, Runnable>of("traced", Calls::traced, "span", Calls::span, "labelled", Calls::labelled,
        "peer", Calls::peer, "peer-if-profiled", Calls::peerIfProfiled).get(args[0]);
    var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    for (int i = 0; i < BATCHES; i++) batch(call);
    long cpu = system.getProcessCpuTime();
    long bytes = threads.getCurrentThreadAllocatedBytes();
    double calls = 0;
    for (long end = System.nanoTime() + 1_000_000_000; System.nanoTime() < end; calls += BATCH) batch(call);
    bytes = threads.getCurrentThreadAllocatedBytes() - bytes;
    System.out.printf("cost %.1f %.3f%n", (system.getProcessCpuTime() - cpu) / calls, bytes / calls);
  }

  private static void batch(Runnable call) {
    for (int i = 0; i < BATCH; i++) call.run();
  }

  private static void traced() {
    sink++;
  }

  @SuppressWarnings("try")
  private static void span() {
    try (hotseam.api.Span span = hotseam.api.Span.begin("request")) {
      sink++;
    }
  }

  @SuppressWarnings("try")
  private static void labelled() {
    try (hotseam.api.Span span = hotseam.api.Span.begin("request").label("tenant", "acme")) {
      sink++;
    }
  }

  private static void peer() {
    long start = one.profiler.Span.start();
    sink++;
    one.profiler.Span.end(start, "request");
  }

  private static void peerIfProfiled() {
    long start = one.profiler.Span.start();
    sink++;
    one.profiler.Span.endIfProfiled(start, "request");
  }
}
