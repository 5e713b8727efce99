/*
 * @test
 * @summary Pauses are the whole time for which the JVM's log says that threads were stopped, whatever the operation
 * @key short
 * @library /lib
 * @build hotseam.* Stopper PauseLog Report
 * @run main/native SafepointTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Launch;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

public class SafepointTest {
  private static final String OPTIONS = "quiet,nodeopt,interval=1s,file=";
  private static final double VERSION = Double.parseDouble(System.getProperty("java.specification.version"));

  public static void main(String[] args) throws Exception {
    try (Check check = new Check(SafepointTest.class)) {
      atLaunchInALoop(check);
      byAttachWithoutPerfData(check);
    }
  }

  private static Child start(Launch launch) throws Exception {
    Child child = launch.flags(PauseLog.flags())
        .flags("-XX:+UseSerialGC", "-XX:-TieredCompilation", "-Xbatch", "-XX:-UseCountedLoopSafepoints").start();
    child.await("the start", () -> child.out().contains("started"));
    return child;
  }

  private static void play(Child child) throws Exception {
    child.type("\n");
    child.await("the end", () -> child.out().contains("finished"));
  }

  private static void atLaunchInALoop(Check check) throws Exception {
    File folder = new File("loop");
    Check.that(folder.mkdir(), "cannot make " + folder);
    try (Child child = start(new Launch(Stopper.class).options(OPTIONS + "loop/%n.hsr,loop=200ms"))) {
      play(child);
      child.type("\n");
      child.finish(0);
    }
    List<Report> reports = new ArrayList<>();
    for (File file : folder.listFiles()) reports.add(new Report(file.getPath()));
    long stopped = PauseLog.stoppedNanos();
    compare(check, "at launch, stopped", sum(reports, "total_ns"), stopped);
    compare(check, "at launch, reaching safepoints", sum(reports, "reaching_ns"), PauseLog.reachingNanos());
    for (Report report : reports) {
      long excess = report.sum("pauses", "total_ns") - report.durationNanos();
      Check.that(excess < stopped / 10, "a period has another's part of a pause: " + report.json);
    }
  }

  private static void byAttachWithoutPerfData(Check check) throws Exception {
    try (Child child = start(new Launch(Stopper.class).agent(null).flags("-XX:-UsePerfData"))) {
      Jcmd.agentLoad(child, "start," + OPTIONS + "attach.hsr");
      long stoppedBefore = PauseLog.stoppedNanos();
      long reachingBefore = PauseLog.reachingNanos();
      play(child);
      Jcmd.agentLoad(child, "stop");
      // JDK 8 completes its log as it exits.
      child.type("\n");
      child.finish(0);
      Report report = new Report("attach.hsr");
      String how = "by attach without performance data, ";
      compare(check, how + "stopped", report.sum("pauses", "total_ns"), PauseLog.stoppedNanos() - stoppedBefore);
      compare(check, how + "the longest", report.sum("pauses", "longest_ns"), PauseLog.longestNanos());
      long collections = report.sum("pauses", "gc_count");
      Check.that(collections == 1 && report.sum("pauses", "count") > 1, "not one GC and a dump: " + report.json);
      if (VERSION >= 17) {
        long reaching = PauseLog.reachingNanos() - reachingBefore;
        compare(check, how + "reaching safepoints", report.sum("pauses", "reaching_ns"), reaching);
      } else {
        Check.contains(report.json, "the part spent on stopping threads is known only for those of GC");
      }
    }
  }

  private static long sum(List<Report> reports, String key) {
    return reports.stream().mapToLong(report -> report.sum("pauses", key)).sum();
  }

  private static void compare(Check check, String what, long nanos, long logged) {
    double error = 100.0 * (nanos - logged) / logged;
    check.figure(Math.abs(error) <= 5 && logged > 100_000_000, "", "%s: %.1f ms for %.1f ms, %+.1f%% (target 5%%)",
        what, nanos / 1e6, logged / 1e6, error);
  }
}
