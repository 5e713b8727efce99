import hotseam.Work;
import hotseam.api.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Serves two tenants in turn, each in methods of its own, so that a sample's stack tells which label is right. */
public final class Tenants {
  private static final ExecutorService HELPERS = Executors.newFixedThreadPool(2);
  private static final Object LOCK = new Object();
  private static volatile Object kept;

  private Tenants() {}

  public static void main(String[] args) throws Exception {
    ExecutorService clients = args[0].equals("virtual")
        ? (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null)
        : Executors.newCachedThreadPool();
    List<Future<?>> all = new ArrayList<>();
    for (int i = 0; i < 6; i++) all.add(clients.submit(Tenants::serve));
    long requests = 0;
    for (Future<?> client : all) requests += (Long) client.get();
    System.out.println("requests=" + requests);
    System.exit(0);
  }

  private static long serve() throws Exception {
    long count = 0;
    for (; count % 50 != 0 || Work.processCpuNanos() < 2_500_000_000L; count++) {
      boolean isAcme = count % 2 == 0;
      Callable<Object> work = isAcme ? Tenants::acme : Tenants::zenith;
      try (Span span = Span.begin("request").label("tenant", isAcme ? "acme" : "zenith")) {
        Future<Object> task = HELPERS.submit(span.wrap(work));
        try (Span inner = Span.begin("step").label("count", "n" + count)) {
          work.call();
        }
        task.get();
      }
      nobody();
    }
    return count;
  }

  private static Object acme() throws InterruptedException {
    return everything();
  }

  private static Object zenith() throws InterruptedException {
    return everything();
  }

  private static Object nobody() throws InterruptedException {
    return everything();
  }

  private static Object everything() throws InterruptedException {
    Work.compute();
    Thread.yield();
    kept = new byte[20_000];
    synchronized (LOCK) {
      Work.compute();
    }
    Thread.sleep(1);
    Work.compute();
    return kept;
  }
}
