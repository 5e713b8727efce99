/*
 * @test
 * @summary Count times interval is within 5% of CPU time, with each clock, in the kernel too
 * @key accuracy
 * @library /lib
 * @build hotseam.*
 * @run main/native CpuTimeTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Natives;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Work;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Paths;

public class CpuTimeTest {
  private static final String PERF = "perf_event";
  private static final String TIMER = "CPU timer";

  public static void main(String[] args) throws Exception {
    try (Check check = new Check(CpuTimeTest.class)) {
      measure(check, "default", new Launch(Subject.class), "", mayUsePerf(false) ? PERF : TIMER);
      measure(check, "ctimer", new Launch(Subject.class), ",event=ctimer", TIMER);
      measureBesideCalls(check);
      if (mayUsePerf(true)) measure(check, "cpu-clock", new Launch(Subject.class), ",event=cpu-clock", PERF);
      if (mayUsePerf(false)) {
        Child child = new Launch(Subject.class, "user").options("interval=1ms,alluser,file=alluser.txt").run();
        checkClock("alluser", PERF);
        check.cpuTime("alluser, computing thread", sampledNanos(Profile.convert("alluser.hsr").thread("computing")),
            child.value("cpu.computing"));
        checkOwnThread();
      } else {
        Check.contains(new Launch("-version").options("alluser,file=alluser.txt").run().err(), "refuses perf events");
      }
    }
  }

  private static void measure(Check check, String name, Launch launch, String options, String clock) throws Exception {
    Child child = launch.options("interval=1ms,file=" + name + ".txt" + options).run();
    checkClock(name, clock);
    Profile profile = Profile.convert(name + ".hsr");
    String what = name + " (" + clock + "), ";
    check.cpuTime(what + "process", profile.count() * 1_000_000, child.value("cpu"));
    // The total alone could be made up of time that was never sampled.
    for (String thread : new String[] {"computing", "short calls", "long calls"}) {
      check.cpuTime(what + thread, sampledNanos(profile.thread(thread)), child.value("cpu." + thread));
    }
  }

  /** A thread's total follows its CPU clock, so time that two clocks both count would be taken from the rest. */
  private static void measureBesideCalls(Check check) throws Exception {
    Child child = new Launch(InTurns.class).options("interval=1ms,file=turns.txt").run();
    Profile computing = Profile.convert("turns.hsr").where(stack -> stack.has("CpuTimeTest$InTurns.compute"));
    check.cpuTime("default, computing between the shortest calls", sampledNanos(computing), child.value("computing"));
  }

  /** This one does most of its work as it starts, before a scan for new threads would find it. */
  private static void checkOwnThread() throws Exception {
    new Launch(Subject.class, "user").options("event=cpu,event=safepoint,interval=100us,file=own.hsr").run();
    Profile own = Profile.convert("own.hsr", "-e", "cpu").thread("hotseam delays");
    Check.that(own.where(stack -> stack.has("hotseam::agent::DelaySampler::Delay::read_names")).count() > 0,
        "the start of the agent's own thread was not sampled" + own.heaviest());
  }

  private static long sampledNanos(Profile profile) {
    return profile.where(Stack::isSampled).count() * 1_000_000;
  }

  private static void checkClock(String name, String clock) throws IOException {
    String summary = new String(Files.readAllBytes(Paths.get(name + ".txt")));
    // The words for timers may go on to say why perf_event was not used, so the first mention counts.
    String named = summary.replaceFirst("(?s).*?(" + PERF + "|" + TIMER + ").*", "$1");
    Check.that(named.equals(clock), "the clock should be " + clock + ": " + summary);
  }

  private static boolean mayUsePerf(boolean kernelTime) throws Exception {
    return new Launch(Probe.class, "" + kernelTime).agent(null).run().out().equals("true\n");
  }

  public static class Probe {
    public static void main(String[] args) {
      System.out.println(Natives.mayOpenPerfEvent(Boolean.parseBoolean(args[0])));
    }
  }

  public static class InTurns {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    public static void main(String[] args) {
      long computing = 0;
      for (int turn = 0; turn < 240; turn++) {
        long start = THREADS.getCurrentThreadCpuTime();
        long end = compute(start + 11_000_000);
        computing += end - start;
        callUntil(end + 18_500_000); // so that a turn is no multiple of the tick
      }
      System.out.println("computing=" + computing);
    }

    /** Reading this clock is a system call that does next to nothing. */
    private static void callUntil(long until) {
      while (THREADS.getCurrentThreadCpuTime() < until) Work.sink++;
    }

    private static long compute(long until) {
      long now;
      while ((now = THREADS.getCurrentThreadCpuTime()) < until) Work.compute();
      return now;
    }
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      Natives.load();
      Work.repeat("computing", 700, Work::compute);
      if (args.length > 0) return;
      Work.repeat("short calls", 700, new File("/proc/self/stat")::exists);
      Work.repeat("long calls", 700, Natives::populateMemory);
      System.out.println("cpu=" + Work.processCpuNanos());
    }
  }
}
