import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * The subject of bench/deopt, which has its flags. "trap COUNT" and "frames ROUNDS DEPTH" print this thread's CPU time
 * for each deoptimization, in nanoseconds.
 */
public final class Deopt {
  private static final int WARM_CALLS = 30_000;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));

  private static long invalidatedAt;
  private static int sink;

  private Deopt() {}

  public static void main(String[] args) {
    int count = Integer.parseInt(args[1]);
    System.out.println(args[0].equals("trap") ? timeTraps(count) : timeFrames(count, Integer.parseInt(args[2])));
  }

  private static int branch(int value) {
    if (value == -1) return 5;
    if (value == -2) return 7;
    return 1;
  }

  /** After this trap, C2 compiles the other rare branch as a trap with action=none. */
  private static void useUpRecompilations() {
    for (int i = 0; i < WARM_CALLS; i++) sink += branch(i);
    sink += branch(-1);
    for (int i = 0; i < WARM_CALLS; i++) sink += branch(i);
  }

  private static long timeTraps(int count) {
    useUpRecompilations();
    long start = THREADS.getCurrentThreadCpuTime();
    for (int i = 0; i < count; i++) sink += branch(-2);
    return (THREADS.getCurrentThreadCpuTime() - start) / count;
  }

  private static int descend(int depth, MethodHandle newTarget) {
    int own = SITE.getTarget() == newTarget ? 2 : 1;
    return own + (depth > 1 ? descend(depth - 1, newTarget) : atBottom(newTarget));
  }

  private static int atBottom(MethodHandle newTarget) {
    if (newTarget == null) return 0;
    SITE.setTarget(newTarget);
    invalidatedAt = THREADS.getCurrentThreadCpuTime();
    return 0;
  }

  /** Each frame of the recursion is deoptimized as it is returned to. The invalidation itself is not timed. */
  private static long timeFrames(int rounds, int depth) {
    long nanos = 0;
    for (int round = 1; round <= rounds; round++) {
      for (int i = 0; i < WARM_CALLS / 10; i++) sink += descend(10, null);
      sink += descend(depth, MethodHandles.constant(int.class, round));
      nanos += THREADS.getCurrentThreadCpuTime() - invalidatedAt;
    }
    return nanos / rounds / depth;
  }
}
