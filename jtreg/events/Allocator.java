import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Allocates at known sites, and prints what the JVM's own counter gives for each. A line of input starts a step. The
 * amounts are such that, at the default interval, an error of 10% is at least five standard deviations.
 */
public final class Allocator {
  /** How many small objects go with each array, and into each task. */
  static final int GROUP = 500;
  static final int TASKS = 3000;
  static final int SMALL_COUNT = 2_000_000;
  static final int MIXED_ROUNDS = 60_000;
  static final int HUGE_ROUNDS = 400;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int MEGABYTE = 1 << 20;
  private static final Object[] KEPT = new Object[200_000];
  private static final AtomicLong IN_THREADS = new AtomicLong();
  private static int keptCount;
  private static volatile Object sink;

  private Allocator() {}

  static final class Small {
    private long value;
    private int more;
  }

  static final class Scalar {
    private int value;
  }

  /** What a JVM's main thread allocates first, with no collection after it. */
  static final class First {
    static final int COUNT = 10_000;
    /** The fields, and a header of 12 bytes, or a compact one of 8 with 4 of padding. */
    static final int SIZE = 24;

    public static void main(String[] args) {
      for (int i = 0; i < COUNT; i++) sink = new Small();
    }
  }

  public static void main(String[] args) throws Exception {
    Scanner input = new Scanner(System.in);
    // Until escape analysis has done away with the object.
    for (int round = 0; round < 5000 && bytesOf(Allocator::scalar) > 1000; round++) sink = null;
    System.out.println("started");
    input.nextLine();
    System.out.println("scalar=" + bytesOf(Allocator::scalar));
    System.out.println("small=" + bytesOf(() -> small(SMALL_COUNT)));
    System.out.println("mixed=" + bytesOf(Allocator::mixed));
    System.out.println("amongHuge=" + bytesOf(Allocator::amongHuge));
    System.out.println("medium=" + bytesOf(Allocator::medium));
    for (int i = 0; i < TASKS; i++) join(started(() -> IN_THREADS.addAndGet(bytesOf(Allocator::task))));
    System.out.println("tasks=" + IN_THREADS.getAndSet(0));
    betweenCollections();
    System.out.println("seldom=" + IN_THREADS.get());
    if (Boolean.getBoolean("virtual")) virtualTasks();
    System.out.println("kept=" + bytesOf(Allocator::kept));
    System.out.println("keptHuge=" + bytesOf(Allocator::keptHuge));
    System.gc();
    System.out.println("late=" + bytesOf(Allocator::late));
    System.out.println("finished");
    input.nextLine();
  }

  private static long bytesOf(Runnable work) {
    long id = Thread.currentThread().getId();
    long before = THREADS.getThreadAllocatedBytes(id);
    work.run(); // line: run
    return THREADS.getThreadAllocatedBytes(id) - before;
  }

  private static Thread started(Runnable work) {
    Thread thread = new Thread(work);
    thread.start();
    return thread;
  }

  private static void join(Thread... threads) throws InterruptedException {
    for (Thread thread : threads) thread.join();
  }

  static void scalar() {
    int sum = 0;
    for (int i = 0; i < 500_000; i++) {
      Scalar scalar = new Scalar();
      scalar.value = i;
      sum += scalar.value;
    }
    if (sum == 1) sink = null;
  }

  static void small(int count) {
    for (int i = 0; i < count; i++) sink = new Small(); // line: small
  }

  /** Many of the arrays do not fit into what is left of the thread's buffer. */
  static void mixed() {
    Random random = new Random(1);
    for (int i = 0; i < MIXED_ROUNDS; i++) {
      for (int j = 0; j < GROUP; j++) sink = new Small(); // line: mixed small
      sink = new byte[1 << random.nextInt(18)]; // line: mixed array
    }
  }

  static void amongHuge() {
    for (int i = 0; i < HUGE_ROUNDS; i++) {
      for (int j = 0; j < 5 * GROUP; j++) sink = new Small(); // line: among huge
      sink = new Object[MEGABYTE / 4][]; // line: huge
    }
    sink = null;
  }

  static void medium() {
    for (int i = 0; i < 3000; i++) sink = new char[6000]; // line: medium
  }

  static void task() {
    for (int i = 0; i < GROUP; i++) sink = new Small(); // line: task
  }

  /** Threads whose buffers a collection takes away when they have hardly used them. */
  static void betweenCollections() throws InterruptedException {
    Thread[] threads = new Thread[100];
    CyclicBarrier collection = new CyclicBarrier(threads.length, System::gc);
    for (int i = 0; i < threads.length; i++) {
      threads[i] = started(() -> {
        for (int round = 0; round < 5; round++) {
          IN_THREADS.addAndGet(bytesOf(Allocator::seldom));
          try {
            collection.await();
          } catch (Exception e) {
            throw new IllegalStateException(e);
          }
        }
      });
    }
    join(threads);
  }

  static void seldom() {
    for (int i = 0; i < 5 * GROUP; i++) sink = new Small(); // line: seldom
  }

  static void virtualTasks() throws Exception {
    Runnable task = Allocator::virtualTask;
    Thread[] threads = new Thread[TASKS];
    for (int i = 0; i < TASKS; i++) {
      threads[i] = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    }
    join(threads);
  }

  static void virtualTask() {
    for (int i = 0; i < 8 * GROUP; i++) {
      if (i == GROUP) Thread.yield();
      sink = new Small(); // line: virtual
    }
  }

  static void kept() {
    for (int i = 0; i < 120_000; i++) KEPT[keptCount++] = new long[30]; // line: kept
  }

  static void keptHuge() {
    for (int i = 0; i < 4; i++) KEPT[keptCount++] = new int[MEGABYTE / 2]; // line: kept huge
  }

  static void late() {
    for (int i = 0; i < 8000; i++) sink = new short[250]; // line: late
  }
}
