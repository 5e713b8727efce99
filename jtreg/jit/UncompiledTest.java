/*
 * @test
 * @summary A hot method that stays out of C2's code is named with its reason, and without asm no code is kept
 * @library /lib
 * @build hotseam.* Generated
 * @run main UncompiledTest
 */

import hotseam.Check;
import hotseam.Json;
import hotseam.Launch;
import hotseam.Work;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

public class UncompiledTest {
  public static void main(String[] args) throws Exception {
    Generated.compile("Large", 700);
    check("compiler-off", new Launch(Subject.class, "plain").flags("-XX:TieredStopAtLevel=1"));
    check("not-compilable",
        new Launch(Subject.class, "plain").flags("-Xbatch", "-XX:MaxNodeLimit=1000", "-XX:NodeLimitFudgeFactor=100"));
    check("code-cache-full", new Launch(Subject.class, "fill")
        .flags("-Xbatch", "-XX:ReservedCodeCacheSize=3m", "-XX:-UseCodeCacheFlushing",
            "-XX:IncreaseFirstTierCompileThresholdAt=99"));
    check("long-queue", new Launch(Subject.class, "starve").under("taskset", "-c", firstProcessor()));
    Check.contains(Launch.cli("annotate", "stuck.hsr", "Large.applyAsLong").finish(1).err(), "holds no machine code");
  }

  private static String firstProcessor() throws Exception {
    return Launch.tool("sed", "-En", "s/^Cpus_allowed_list:\\s*([0-9]+).*/\\1/p", "/proc/self/status").out().trim();
  }

  private static void check(String reason, Launch launch) throws Exception {
    launch.options("interval=1ms,quiet,file=stuck.hsr").run();
    Json report = new Json("stuck.hsr");
    Check.contains(report.text(".jit.methods | map(.method + \" \" + .reason)"), "Large.applyAsLong " + reason);
    Check.contains(report.text("[.findings[] | select(.kind == \"uncompiled\") | .text]"), "Large.applyAsLong");
  }

  public static class Subject {
    private static LongUnaryOperator load() throws Exception {
      ClassLoader loader = new URLClassLoader(new URL[] {new File(".").toURI().toURL()}, null);
      return (LongUnaryOperator) loader.loadClass("Large").getConstructor().newInstance();
    }

    /** On the one processor, they then get only what the busy thread leaves. */
    private static void starveCompilers() throws Exception {
      for (File task : new File("/proc/self/task").listFiles()) {
        // All but ours, since JDK 8 gives its threads no names in the kernel.
        boolean isMain = task.getName().equals(new File("/proc/thread-self").getCanonicalFile().getName());
        if (!isMain && !new String(Files.readAllBytes(new File(task, "comm").toPath())).startsWith("hotseam")) {
          new ProcessBuilder("chrt", "--idle", "--pid", "0", task.getName()).start().waitFor();
        }
      }
    }

    public static void main(String[] args) throws Exception {
      // The first call of a method may need room in the code cache, so those that follow the filling are made before.
      Work.sink = Work.processCpuNanos() + Work.cpuNanos(Thread.currentThread());
      List<LongUnaryOperator> fillers = new ArrayList<>();
      for (int i = 0; i < (args[0].equals("fill") ? 250 : 0); i++) {
        fillers.add(load());
        for (int call = 0; call < 400; call++) Work.sink += fillers.get(i).applyAsLong(call);
      }
      LongUnaryOperator large = load();
      // A finding needs 5% of the CPU time, and in some runs JDK 8's C2 has spent many seconds on the fillers.
      long millis = Math.max(500, Work.processCpuNanos() / 4_000_000);
      if (args[0].equals("starve")) {
        starveCompilers();
        millis = 2000;
      }
      long until = Work.cpuNanos(Thread.currentThread()) + millis * 1_000_000;
      while (Work.cpuNanos(Thread.currentThread()) < until) {
        for (int call = 0; call < 100; call++) Work.sink += large.applyAsLong(call);
      }
      Work.sink += fillers.size();
    }
  }
}
