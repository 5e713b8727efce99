/*
 * @test
 * @summary Work that comes in short bursts is sampled without bias, with its stacks, and in the right period
 * @key alone
 * @library /lib
 * @build hotseam.*
 * @run main BurstsTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Work;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class BurstsTest {
  public static void main(String[] args) throws Exception {
    try (Check check = new Check(BurstsTest.class)) {
      halves(check, "bursts", 5);
      halves(check, "tasks", 10);
      periods(check);
    }
  }

  private static void halves(Check check, String name, long intervalMillis) throws Exception {
    String options = "interval=" + intervalMillis + "ms,file=" + name + ".hsr";
    Child child = new Launch(Subject.class, name).options(options).run();
    Profile profile = Profile.convert(name + ".hsr");
    long first = profile.where(stack -> stack.has("BurstsTest$Subject.first")).count();
    long second = profile.where(stack -> stack.has("BurstsTest$Subject.second")).count();
    double deviations = (first - second) / Math.sqrt(first + second);
    check.figure(first + second >= 150 && Math.abs(deviations) <= 4, profile.heaviest(),
        "%s, equal halves: %d to %d, %+.1f standard deviations (target 4)", name, first, second, deviations);
    check.share(name + ", with a stack", profile, 150, 95, Stack::isSampled);
    check.cpuTime(name + ", process", profile.count() * intervalMillis * 1_000_000, child.value("cpu"));
  }

  /** Each file's summary has the kernel's own count of the CPU time in its period. */
  private static void periods(Check check) throws Exception {
    new Launch(Subject.class, "pool").options("interval=1ms,loop=1s,file=pool-%n.hsr").run();
    String[] files = new File(".").list((folder, name) -> name.matches("pool-\\d+\\.hsr"));
    Arrays.sort(files);
    Check.that(files.length >= 3, "too few files: " + Arrays.toString(files));
    for (String file : files) {
      String summary = Launch.cli("convert", file, "--summary", "-f", "-").finish(0).out();
      Matcher process = Pattern.compile("of the process's ([\\d.]+) (m?)s").matcher(summary);
      long counted = summary.contains("no samples") ? 0 : Profile.convert(file).count();
      if (!process.find()) {
        Check.that(counted == 0 && file.equals(files[files.length - 1]), "no CPU time in: " + summary);
        continue;
      }
      double millis = Double.parseDouble(process.group(1)) * (process.group(2).isEmpty() ? 1000 : 1);
      double allowed = Math.max(millis / 5, 40);
      check.figure(Math.abs(counted - millis) <= allowed, "", "%s: %d ms for %.0f ms (target %.0f ms off)",
          file, counted, millis, allowed);
    }
  }

  public static class Subject {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static long roundsInMilli;

    public static void main(String[] args) throws Exception {
      for (int i = 0; i < 2000; i++) spin(10_000);
      long start = THREADS.getCurrentThreadCpuTime();
      spin(20_000_000);
      roundsInMilli = 20_000_000 * 1_000_000L / (THREADS.getCurrentThreadCpuTime() - start);
      if (args[0].equals("bursts")) bursts();
      if (args[0].equals("tasks")) tasks();
      if (args[0].equals("pool")) pool();
      System.out.println(new StringBuilder("cpu=").append(Work.processCpuNanos()).toString());
    }

    static void bursts() {
      Random random = new Random(1);
      for (int i = 0; i < 600; i++) {
        first(roundsInMilli * 3 / 2);
        second(roundsInMilli * 3 / 2);
        LockSupport.parkNanos(1_000_000 + random.nextInt(2_000_000));
      }
    }

    static void tasks() throws InterruptedException {
      for (int i = 0; i < 1000; i++) {
        Thread thread = new Thread(() -> {
          first(roundsInMilli * 2);
          second(roundsInMilli * 2);
        });
        thread.start();
        thread.join();
      }
    }

    static void pool() throws InterruptedException {
      for (int i = 0; i < 100; i++) {
        Thread thread = new Thread(() -> {
          while (true) {
            spin(roundsInMilli / 5);
            LockSupport.parkNanos(100_000_000);
          }
        });
        thread.setDaemon(true);
        thread.start();
      }
      Thread.sleep(3300);
    }

    static void first(long rounds) {
      spin(rounds);
    }

    static void second(long rounds) {
      spin(rounds);
    }

    static void spin(long rounds) {
      long value = Work.sink;
      for (long i = 0; i < rounds; i++) value = value * 31 + (value >>> 7) + i;
      Work.sink = value;
    }
  }
}
