package hotseam;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;

/** A subject that works for a moment and then brings the JVM down, in the way that its argument names. */
public final class Doomed {
  private Doomed() {}

  private static native int fault(char how);

  private static native void misuseJni();

  public static void main(String[] args) throws Exception {
    System.loadLibrary("faults");
    Thread thread = new Thread(() -> {
      // The first reading of the clock loads classes, which takes an emulator longer than the work.
      long start = Work.cpuNanos(Thread.currentThread());
      while (Work.cpuNanos(Thread.currentThread()) - start < 300_000_000) Work.compute();
      System.out.println(new StringBuilder("dies_at=").append(System.currentTimeMillis()));
      die(args[0]); // line: run
    }, "doomed");
    thread.start();
    thread.join();
  }

  private static void die(String how) {
    if (how.equals("unsafe")) writeToNowhere(); // line: to_unsafe
    if (how.equals("memory")) hoard(); // line: to_hoard
    if (how.equals("exception")) throw new ArithmeticException("fatal"); // line: throw
    if (how.equals("misuse")) misuseJni(); // line: misuse
    fault(how.charAt(0)); // line: fault
  }

  private static void writeToNowhere() {
    try {
      Class<?> type = Class.forName("sun.misc.Unsafe");
      Field field = type.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      type.getMethod("putInt", long.class, int.class).invoke(field.get(null), 16L, 1); // line: unsafe
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private static void hoard() {
    List<long[]> all = new ArrayList<>();
    for (;;) all.add(new long[1 << 20]); // line: hoard
  }
}
