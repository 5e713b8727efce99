import hotseam.api.Span;
import java.io.IOException;

/** Serves made-up requests, each in a span with a trace's ids, until its input ends. */
public class Service {
  private static final Object LOCK = new Object();
  private static volatile Object sink;

  public static void main(String[] args) throws IOException {
    for (String tenant : new String[] {"acme", "zenith"}) {
      Thread worker = new Thread(() -> serve(tenant), "worker-" + tenant);
      worker.setDaemon(true);
      worker.start();
    }
    System.in.read();
  }

  private static void serve(String tenant) {
    for (long request = 1; ; request++) {
      try (Span span = Span.begin("checkout")) {
        span.label("tenant", tenant).label("trace_id", "4bf92f3577b34da6a3ce929d0e0e4736");
        span.label("span_id", String.format("%016x", request));
        price();
        Thread.sleep(Long.getLong("pause", 10));
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  private static void price() throws InterruptedException {
    synchronized (LOCK) {
      for (long end = System.nanoTime() + 3_000_000; System.nanoTime() < end; ) sink = new byte[64];
      Thread.sleep(8);
    }
  }
}
