import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The subject of bench/overhead. "WORK STEPS" warms up, takes that many steps of the work, and prints the process's CPU
 * time and the elapsed time of those steps in nanoseconds.
 */
public final class Overhead {
  private static final int DEPTH = 40;
  private static final int IDLE_THREADS = 50;
  private static final int CONTENDERS = 4;
  private static final Object MONITOR = new Object();
  private static final ReentrantLock LOCK = new ReentrantLock();
  private static final Object[] RECENT = new Object[1024];
  private static final Object[] SURVIVORS = new Object[1 << 16];

  private static int allocations;
  private static long sink;

  private Overhead() {}

  private static native long processCpuNanos();

  private static native void replaceBlocks(int count);

  private static native boolean touchNewPages(int count);

  public static void main(String[] args) throws InterruptedException {
    System.loadLibrary("overhead_subject");
    Runnable step = stepOf(args[0]);
    int steps = Integer.parseInt(args[1]);
    int threads = args[0].equals("lock") ? CONTENDERS : 1;
    // The same work, so what a profiler has put off from before the first mark stands for what it puts off at the last.
    run(step, steps / 2, threads);
    long cpu = processCpuNanos();
    long start = System.nanoTime();
    run(step, steps, threads);
    long elapsed = System.nanoTime() - start;
    System.out.println((processCpuNanos() - cpu) + " " + elapsed);
  }

  private static Runnable stepOf(String work) {
    switch (work) {
      case "cpu":
        return () -> compute(20_000);
      case "wall":
        for (int i = 0; i < IDLE_THREADS; i++) {
          Thread idle = new Thread(() -> descend(DEPTH, Overhead::idle));
          idle.setDaemon(true);
          idle.start();
        }
        return () -> compute(20_000);
      case "alloc":
        return Overhead::allocate;
      case "lock":
        return Overhead::contend;
      case "nativemem":
        return () -> replaceBlocks(1000);
      case "page-faults":
        return () -> {
          if (!touchNewPages(32)) throw new IllegalStateException("mmap failed");
        };
      default:
        throw new IllegalArgumentException("no such work: " + work);
    }
  }

  private static void run(Runnable step, int steps, int threads) throws InterruptedException {
    Thread[] workers = new Thread[threads];
    for (int i = 0; i < threads; i++) {
      workers[i] = new Thread(() -> {
        for (int done = 0; done < steps / threads; done++) descend(DEPTH, step);
      });
      workers[i].setUncaughtExceptionHandler((thread, failure) -> {
        failure.printStackTrace();
        System.exit(1);
      });
      workers[i].start();
    }
    for (Thread worker : workers) worker.join();
  }

  private static void descend(int depth, Runnable step) {
    if (depth == 0) {
      step.run();
    } else {
      descend(depth - 1, step);
    }
  }

  private static void idle() {
    while (true) LockSupport.park();
  }

  private static void compute(int rounds) {
    long value = sink;
    for (int i = 0; i < rounds; i++) value = (value ^ value >>> 29) * 0x9e3779b97f4a7c15L + 1;
    sink = value;
  }

  private static void allocate() {
    for (int i = 0; i < 1000; i++) {
      Object object = new byte[16 + i % 256];
      RECENT[i] = object;
      if (i % 128 == 0) SURVIVORS[allocations++ % SURVIVORS.length] = object;
    }
  }

  /** Yielding with the lock held makes the others wait, however few the processors. */
  private static void contend() {
    synchronized (MONITOR) {
      compute(2000);
      Thread.yield();
    }
    LOCK.lock();
    try {
      compute(2000);
      Thread.yield();
    } finally {
      LOCK.unlock();
    }
  }
}
