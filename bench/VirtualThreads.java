import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** VirtualThreads make|park prints the ns that making one takes, or the resident MB with 300,000 of them parked. */
public final class VirtualThreads {
  private static final int PARKED = 300_000;
  private static final int BATCH = 20_000;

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
    long[] times = new long[101];
    for (int round = 0; round < times.length; round++) {
      long start = System.nanoTime();
      CountDownLatch ended = new CountDownLatch(BATCH);
      for (int i = 0; i < BATCH; i++) Thread.startVirtualThread(ended::countDown);
      try {
        ended.await();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
      times[round] = (System.nanoTime() - start) / BATCH;
    }
    Arrays.sort(times);
    return times[times.length / 2];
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
