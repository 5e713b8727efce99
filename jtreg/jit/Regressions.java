import hotseam.Work;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.Random;
import java.util.function.LongUnaryOperator;

/** A fixed piece of work, which its argument makes slower in one way. */
public class Regressions {
  private static final LongUnaryOperator[] STEPS = new LongUnaryOperator[3000];
  private static final Object LOCK = new Object();
  private static volatile Object kept;

  static long dispatch(long seed) {
    long value = seed;
    for (LongUnaryOperator step : STEPS) value = step.applyAsLong(value); // line: megamorphic
    return value;
  }

  static long twice(long value) {
    return value * 2;
  }

  static long sum(long seed) {
    long total = seed;
    for (int i = 0; i < 8000; i++) total += twice(i) ^ total >>> 9; // line: not-inlined
    return total;
  }

  static void allocate(int size) {
    kept = new byte[size]; // line: alloc
  }

  static void enter() {
    synchronized (LOCK) {
      Work.sink++;
    }
  }

  private static void hold() {
    try {
      for (; ; Thread.sleep(1)) {
        synchronized (LOCK) {
          Thread.sleep(20);
        }
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** Compiled code takes the call site for a constant, so each change throws that code away. */
  private static void relink(int round) {
    Storm.SITE.setTarget(MethodHandles.constant(long.class, (long) round));
  }

  static final class Storm {
    static final CallSite SITE = new MutableCallSite(MethodHandles.constant(long.class, 1L));
    static final MethodHandle VALUE = SITE.dynamicInvoker();

    static long scale(long seed) throws Throwable {
      long value = seed;
      for (int i = 0; i < 100; i++) value = value * 31 + (long) VALUE.invokeExact();
      return value;
    }
  }

  public static void main(String[] args) throws Throwable {
    String fault = args[0];
    LongUnaryOperator[] kinds = {v -> v + 1, v -> v + 2, v -> v + 3};
    Random random = new Random(1);
    for (int i = 0; i < STEPS.length; i++) STEPS[i] = kinds[fault.equals("megamorphic") ? random.nextInt(3) : 0];
    Thread holder = new Thread(Regressions::hold, "holder");
    holder.setDaemon(true);
    if (fault.equals("lock")) holder.start();
    for (int round = 0; round < 30_000; round++) {
      Work.sink += dispatch(round) + sum(round) + Storm.scale(round);
      allocate(fault.equals("alloc") ? 200_000 : 400);
      if (round % 400 == 0) enter();
      if (fault.equals("deopt") && round % 200 == 0) relink(round);
    }
  }
}
