/*
 * @test
 * @summary Each collector's samples fall in the phases that the workload calls for, and its pauses are the JVM's own
 * @library /lib
 * @build hotseam.* Mutator PauseLog Report
 * @run main/native PhasesTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Jdk;
import hotseam.Launch;
import java.io.File;
import java.util.List;

public class PhasesTest {
  private static final int JDK = Jdk.VERSION;
  private static final long LOGGING_NANOS = JDK >= 17 ? 0 : 5000;
  private static final long INTERVAL_NANOS = 500_000;
  /** Room to copy much in one cycle, without that lack of free space setting off cycle after cycle. */
  private static final String RESERVE = "-XX:ShenandoahEvacReserve=35";
  private static final String CALM = "-XX:ShenandoahInitFreeThreshold=10";
  private static final String[] COPYING = {"evacuation"};
  private static final String[] CARDS = {"remembered-set-scan", "card-update"};
  private static final String[] TRACING = {"marking", "reference-update"};
  private static final String[] MARK_COMPACT = {"marking", "reference-update", "compaction"};

  private static long stageNanos;

  private final Check check;
  private final String collector;
  private final boolean isConcurrent;
  private final Child child;
  private long gcSamples;
  private long unnamedSamples;
  private long pausedNanos;
  private String reports = "";

  private PhasesTest(Check check, String collector, boolean isConcurrent, Child child) {
    this.check = check;
    this.collector = collector;
    this.isConcurrent = isConcurrent;
    this.child = child;
  }

  public static void main(String[] args) throws Exception {
    // Timers take a sample only once in several intervals.
    stageNanos = Launch.usesTimers() ? 800_000_000 : 450_000_000;
    try (Check check = new Check(PhasesTest.class)) {
      loop(check);
      for (String collector : new String[] {"Serial", "Parallel", "G1"}) {
        play(check, collector, false, "-XX:+Use" + collector + "GC", "-Xmn16m", "-XX:SurvivorRatio=1",
            "-XX:-UseAdaptiveSizePolicy");
      }
      if (JDK >= 11) play(check, JDK >= 24 ? "generational ZGC" : "ZGC", true, "-XX:+UseZGC", PauseLog.flagForZ());
      if (JDK == 21) play(check, "generational ZGC", true, "-XX:+UseZGC", "-XX:+ZGenerational", PauseLog.flagForZ());
      if (JDK >= 17) play(check, "Shenandoah", true, "-XX:+UseShenandoahGC", RESERVE, CALM);
      if (JDK >= 25) {
        play(check, "generational Shenandoah", true, "-XX:+UseShenandoahGC", RESERVE, CALM,
            "-XX:ShenandoahGCMode=generational");
      }
    }
  }

  /** From the launch on, each pause is in one of a loop's files, or in two if it lasts across a seam. */
  private static void loop(Check check) throws Exception {
    File folder = new File("loop");
    Check.that(folder.mkdir(), "cannot make " + folder);
    Launch launch = new Launch(Mutator.class).options("quiet,nodeopt,interval=1s,loop=200ms,file=loop/%n.hsr");
    try (Child child = launch.flags(PauseLog.flags()).flags("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1").start()) {
      for (int i = 0; i < 2; i++) {
        int files = i + 1;
        child.await("file " + files, () -> folder.list((parent, name) -> name.endsWith(".hsr")).length >= files);
        tell(child, "prepare survive " + i);
      }
      child.finish(0);
    }
    long count = 0;
    for (File file : folder.listFiles()) count += new Report(file.getPath()).sum("pauses", "gc_count");
    int logged = PauseLog.pauses().size();
    int seams = folder.list().length - 1;
    check.figure(count >= logged && count <= logged + seams && logged >= 2, "",
        "loop: %d pauses (logged: %d, with %d seams)", count, logged, seams);
  }

  private static void play(Check check, String collector, boolean isConcurrent, String... flags) throws Exception {
    // One worker, or on a busy machine the others would spin for most of the time.
    Launch launch = new Launch(Mutator.class).agent(null).flags(PauseLog.flags())
        .flags("-XX:+UnlockExperimentalVMOptions", "-Xms256m", "-Xmx256m", "-XX:ParallelGCThreads=1",
            "-XX:ConcGCThreads=1", "-XX:TieredStopAtLevel=1").flags(flags);
    try (Child child = launch.start()) {
      PhasesTest test = new PhasesTest(check, collector, isConcurrent, child);
      Report trace = test.stage("trace", 50, isConcurrent ? TRACING : MARK_COMPACT);
      test.checkPhases(trace, "trace", 15, "marking");
      test.checkShare(trace);
      if (isConcurrent) {
        // Each cycle must also mark the JDK's own objects and choose its regions, which can outweigh the copying.
        test.stage("fragment", 10, COPYING);
      } else {
        test.stage("survive", 50, COPYING);
        test.stage("dirty", 50, CARDS);
      }
      child.finish(0);
      test.checkTotals();
    }
  }

  private Report stage(String name, int percent, String[] phases) throws Exception {
    tell(child, "prepare " + name);
    tell(child, "clock before-" + name);
    int beforeStart = PauseLog.pauses().size();
    Jcmd.agentLoad(child, "start,quiet,nodeopt,interval=" + INTERVAL_NANOS + ",file=" + name + ".hsr");
    int afterStart = PauseLog.pauses().size();
    tell(child, "run " + name + " " + stageNanos);
    List<Long> beforeStop = PauseLog.pauses();
    Jcmd.agentLoad(child, "stop");
    int afterStop = PauseLog.pauses().size();
    tell(child, "clock after-" + name);

    Report report = new Report(name + ".hsr");
    Check.contains(report.json, "\"collector\": \"" + collector + "\"");
    checkPhases(report, name, percent, phases);
    checkPauses(report, name, beforeStop.subList(afterStart, beforeStop.size()), afterStop - beforeStart);
    gcSamples += report.sum("gc", "samples");
    unnamedSamples += report.sum("phases", "other");
    reports += "\n" + report.json;
    return report;
  }

  private static void tell(Child child, String line) throws Exception {
    child.type(line + "\n");
    child.await(line, () -> child.out().contains("did " + line));
  }

  private void checkPhases(Report report, String stage, int percent, String... phases) {
    double share = 100.0 * report.sum("phases", phases) / report.sum("gc", "samples");
    check.figure(share >= percent, report.json, "%s, %s: %.1f%% of GC in %s (target %d%%)", collector, stage, share,
        String.join(", ", phases), percent);
  }

  /** A concurrent cycle may run while the profiler starts or stops, so this check and the next have two bounds. */
  private void checkPauses(Report report, String stage, List<Long> certain, int most) {
    long count = report.sum("pauses", "gc_count");
    long nanos = report.sum("pauses", "total_ns");
    // The log's clock may start a little sooner and stop a little later, which is much of a pause of microseconds.
    long logged = certain.stream().mapToLong(pause -> pause).sum();
    boolean isLongEnough = nanos >= (isConcurrent ? count : logged / 2);
    check.figure(count > 0 && count >= certain.size() && count <= most && isLongEnough, report.json,
        "%s, %s: %d pauses of %d us (logged: %d to %d, of %d us)", collector, stage, count, nanos / 1000,
        certain.size(), most, logged / 1000);
    // Older JVMs read the clock apart for their log, so their pauses may differ by the time between two readings.
    pausedNanos += nanos - count * LOGGING_NANOS;
  }

  /** In this stage the application does none of the collector's work, and all other threads but GC's are idle. */
  private void checkShare(Report report) {
    long nanos = report.sum("activities", "gc") * INTERVAL_NANOS;
    long least = child.value("trace");
    long most = child.value("after-trace") - child.value("before-trace");
    check.figure(nanos >= 0.75 * least && nanos <= 1.25 * most && report.sum("activities", "application") > 0,
        report.json, "%s: GC is %d ms (the other threads used %d to %d ms; target 25%%)", collector,
        nanos / 1_000_000, least / 1_000_000, most / 1_000_000);
  }

  private void checkTotals() throws Exception {
    double named = 100.0 * (gcSamples - unnamedSamples) / gcSamples;
    check.figure(named >= 90 && gcSamples >= 500, reports,
        "%s: %.1f%% of %d GC samples in a named phase (target 90%% of at least 500)", collector, named, gcSamples);
    long stopped = PauseLog.stoppedNanos();
    Check.that(pausedNanos <= stopped, "pauses of " + pausedNanos + " ns, but safepoints of " + stopped + " ns");
  }
}
