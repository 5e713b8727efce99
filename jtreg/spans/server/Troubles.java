import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;

/** What the shop's requests depend on, and the threads that get in their way when they are asked to. */
final class Troubles {
  static final int CONNECTIONS = 2;
  static final int LONG_WORK = 45_000_000;
  private static final int MILLIS = 60;
  private static final int HOGS = 16;
  private static volatile long sink = 1;

  final Backend stock = new Backend();
  final Rates rates = new Rates();
  final Taxes taxes = new Taxes();

  private final Map<String, Semaphore> triggers = new HashMap<>();
  private final Semaphore underWay = new Semaphore(0);
  private final AtomicInteger hogging = new AtomicInteger();
  private final Object[] liveData = new Object[1_000_000];
  private volatile boolean hasBegun;

  private interface Job {
    void run() throws Exception;
  }

  Troubles(DataSource pool, OwnClock clock) throws IOException {
    for (int i = 0; i < liveData.length; i++) liveData[i] = new int[1];
    whenAsked("monitor", "refresher", rates::reload);
    whenAsked("reentrant", "recounter", taxes::recount);
    whenAsked("pool", "exporter", () -> export(pool));
    whenAsked("gc", "cleaner", () -> stop(clock, System::gc));
    whenAsked("safepoint", "batch-1", () -> {
      underWay.release();
      sink = Report.sum(LONG_WORK);
    });
    whenAsked("dump", "watchdog", () -> stop(clock, ManagementFactory.getThreadMXBean()::findDeadlockedThreads));
    for (int i = 0; i < HOGS; i++) {
      whenAsked("cores", "hog-" + i, () -> {
        sink = compute(LONG_WORK / HOGS * 3);
        hogging.decrementAndGet();
      });
    }
  }

  /** With no on-stack replacement, only calls get a method compiled. */
  static void warmUp() {
    for (int i = 0; i < 20; i++) sink = Report.sum(100) + compute(100);
  }

  static long compute(int steps) {
    long value = sink;
    for (long i = 0; i < steps; i++) value = value * 31 + (value >>> 7) + i;
    return value;
  }

  /** Returns once the cause is in place. */
  void begin(String cause) {
    if (!triggers.containsKey(cause)) return;
    hasBegun = false;
    hogging.set(HOGS);
    triggers.get(cause).release(cause.equals("cores") ? HOGS : 1);
    if (cause.equals("safepoint")) {
      underWay.acquireUninterruptibly();
      triggers.get("dump").release();
    }
    if (cause.equals("cores")) {
      for (int i = 0; i < 10 && hogging.get() != 0; i++) Thread.yield();
    } else {
      while (!hasBegun) Thread.yield();
    }
  }

  private void stop(OwnClock clock, Runnable action) {
    hasBegun = true;
    clock.stopTheWorld(action);
  }

  private void export(DataSource pool) throws Exception {
    try (Connection first = pool.getConnection(); Connection second = pool.getConnection()) {
      hasBegun = true;
      Thread.sleep(MILLIS);
    }
  }

  private void whenAsked(String cause, String threadName, Job job) {
    Semaphore trigger = triggers.computeIfAbsent(cause, any -> new Semaphore(0));
    forever(threadName, () -> {
      trigger.acquire();
      job.run();
    });
  }

  private static void forever(String threadName, Job job) {
    new Thread(() -> {
      try {
        while (true) job.run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }, threadName).start();
  }

  /** A service on a socket, which sleeps for as many milliseconds as the request says. */
  static final class Backend {
    private final Socket socket;

    Backend() throws IOException {
      try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        socket = new Socket(listener.getInetAddress(), listener.getLocalPort());
        Socket served = listener.accept();
        forever("backend", () -> {
          int millis = served.getInputStream().read();
          if (millis > 0) Thread.sleep(millis);
          served.getOutputStream().write(1);
        });
      }
    }

    int ask(boolean isSlow) throws IOException {
      socket.getOutputStream().write(isSlow ? MILLIS : 0);
      return socket.getInputStream().read(); // line: read
    }
  }

  final class Rates {
    private final Backend bank = new Backend();

    Rates() throws IOException {}

    synchronized int get() {
      return 1;
    }

    synchronized void reload() throws IOException {
      hasBegun = true;
      bank.ask(true); // line: reload
    }
  }

  final class Taxes {
    private final Lock lock = new ReentrantLock();

    int get() {
      lock.lock();
      lock.unlock();
      return 1;
    }

    void recount() {
      lock.lock();
      hasBegun = true;
      sink = compute(LONG_WORK); // line: recount
      lock.unlock();
    }
  }

  /** With the parallel collector, a loop that counts an int has no safepoint poll. */
  static final class Report {
    static long sum(int steps) {
      long value = sink;
      for (int i = 0; i < steps; i++) value = value * 31 + (value >>> 7) + i; // line: sum
      return value;
    }
  }
}
