/*
 * @test
 * @summary Stacks stay whole in a storm of deoptimizations, and in a code cache of 3 MB that is used over and over
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Copies
 * @run main DeoptStormTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.function.LongUnaryOperator;

public class DeoptStormTest {
  /** Also in the short form, since there one tick or one stall would weigh more than the target allows. */
  private static final int STORM_ROUNDS = 1500;
  private static final int DEPTH = 100;
  private static final int DESCENTS = 40;
  private static final int COPIES = 2000;
  private static final int CALLS = 1000;

  public static void main(String[] args) throws Exception {
    try (Stress stress = new Stress(DeoptStormTest.class)) {
      storm(stress);
      smallCodeCache(stress);
    }
  }

  private static void storm(Stress stress) throws Exception {
    // Each frame adds the site's value, which is the number of the round, and in the last descent the next one.
    long answer = 0;
    for (long round = 0; round < STORM_ROUNDS; round++) answer += DEPTH * (round * DESCENTS + round + 1);
    // The JVM neither goes on without the compiled code, nor gives up on the method.
    Launch launch = new Launch(Storm.class).flags("-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThreshold=1000",
        "-XX:PerMethodRecompilationCutoff=-1", "-XX:PerBytecodeRecompilationCutoff=-1");
    Profile profile = stress.run("storm", launch, answer, "DeoptStormTest$Storm.descend").profile;
    long deopts = Profile.convert("storm.hsr", "-e", "deopt").count();
    stress.check.figure(deopts >= STORM_ROUNDS * 10, "", "storm: %d deoptimizations (target %d)", deopts,
        STORM_ROUNDS * 10);
    checkWhole(stress, "storm", profile);
    // Too few ticks fall there.
    if (stress.wasOnTimers()) return;
    Profile rebuilding = profile.where(stack -> stack.has("vframeArray::unpack_to_stack"));
    stress.check.share("storm, a frame that is being rebuilt is marked", rebuilding, 1, 100,
        stack -> stack.has("[frame being deoptimized]", "...", "vframeArray::unpack_to_stack"));
  }

  private static void smallCodeCache(Stress stress) throws Exception {
    long answer = 0;
    for (int i = 0; i < COPIES; i++) answer = Churn.use(new Bulky(), answer);
    Launch launch = new Launch(Churn.class).flags("-Xbatch", "-XX:ReservedCodeCacheSize=3m", "-XX:+TieredCompilation");
    Stress.Run run = stress.run("cache", launch, answer, "DeoptStormTest$Churn.use");
    long compiled = run.child.value("compiled");
    long free = run.child.value("free");
    stress.check.figure(compiled > free, "", "cache: %d KB of code went into %d KB (target: more than fits)",
        compiled / 1024, free / 1024);
    checkWhole(stress, "cache", run.profile);
  }

  private static void checkWhole(Stress stress, String name, Profile profile) {
    stress.fineShare(name + ", whole", profile, 3000, 99.5, Stack::isWhole);
    // The compilers' threads would hide the one whose frames change.
    stress.fineShare(name + ", whole in the application", profile.thread("main"), 1000, 99.5, Stack::isWhole);
  }

  /** Changes a call site under a stack full of the frames that were compiled with it. */
  public static class Storm {
    private static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    private static final MethodHandle VALUE = SITE.dynamicInvoker();
    private static MethodHandle next;

    public static void main(String[] args) throws Throwable {
      long sum = 0;
      for (int round = 0; round < STORM_ROUNDS; round++) {
        next = null;
        for (int i = 0; i < DESCENTS; i++) sum += descend(DEPTH);
        next = MethodHandles.constant(int.class, round + 1);
        sum += descend(DEPTH);
      }
      Stress.report(sum);
    }

    static long descend(int depth) throws Throwable {
      if (depth > 0) return descend(depth - 1) + (int) VALUE.invokeExact();
      if (next != null) SITE.setTarget(next);
      return 0;
    }
  }

  /** Has ever new classes compiled. */
  public static class Churn {
    public static void main(String[] args) throws Exception {
      MemoryPoolMXBean cache = null;
      for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
        if (pool.getName().startsWith("Code")) cache = pool;
      }
      Check.that(cache.getUsage().getMax() == 3 << 20, "the code cache is not of 3 MB");
      System.out.println("free=" + (cache.getUsage().getMax() - cache.getUsage().getUsed()));

      Copies copies = new Copies("DeoptStormTest$Bulky");
      long value = 0;
      long compiled = 0;
      for (int i = 1; i <= COPIES; i++) {
        long before = cache.getUsage().getUsed();
        value = use(copies.make(i), value);
        compiled += Math.max(cache.getUsage().getUsed() - before, 0);
        if (i % 25 == 0) System.gc();
      }
      System.out.println("compiled=" + compiled);
      Stress.report(value);
    }

    static long use(LongUnaryOperator operator, long seed) {
      long value = seed;
      for (int i = 0; i < CALLS; i++) value = operator.applyAsLong(value + i);
      return value;
    }
  }

  /** Little bytecode that inlines to much code. */
  public static class Bulky implements LongUnaryOperator {
    @Override
    public long applyAsLong(long value) {
      return four(four(four(four(four(four(four(four(value))))))));
    }

    static long four(long value) {
      return one(one(one(one(value))));
    }

    static long one(long value) {
      return (value & 64) == 0 ? value * 31 + 1 : value ^ value >>> 7;
    }
  }
}
