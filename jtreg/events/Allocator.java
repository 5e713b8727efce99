import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;
import java.util.Scanner;

/** Allocates at known sites, and prints what the JVM's own counter gives for each. A line of input starts a step. */
public final class Allocator {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int MEGABYTE = 1 << 20;
  private static final Object[] KEPT = new Object[200_000];
  private static int keptCount;
  private static volatile Object sink;
  private static int scale = 1;

  private Allocator() {}

  static final class Small {
    private long value;
  }

  static final class Scalar {
    private int value;
  }

  public static void main(String[] args) {
    // A longer interval needs a larger scale.
    if (args.length != 0) scale = Integer.parseInt(args[0]);
    Scanner input = new Scanner(System.in);
    // Until escape analysis has done away with the object.
    for (int round = 0; round < 5000 && bytesOf(Allocator::scalar) > 1000; round++) sink = null;
    System.out.println("started");
    input.nextLine();
    // A thread's sampling begins with its next allocation buffer.
    System.gc();
    System.out.println("scalar=" + bytesOf(Allocator::scalar));
    System.out.println("small=" + bytesOf(Allocator::small));
    System.out.println("mixed=" + bytesOf(Allocator::mixed));
    System.out.println("medium=" + bytesOf(Allocator::medium));
    System.out.println("huge=" + bytesOf(Allocator::huge));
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

  static void scalar() {
    int sum = 0;
    for (int i = 0; i < 500_000; i++) {
      Scalar scalar = new Scalar();
      scalar.value = i;
      sum += scalar.value;
    }
    if (sum == 1) sink = null;
  }

  static void small() {
    for (int i = 0; i < scale * 1_500_000; i++) sink = new Small(); // line: small
  }

  /** With as many small objects as in small(). */
  static void mixed() {
    Random random = new Random(1);
    for (int i = 0; i < scale * 3000; i++) {
      for (int j = 0; j < 500; j++) sink = new Small(); // line: mixed small
      sink = new byte[1 << random.nextInt(18)]; // line: mixed array
    }
  }

  static void medium() {
    for (int i = 0; i < scale * 1500; i++) sink = new char[6000]; // line: medium
  }

  static void huge() {
    for (int i = 0; i < scale * 20; i++) sink = new Object[MEGABYTE / 2][]; // line: huge
    sink = null;
  }

  static void kept() {
    for (int i = 0; i < 120_000; i++) KEPT[keptCount++] = new long[30]; // line: kept
  }

  static void keptHuge() {
    for (int i = 0; i < 4; i++) KEPT[keptCount++] = new int[MEGABYTE / 2]; // line: kept huge
  }

  static void late() {
    for (int i = 0; i < 2000; i++) sink = new short[250]; // line: late
  }
}
