import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Work;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Runs a scenario's subject with every event on, and checks what must hold of all scenarios.
 *
 * <pre>
 * try (Stress stress = new Stress(SomeTest.class)) {
 *   Stress.Run run = stress.run("name", new Launch(Subject.class), answer, "SomeTest$Subject.work");
 *   stress.check.share("what", run.profile, ...);
 * }
 * </pre>
 *
 * A subject takes its amount of work from {@link #scaled} and ends with {@link #report}. A scenario that acts on a
 * running subject, or whose subject ends otherwise, calls the steps of {@link #run} itself.
 */
public final class Stress implements AutoCloseable {
  /** 1 in the short form, 5 in the full one. Subjects inherit it. */
  public static final int SCALE = Integer.parseInt(System.getenv().getOrDefault("HOTSEAM_STRESS_SCALE", "1"));
  /** 8, 11, 17 and so on. */
  public static final int JDK = Jdk.VERSION;
  /** Deoptimizations and GC pauses are on by default. Older JDKs cannot sample allocations. */
  public static final String EVENTS = "event=safepoint,event=cpu,wall=20ms,lock,nativemem=64k,nativelock,"
      + "trace=java.lang.Thread.run,trace=*Test$*.*" + (Jdk.SAMPLES_ALLOCATIONS ? ",alloc=64k" : "");
  public static final long INTERVAL_NANOS = 200_000;

  /** Only there to end a hang. */
  private static final long PATIENCE_SECONDS = 180L * SCALE;
  /** The subject's account has the JVM's first moments and lacks its last, and comes in steps of 10 ms. */
  private static final long UNMATCHED_NANOS = 100_000_000;

  public final Check check;
  private boolean onTimers;

  public Stress(Class<?> test) {
    check = new Check(test);
  }

  /** A subject that has ended, and its CPU profile. */
  public static final class Run {
    public final Child child;
    public final Profile profile;

    Run(Child child, Profile profile) {
      this.child = child;
      this.profile = profile;
    }
  }

  public static int scaled(int amount) {
    return amount * SCALE;
  }

  /** For subjects: prints the answer, and the CPU time that the process has used. */
  public static void report(long answer) throws IOException {
    // The first + of strings takes a newer JVM tens of milliseconds, which would be missing from the account.
    System.out.println(
        new StringBuilder("answer=").append(answer).append("\ncpu=").append(Work.processCpuNanos()).toString());
  }

  /** The agent's options for NAME.collapsed and NAME.hsr. More may be appended after a comma. */
  public static String options(String name) {
    return options(name, INTERVAL_NANOS);
  }

  public static String options(String name, long intervalNanos) {
    return EVENTS + ",interval=" + intervalNanos + ",threads,file=" + name + ".collapsed";
  }

  /** Runs the subject to its end and checks everything. Each of the frames must be in some stack. */
  public Run run(String name, Launch launch, long answer, String... frames) throws Exception {
    return verify(name, launch.options(options(name)).start(), INTERVAL_NANOS, answer, frames);
  }

  /** The same for a subject that was started with {@link #options}. It ends the subject's standard input. */
  public Run verify(String name, Child child, long intervalNanos, long answer, String... frames) throws Exception {
    awaitEnd(child, 0);
    checkAnswer(child, answer);
    Profile profile = Profile.read(name + ".collapsed");
    checkFrames(profile, frames);
    checkCpuTime(name, profile.count() * intervalNanos, child.value("cpu"), intervalNanos);
    onTimers = checkReported(name + ".hsr", child, profile).matches("(?s).*Clock +CPU timers.*");
    return new Run(child, profile);
  }

  /** No hang and no crash. */
  public static void awaitEnd(Child child, int status) throws Exception {
    if (!child.endsWithin(PATIENCE_SECONDS)) {
      try (Child hanging = child) {
        throw new AssertionError("the subject hangs" + stacksOf(hanging));
      }
    }
    File[] logs = new File(".").listFiles((folder, name) -> name.startsWith("hs_err"));
    if (logs.length > 0) throw new AssertionError("the subject crashed:\n" + firstLines(logs[0], 35));
    child.awaitExit(status);
  }

  public static void checkAnswer(Child child, long answer) {
    Check.that(Arrays.asList(child.out().split("\n")).contains("answer=" + answer),
        "the answer should be " + answer + ": " + child.out());
  }

  public static void checkFrames(Profile profile, String... frames) {
    for (String frame : frames) {
      if (profile.where(stack -> stack.has(frame)).count() == 0) {
        throw new AssertionError("no stack has " + frame + profile.heaviest());
      }
    }
  }

  public void checkCpuTime(String name, long nanos, long trueNanos) {
    checkCpuTime(name, nanos, trueNanos, INTERVAL_NANOS);
  }

  /** For a run that ended some time between two accounts. `most` is Long.MAX_VALUE if there is no second one. */
  public void checkCpuTimeBetween(String name, long nanos, long least, long most) {
    check.figure(nanos >= least - Math.max(least / 20, UNMATCHED_NANOS) && nanos - UNMATCHED_NANOS <= most, "",
        "%s, CPU time: %d ms for %d ms %s", name, nanos / 1_000_000, least / 1_000_000,
        most == Long.MAX_VALUE ? "or more" : "to " + most / 1_000_000 + " ms");
  }

  // Each thread's time is rounded up or down to whole intervals.
  private void checkCpuTime(String name, long nanos, long trueNanos, long intervalNanos) {
    long allowed = Math.max(trueNanos / 20, UNMATCHED_NANOS) + 10 * intervalNanos;
    check.figure(Math.abs(nanos - trueNanos) <= allowed, "",
        "%s, CPU time: %d ms for %d ms, %+.1f%% (target %d ms off)",
        name, nanos / 1_000_000, trueNanos / 1_000_000, 100.0 * (nanos - trueNanos) / trueNanos, allowed / 1_000_000);
  }

  /** Whether the kernel refused the last run perf_event, so that it had one sample a tick at most. */
  public boolean wasOnTimers() {
    return onTimers;
  }

  /** Nearly all of many short pieces of work are seen. Each takes half a millisecond or more, so few meet a tick. */
  public void checkMostSeen(String what, long seen, long all) {
    int percent = onTimers ? 4 : 90;
    check.figure(seen * 100 >= all * percent, "", "%s: %d of %d (target %d%%)", what, seen, all, percent);
  }

  /** As {@link Check#share}. Ticks miss some short bursts, so with them up to 5% may have no stack to judge. */
  public void fineShare(String what, Profile profile, long enough, double percent, Predicate<Stack> passes) {
    if (onTimers) check.share(what + ", with a stack", profile, enough, Math.min(percent, 95), Stack::isSampled);
    check.share(what, onTimers ? profile.where(Stack::isSampled) : profile, enough, percent, passes);
  }

  /** Standard error told of each degradation that the recording holds or the profile shows. Gives the summary. */
  public static String checkReported(String recording, Child child, Profile profile) throws Exception {
    String summary = Launch.cli("convert", recording, "--summary", "-f", "-").finish(0).out();
    for (String line : summary.split("\n")) {
      if (line.startsWith("  - ")) Check.contains(child.err(), line.substring(4));
    }
    Map<String, Long> marked = profile.where(stack -> stack.root().name.matches("\\[(broken: .*|truncated)\\]")).stacks
        .stream().collect(Collectors.toMap(stack -> stack.root().name, stack -> stack.count, Long::sum));
    // Up to a thousandth of the samples, and the last few intervals of a short run, are not worth a warning.
    marked.forEach((marker, count) -> {
      if (count > Math.max(profile.count() / 1000, 5)) Check.contains(child.err(), marker);
    });
    return summary;
  }

  // A JVM that cannot reach a safepoint prints no stacks, so the kernel's view of each thread comes last.
  private static String stacksOf(Child child) throws Exception {
    String threads = Launch.tool("sh", "-c", "cd /proc/$0/task && for t in *; do echo $(cat $t/comm) "
        + "$(cut -d')' -f2- $t/stat | cut -d' ' -f2) $(cat $t/wchan); done | sort | uniq -c", child.pid()).out();
    child.signal("QUIT");
    child.endsWithin(5);
    return ":\n" + child.out() + child.err() + threads;
  }

  private static String firstLines(File file, int count) throws IOException {
    return Files.readAllLines(file.toPath(), StandardCharsets.ISO_8859_1).stream().limit(count)
        .collect(Collectors.joining("\n"));
  }

  @Override
  public void close() {
    check.close();
  }
}
