/*
 * @test
 * @summary loop= loses nothing at the seams, names every frame in each file, keeps few files, and outlives a bad disk
 * @library /lib
 * @build hotseam.*
 * @run main/native LoopTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Crash;
import hotseam.Doomed;
import hotseam.Jcmd;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Work;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class LoopTest {
  public static void main(String[] args) throws Exception {
    try (Check check = new Check(LoopTest.class)) {
      seams(check);
    }
    try (Child child = new Launch(Idle.class).agent(null).under("prlimit", "--core=0").start()) {
      child.await("the subject", () -> child.out().contains("ready"));
      keep(child);
      badDisk(child);
      crash(child);
    }
  }

  /** Classes come and go, until the agent has had to forget some and has written two more files. */
  private static void seams(Check check) throws Exception {
    long began = System.nanoTime();
    try (Child child = new Launch(Churn.class)
        .options("loop=500ms,interval=1ms,quiet,file=p%n.hsr,xlog=sampler=debug:stderr").start()) {
      child.await("old definitions to go", () -> find(child.err(), "forgot ([1-9]\\d{3,}) of") != null);
      File later = new File("p" + (child.errLines("recording to").size() + 1) + ".hsr");
      child.await("two more files", later::exists);
      long cpu = child.finish(0).value("cpu");
      double lifetime = (System.nanoTime() - began) / 1e6;

      List<Stack> all = new ArrayList<>();
      double millis = 0;
      int files = child.errLines("recording to").size();
      for (int i = 0; i < files; i++) {
        String file = "p" + i + ".hsr";
        String summary = Launch.tool(Launch.CLI, "convert", file, "--summary", "-f", "-").out();
        Check.contains(summary, "LoopTest$Churn", "OpenJDK");
        Check.that(!summary.contains("forgotten") && !summary.contains("not complete"), summary);
        millis += millis(find(summary, "Duration +(.*)"));
        if (!summary.contains("  churn\n")) continue;
        Profile churn = Profile.convert(file).thread("churn");
        all.addAll(churn.stacks);
        Check.that(churn.count() < 30 || churn.where(LoopTest::isNamed).count() > churn.count() / 2,
            file + churn.heaviest());
      }
      check.cpuTime("a thread over " + files + " files", all.stream().mapToLong(s -> s.count).sum() * 1_000_000, cpu);
      Check.that(all.stream().anyMatch(stack -> stack.has("LoopTest$Link.fourth", "LoopTest$Link.run")), "no chain");
      double run = Double.parseDouble(find(child.err(), "stopped after (\\d+) ms"));
      check.figure(millis > run * 0.99 && millis < lifetime, "", "the files cover %.0f ms of %.0f", millis, run);
    }
  }

  private static boolean isNamed(Stack stack) {
    return stack.isWhole() && stack.has("java/lang/Thread.run", "...", "LoopTest$Churn.churn");
  }

  private static void keep(Child child) throws Exception {
    Files.createDirectory(Paths.get("kept"));
    Files.write(Paths.get("kept/k.6.hsr"), "from an earlier run".getBytes());
    Jcmd.agentLoad(child, "start,loop=200ms,keep=2,quiet,file=kept/k.txt");
    child.await("the first files to go", () -> numbers("kept").last() > 10 && !numbers("kept").contains(7));
    Jcmd.agentLoad(child, "status");
    child.await("the status", () -> find(child.err(), "k\\.(1\\d+)\\.txt', with a new file every 200 ms") != null);
    Jcmd.agentLoad(child, "dump,file=dump.txt");
    Check.contains(read("dump.txt"), "LoopTest$Idle");
    Jcmd.agentLoad(child, "stop");
    int last = numbers("kept").last();
    TreeSet<String> left = new TreeSet<>(Arrays.asList(new File("kept").list()));
    left.remove("k." + (last - 1) + ".txt");  // on a busy machine its turn may not have come
    Check.that(left.equals(new TreeSet<>(Arrays.asList("k.6.hsr", "k." + (last - 1) + ".hsr", "k." + last + ".hsr",
        "k." + last + ".txt"))), "left: " + left);
    Check.that(read("kept/k.6.hsr").equals("from an earlier run"), "an earlier run's file was replaced");

    // Several periods in one second, and an end by itself.
    Files.createDirectory(Paths.get("timed"));
    Jcmd.agentLoad(child, "start,loop=100ms,timeout=450ms,quiet,file=timed/%t.hsr,xlog=sampler:stderr");
    child.await("the timeout", () -> child.err().contains("] stopped after"));
    Check.that(new File("timed").list().length == child.errLines("recording to").size(), child.err());
  }

  private static void badDisk(Child child) throws Exception {
    Files.createDirectory(Paths.get("disk"));
    Jcmd.agentLoad(child, "start,loop=200ms,quiet,file=disk/d.hsr");
    // A limit on the size of files fails a write as a full disk does, and needs no privilege.
    Launch.tool("prlimit", "--pid", child.pid(), "--fsize=10:");
    child.await("the report", () -> child.err().contains("File too large. Samples are lost"));
    Launch.tool("prlimit", "--pid", child.pid(), "--fsize=unlimited:");
    child.await("the recovery", () -> find(child.err(), "being written again, to '(.*)'") != null);
    Jcmd.agentLoad(child, "stop");
    String first = find(child.err(), "being written again, to '(.*)'");
    Check.contains(Launch.tool(Launch.CLI, "convert", first, "--summary", "-f", "-").out(), "period is missing");
    Check.that(child.errLines("Samples are lost").size() == 1, child.err());
  }

  private static void crash(Child child) throws Exception {
    Files.createDirectory(Paths.get("crash"));
    Jcmd.agentLoad(child, "start,loop=300ms,quiet,file=crash/c.txt");
    child.await("a second file", () -> new File("crash/c.1.hsr").exists());
    child.type("crash\n");
    child.awaitExit(Crash.ABORTED);
    Check.contains(read("hs_err_pid" + child.pid() + ".hotseam.log"), "faults::poke", "Doomed.die", "END.");
    Check.contains(read("crash/c." + numbers("crash").last() + ".txt"), "with a crash");
  }

  private static TreeSet<Integer> numbers(String folder) {
    TreeSet<Integer> numbers = new TreeSet<>();
    for (String name : new File(folder).list()) {
      if (name.endsWith(".hsr")) numbers.add(Integer.valueOf(name.split("\\.")[1]));
    }
    return numbers;
  }

  private static double millis(String time) {
    double number = Double.parseDouble(time.split(" ")[0]);
    return time.endsWith(" s") ? number * 1000 : time.endsWith(" ms") ? number : 0;
  }

  private static String find(String text, String pattern) {
    Matcher match = Pattern.compile(pattern).matcher(text);
    return match.find() ? match.group(1) : null;
  }

  private static String read(String file) throws IOException {
    return new String(Files.readAllBytes(Paths.get(file)));
  }

  public static class Idle {
    public static void main(String[] args) throws Exception {
      System.out.println("ready");
      if (new Scanner(System.in).hasNextLine()) Doomed.main(new String[] {"store"});
    }
  }

  public static class Link implements Runnable {
    private final Runnable next;

    public Link(Runnable next) {
      this.next = next;
    }

    @Override
    public void run() {
      second();
    }

    private void second() {
      third();
    }

    private void third() {
      fourth();
    }

    private void fourth() {
      if (next != null) next.run();
      if (next == null) Churn.compute();
    }
  }

  /** Computes under a chain of classes that are loaded anew each time. */
  public static class Churn {
    private static long used;

    public static void main(String[] args) throws Exception {
      byte[] code = Files.readAllBytes(Paths.get(Link.class.getResource("LoopTest$Link.class").toURI()));
      Work.running = true;
      Thread thread = new Thread(() -> churn(code), "churn");
      thread.start();
      while (System.in.read() >= 0) continue;
      Work.running = false;
      thread.join();
      System.out.println("cpu=" + used);
    }

    public static void compute() {
      long end = cpuNanos() + 15_000_000;
      while (cpuNanos() < end) Work.compute();
    }

    private static long cpuNanos() {
      return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    private static void churn(byte[] code) {
      try {
        while (Work.running) {
          Runnable chain = null;
          for (int i = 0; i < 100; i++) {
            chain = (Runnable) new Loader().define(code).getConstructor(Runnable.class).newInstance(chain);
          }
          chain.run();
          Thread.sleep(50);
        }
      } catch (ReflectiveOperationException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
      used = cpuNanos();
    }
  }

  private static class Loader extends ClassLoader {
    Class<?> define(byte[] code) {
      return defineClass(null, code, 0, code.length);
    }
  }
}
