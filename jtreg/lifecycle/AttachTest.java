/*
 * @test
 * @summary start, stop, dump and status in a running JVM, any number of times, with refusals that change nothing
 * @library /lib
 * @build hotseam.*
 * @run main/native AttachTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Crash;
import hotseam.Doomed;
import hotseam.Jcmd;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;
import java.util.zip.CRC32;

public class AttachTest {
  private static final String WORKER = "a worker from before the attach";
  private static final String COARSE = "compiled before the first attach";

  private static int steps;

  public static void main(String[] args) throws Exception {
    try (Check check = new Check(AttachTest.class)) {
      try (Child child = start(new Launch(Subject.class).agent(null))) {
        firstRun(check, child);
        secondRun(child);
        cycles(check, child);
        crash(child);
      }
      launchedThenRestarted();
    }
  }

  private static void firstRun(Check check, Child child) throws Exception {
    step(child, "work");
    refused(child, "stop", "not running");
    refused(child, "start,intreval=1ms", "did you mean 'interval'");
    refused(child, "start,file=missing/x.html,xlog=all:file=refused.log", "does not exist");
    Check.that(!new File("refused.log").exists(), "a refused start opened its log");
    answers(child, "xlog=help", "sampler+thread");
    if (Jcmd.HAS_AGENT_LOAD) {
      Jcmd.run(child, "start,file=first.collapsed");
      child.await("the advice", () -> child.err().contains("jcmd drops all from the first '='"));
    }

    String options = "start,interval=1ms,file=first.collapsed,xlog=sampler:file=first.log";
    if (Jcmd.HAS_AGENT_LOAD) {
      Jcmd.run(child, '"' + options + '"');
    } else {
      Jcmd.agentLoad(child, options);
    }
    long cpu = step(child, "work");
    refused(child, "start,file=other.html", "already running");
    refused(child, "stop,file=missing/x.html", "does not exist");
    refused(child, "dump,interval=5ms", "give it to 'start'");
    refused(child, "stop,dump", "one at a time");
    Path copy = Files.copy(Paths.get(Launch.AGENT), Paths.get("libcopy.so")).toAbsolutePath();
    Check.contains(Jcmd.refusal(child, copy.toString(), "start"), "another copy", Launch.AGENT);
    answers(child, "status", "sampling every 1 ms into");

    Jcmd.agentLoad(child, "dump,threads,file=dump.collapsed");
    check.cpuTime("dump", Profile.read("dump.collapsed").thread(WORKER).count() * 1_000_000, cpu);
    cpu += step(child, "checksum");
    step(child, "collect");
    Jcmd.agentLoad(child, "stop,threads");
    Profile profile = Profile.read("first.collapsed");
    check.cpuTime("stop", profile.thread(WORKER).count() * 1_000_000, cpu);
    check.share("whole after an attach", profile.thread(WORKER), 300, 95, stack -> stack.isWhole());
    Check.that(profile.where(stack -> stack.text.contains("updateBytesCRC32")).count() > 0, "the stub has no name");
    String collector = "GC Thread#0|Gang worker#0 \\(Parallel GC Threads\\)";
    Check.that(profile.where(stack -> stack.thread.matches(collector)).count() > 0, "the collector has no name");
    child.await("the caveat", () -> child.err().contains(COARSE));
    awaitIdle(child);
  }

  /** It has its own options, defines its frames anew, and takes its recording along to the name given at the end. */
  private static void secondRun(Child child) throws Exception {
    String log = read(Paths.get("first.log"));
    Check.contains(log, "sampling every 1 ms", "stopped after");
    Jcmd.agentLoad(child, "interval=2ms,threads");
    long cpu = step(child, "work");
    Jcmd.agentLoad(child, "stop,file=second.collapsed");
    Profile worker = Profile.read("second.collapsed").thread(WORKER);
    long named = worker.where(stack -> stack.has("hotseam/Work.compute")).count() * 2_000_000;
    Check.that(named > cpu * 0.8 && named < cpu * 1.2, named + " ns for " + cpu + worker.heaviest());
    Check.that(Profile.convert("second.hsr").thread(WORKER).count() == worker.count(), "second.hsr differs");
    Check.that(read(Paths.get("first.log")).equals(log), "the second run wrote to the first one's log");
    answers(child, "status", "hotseam: not running");
  }

  private static void cycles(Check check, Child child) throws Exception {
    final int count = 24;
    long[] sizes = new long[count + 1];
    // The first cycles touch pages that later ones use again.
    for (int i = -count; i <= count; i++) {
      Jcmd.agentLoad(child, "start,quiet,interval=100us,file=cycle.hsr,xlog=sampler*=debug:file=cycle.log"
          + "::filecount=0");
      Jcmd.agentLoad(child, "stop,quiet");
      awaitIdle(child);
      if (i < 0) continue;
      sizes[i] = Long.parseLong(read(proc(child, "status")).replaceFirst("(?s).*RssAnon:\\s*(\\d+).*", "$1"));
    }
    // The JVM grows by itself, in a few steps. A leak shows in most cycles.
    long[] growth = new long[count];
    Arrays.setAll(growth, i -> sizes[i + 1] - sizes[i]);
    Arrays.sort(growth);
    check.figure(growth[count / 2] <= 0, Arrays.toString(sizes), "median growth in %d cycles: %d KB (target 0)", count,
        growth[count / 2]);
  }

  private static void crash(Child child) throws Exception {
    Jcmd.agentLoad(child, "start,interval=1ms,threads,file=crash.collapsed");
    child.type("crash\n");
    child.awaitExit(Crash.ABORTED);
    Check.contains(read(Paths.get("hs_err_pid" + child.pid() + ".hotseam.log")), "faults::poke", "Doomed.die", "END.");
    Check.that(Profile.read("crash.collapsed").thread("doomed").count() >= 90, "the crash lost the profile");
  }

  private static void launchedThenRestarted() throws Exception {
    try (Child child = start(new Launch(Subject.class).options("timeout=1ms,file=launch.hsr"))) {
      awaitIdle(child);
      refused(child, "dump", "not running");
      Jcmd.agentLoad(child, "start,interval=1ms,threads,file=exit.collapsed");
      step(child, "work");
      child.finish(0);
      Check.that(Profile.read("exit.collapsed").thread(WORKER).count() >= 190, "the exit lost the profile");
      Check.that(!child.err().contains(COARSE), "the flag was on from the launch: " + child.err());
    }
  }

  private static Child start(Launch launch) throws Exception {
    Child child = launch.under("prlimit", "--core=0").flags("-XX:+UseG1GC", "-XX:ParallelGCThreads=1", "-Xmx64m")
        .start();
    child.await("the subject", () -> child.out().contains("ready"));
    return child;
  }

  /** Gives the worker's CPU time for it. */
  private static long step(Child child, String what) throws Exception {
    String name = "step" + ++steps;
    child.type(what + " " + name + "\n");
    child.await(what, () -> child.out().contains(name + " done"));
    return child.value(name);
  }

  private static void refused(Child child, String options, String reason) throws Exception {
    Check.contains(Jcmd.refusal(child, Launch.AGENT, options), reason);
  }

  private static void answers(Child child, String options, String answer) throws Exception {
    int before = child.err().length();
    Jcmd.agentLoad(child, options);
    child.await(answer, () -> child.err().indexOf(answer, before) >= 0);
  }

  private static void awaitIdle(Child child) throws Exception {
    Path process = proc(child, "");
    child.await("the agent to let go of its threads, timers and descriptors", () -> belongings(process).isEmpty());
  }

  private static List<String> belongings(Path process) {
    List<String> all = new ArrayList<>();
    try {
      for (File task : process.resolve("task").toFile().listFiles()) all.add(read(task.toPath().resolve("comm")));
      for (File fd : process.resolve("fd").toFile().listFiles()) all.add("" + Files.readSymbolicLink(fd.toPath()));
      if (Files.exists(process.resolve("timers"))) all.addAll(Files.readAllLines(process.resolve("timers")));
    } catch (IOException e) {
      // A thread or a descriptor went while it was listed.
      return belongings(process);
    }
    all.removeIf(name -> !name.trim().matches("hotseam .*|.*perf_event.*|.*\\.(hsr|log)|ID: .*"));
    return all;
  }

  private static Path proc(Child child, String name) throws IOException {
    return Paths.get("/proc", child.pid(), name);
  }

  private static String read(Path path) throws IOException {
    return new String(Files.readAllBytes(path));
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      Thread.currentThread().setName(WORKER);
      System.out.println("ready");
      for (Scanner in = new Scanner(System.in); in.hasNext();) {
        String what = in.next();
        if (what.equals("crash")) Doomed.main(new String[] {"store"});
        String name = in.next();
        long start = cpuNanos();
        byte[] bytes = new byte[1 << 16];
        for (int i = 0; what.equals("collect") && i < 10; i++) System.gc();
        while (what.equals("checksum") && cpuNanos() < start + 200_000_000) {
          // Reading the clock is a system call, and the few ticks that would sample those miss much by chance.
          for (int i = 0; i < 200; i++) new CRC32().update(bytes);
        }
        while (what.equals("work") && cpuNanos() < start + 200_000_000) Work.compute();
        System.out.println(name + "=" + (cpuNanos() - start) + "\n" + name + " done");
      }
    }

    private static long cpuNanos() {
      return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
  }
}
