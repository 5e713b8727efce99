import hotseam.Check;
import hotseam.Natives;
import hotseam.Work;
import java.io.File;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongUnaryOperator;
import javax.tools.ToolProvider;

/** The soak's subject: rounds of jobs whose answers are known, until standard input ends. */
public final class SoakLoad {
  /** The sum of 1 to this is every job's answer, or a multiple of it. */
  private static final int TERMS = 1000;
  private static final long SUM = TERMS * (TERMS + 1L) / 2;
  static final long ANSWER_OF_ROUND = Arrays.stream(Job.values()).mapToLong(job -> job.times * SUM).sum();
  /** Each job has a frame of its own in a profile. */
  static final String[] FRAMES = {
    "com/sun/tools/javac/main/JavaCompiler.compile", "SoakLoad.unloadClasses", "SoakLoad.brief", "SoakLoad.speculate",
    "SoakLoad.contend", "subject::relay", "first_work", "second_work", "SoakLoad.recurse"};

  private static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
  private static final MethodHandle FACTOR = SITE.dynamicInvoker();
  private static final Object MONITOR = new Object();
  private static final Lock LOCK = new ReentrantLock();
  private static long underMonitor;
  private static long underLock;
  private static int copiesMade;
  private static int factor = 1;
  private static volatile boolean isEnding;

  private SoakLoad() {}

  private interface Body {
    long run(int times) throws Throwable;
  }

  private enum Job {
    JAVAC(1, SoakLoad::compile),
    UNLOADING(40, SoakLoad::unloadClasses),
    SHORT_THREADS(40, SoakLoad::startShortThreads),
    DEOPTIMIZATION(2000, SoakLoad::deoptimize),
    LOCKS(6, SoakLoad::fightOverLocks),
    JNI(20, SoakLoad::crossJni),
    PLUGINS(10, SoakLoad::loadPlugins),
    RECURSION(300, SoakLoad::recurseDeeply);

    final int times;
    final Body body;

    Job(int times, Body body) {
      this.times = times;
      this.body = body;
    }
  }

  /** The argument is the percentage of one processor that it may use, or 0 for all that it gets. */
  public static void main(String[] args) throws Throwable {
    long duty = Long.parseLong(args[0]);
    long start = System.nanoTime();
    Thread listener = new Thread(() -> {
      new java.util.Scanner(System.in).hasNext();
      isEnding = true;
    });
    listener.setDaemon(true);
    listener.start();

    long rounds = 0;
    long answer = 0;
    long[] lastStarts = new long[SoakTest.LAST_ROUNDS];
    for (; !isEnding; rounds++) {
      lastStarts[(int) (rounds % lastStarts.length)] = ManagementFactory.getRuntimeMXBean().getUptime();
      answer = 0;
      for (Job job : Job.values()) {
        long result = job.body.run(job.times);
        Check.that(result == job.times * SUM, job + " gave " + result + " in round " + rounds);
        answer += result;
        long owedNanos = duty == 0 ? 0 : Work.processCpuNanos() * 100 / duty - (System.nanoTime() - start);
        Thread.sleep(Math.max(owedNanos / 1_000_000, 0));
      }
    }
    System.out.println("rounds=" + rounds + "\nlast=" + Arrays.stream(lastStarts).min().getAsLong());
    System.out.println("unloaded=" + ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
    Stress.report(answer);
  }

  static long compile(int times) throws Exception {
    Files.createDirectories(Paths.get("made"));
    Files.write(Paths.get("made/Made.java"), Arrays.asList(
        "import java.util.*; import java.util.stream.*;",
        "public class Made implements java.util.function.LongUnaryOperator {",
        "  public long applyAsLong(long last) {",
        "    Map<Long, List<Long>> groups = LongStream.rangeClosed(1, last).boxed()",
        "        .collect(Collectors.groupingBy(term -> term % 7));",
        "    return groups.values().stream().flatMap(List::stream).reduce(0L, Long::sum);",
        "  }",
        "}"));
    int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "made/Made.java");
    Check.that(status == 0, "javac failed");
    try (URLClassLoader loader = new URLClassLoader(new URL[] {new File("made").toURI().toURL()})) {
      return times * ((LongUnaryOperator) loader.loadClass("Made").getConstructor().newInstance()).applyAsLong(TERMS);
    }
  }

  static long unloadClasses(int times) throws Exception {
    Copies copies = new Copies("SoakLoad$Fleeting");
    long total = 0;
    for (int i = 0; i < times; i++) total += copies.make(copiesMade++ % 90_000).applyAsLong(TERMS);
    System.gc();
    return total;
  }

  public static class Fleeting implements LongUnaryOperator {
    @Override
    public long applyAsLong(long last) {
      long sum = 0;
      for (int i = 0; i < 30 * last; i++) sum += i / 30 + 1;
      return sum / 30;
    }
  }

  static long startShortThreads(int times) throws InterruptedException {
    AtomicLong total = new AtomicLong();
    for (int i = 0; i < times; i += 4) inThreads(4, () -> total.addAndGet(brief()));
    return total.get();
  }

  static long brief() {
    Work.compute();
    List<long[]> blocks = new ArrayList<>();
    for (int i = 1; i <= TERMS; i++) blocks.add(new long[i / 8]);
    return blocks.size() * (blocks.size() + 1L) / 2;
  }

  /** The last call changes the call site under frames that were compiled with it. */
  static long deoptimize(int times) throws Throwable {
    long total = 0;
    for (int i = 1; i < times; i++) total += speculate(TERMS, false) / factor;
    return total + speculate(TERMS, true) / factor;
  }

  static long speculate(int last, boolean changes) throws Throwable {
    if (last == 0) {
      if (changes) SITE.setTarget(MethodHandles.constant(int.class, factor = factor % 1000 + 1));
      return 0;
    }
    long sum = speculate(last - 50, changes);
    for (int term = last - 49; term <= last; term++) sum += term * (long) (int) FACTOR.invokeExact();
    return sum;
  }

  static long fightOverLocks(int times) throws InterruptedException {
    underMonitor = 0;
    underLock = 0;
    inThreads(times / 2, SoakLoad::contend);
    return underMonitor + underLock;
  }

  /** Yielding with the lock held makes others wait for it, and loses updates if it does not hold them off. */
  static void contend() {
    for (int term = 1; term <= TERMS; term++) {
      synchronized (MONITOR) {
        underMonitor = yielding(underMonitor, term) + term;
      }
      LOCK.lock();
      try {
        underLock = yielding(underLock, term) + term;
      } finally {
        LOCK.unlock();
      }
    }
  }

  private static long yielding(long value, int term) {
    if (term % 100 == 0) {
      Work.compute();
      Thread.yield();
    }
    return value;
  }

  /** native/mixed.cpp passes on three times the value plus 1, and adds 3 to what comes back. */
  static long crossJni(int times) {
    long total = 0;
    for (int i = 0; i < times * TERMS; i++) total += (Natives.descend(SoakLoad.class, i % TERMS + 1) - 4) / 3;
    return total;
  }

  static long callback(long value) {
    return value;
  }

  /** The plugins return their frames' sizes. */
  static long loadPlugins(int times) {
    String folder = System.getProperty("java.library.path");
    System.loadLibrary("plugin_host");
    long sizes = 0;
    for (int i = 0; i < times; i++) {
      sizes += PluginTest.loadCallUnload(folder + "/libfirst_plugin.so", "first_work");
      sizes += PluginTest.loadCallUnload(folder + "/libsecond_plugin.so", "second_work");
    }
    return sizes * SUM / (256 + 1024);
  }

  static long recurseDeeply(int times) {
    long total = 0;
    for (int i = 0; i < times; i++) total += recurse(TERMS);
    return total;
  }

  static long recurse(int last) {
    if (last > 0) return recurse(last - 1) + last;
    Work.compute();
    return 0;
  }

  private static void inThreads(int count, Runnable work) throws InterruptedException {
    Thread[] threads = new Thread[count];
    Arrays.setAll(threads, i -> new Thread(work, "helper"));
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
  }
}
