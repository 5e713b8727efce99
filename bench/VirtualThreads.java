import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** VirtualThreads make|park prints the CPU time of making one in ns, or the resident MB with 300,000 parked. */
public final class VirtualThreads {
  private static final int PARKED = 300_000;
  private static final int BATCH = 20_000;
  private static final int WARM_BATCHES = 50;
  private static final int TIMED_BATCHES = 200;

  private VirtualThreads() {
  }

  public static void main(String[] args) throws Exception {
    if (args[0].equals("park")) {
      System.out.println(residentWithParkedThreads());
    } else {
      // They start from a virtual thread, so that one carrier does all and no thread has to be woken.
      Thread.startVirtualThread(() -> System.out.println(nanosToMakeOne())).join();
    }
  }

  private static long nanosToMakeOne() {
    make(WARM_BATCHES);
    long before = processCpuNanos();
    make(TIMED_BATCHES);
    return (processCpuNanos() - before) / TIMED_BATCHES / BATCH;
  }

  private static void make(int batches) {
    for (int batch = 0; batch < batches; batch++) {
      CountDownLatch ended = new CountDownLatch(BATCH);
      for (int i = 0; i < BATCH; i++) Thread.startVirtualThread(ended::countDown);
      try {
        ended.await();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static long processCpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private static long residentWithParkedThreads() throws IOException, InterruptedException {
    CountDownLatch started = new CountDownLatch(PARKED);
    for (int i = 0; i < PARKED; i++) {
      Thread.startVirtualThread(() -> {
        started.countDown();
        LockSupport.park();
      });
    }
    started.await();
    String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(each -> each.startsWith("VmRSS"))
        .findFirst().orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) / 1024;
  }
}
