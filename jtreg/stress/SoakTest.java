/*
 * @test
 * @summary A mixed load runs for HOTSEAM_SOAK_MINUTES in one recording, and the agent's footprint stays flat
 * @key stress soak
 * @library /lib
 * @build hotseam.* Stress Copies PluginTest SoakLoad
 * @run main/native SoakTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** HOTSEAM_SOAK_DUTY holds the load to that percentage of one processor. */
public class SoakTest {
  /** Collapsed stacks of the whole run would take gigabytes, so only these rounds are looked at frame by frame. */
  static final int LAST_ROUNDS = 5;

  private static final int MINUTES = Integer.parseInt(System.getenv().getOrDefault("HOTSEAM_SOAK_MINUTES", "1"));
  private static final int DUTY = Integer.parseInt(System.getenv().getOrDefault("HOTSEAM_SOAK_DUTY", "0"));
  private static final String RECORDING = "soak.hsr";
  private static final long MOST_CONVERTER_KB = 2 << 20;
  /** The agent's tables have fixed sizes, and cost memory only as their pages come into use. */
  private static final long MOST_AGENT_GROWTH_KB = 1024;
  /** The JVM's own memory comes and goes in steps of about this size, with its compilers' work. */
  private static final long MOST_PROCESS_GROWTH_KB = 32 * 1024;

  public static void main(String[] args) throws Exception {
    // The JVM's heap and threads stand still, and it never gives up on a method that is deoptimized again and again.
    Launch launch = new Launch(SoakLoad.class, "" + DUTY)
        .options(Stress.EVENTS + ",live,interval=" + Stress.INTERVAL_NANOS + ",file=" + RECORDING)
        .flags("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:-UseDynamicNumberOfCompilerThreads", "-XX:-UseDynamicNumberOfGCThreads",
            "-XX:PerMethodRecompilationCutoff=-1", "-XX:PerBytecodeRecompilationCutoff=-1");
    try (Stress stress = new Stress(SoakTest.class); Child child = launch.start()) {
      Footprint footprint = watch(child);
      Stress.awaitEnd(child, 0);
      Stress.checkAnswer(child, SoakLoad.ANSWER_OF_ROUND);
      Check.that(child.errLines("hotseam: error").isEmpty() && !child.err().contains("convert it with"), child.err());
      long rounds = child.value("rounds");
      stress.check.figure(rounds > LAST_ROUNDS && child.value("unloaded") > rounds, "",
          "JDK %d, %d minutes: %d rounds, all right; %d classes unloaded", Stress.JDK, MINUTES, rounds,
          child.value("unloaded"));
      footprint.check(stress.check);
      checkWholeRun(stress, child);
      Stress.checkFrames(Profile.convert(RECORDING, "--from", child.value("last") + "ms"), SoakLoad.FRAMES);
    }
  }

  private static Footprint watch(Child child) throws Exception {
    Footprint footprint = new Footprint();
    child.await("the JVM", () -> new File(RECORDING).exists());
    long end = System.nanoTime() + MINUTES * 60_000_000_000L;
    while (System.nanoTime() < end && footprint.measure("/proc/" + child.pid())) Thread.sleep(500);
    return footprint;
  }

  private static void checkWholeRun(Stress stress, Child child) throws Exception {
    Child converter = Launch.cli("convert", RECORDING, "--summary", "-f", "-");
    long peak = 0;
    while (!converter.endsWithin(0)) {
      peak = Math.max(peak, kilobytes(read("/proc/" + converter.pid() + "/status"), "VmHWM"));
      Thread.sleep(20);
    }
    String summary = converter.finish(0).out();
    System.out.println(summary);
    for (String line : summary.split("\n")) {
      if (line.startsWith("  - ")) Check.contains(child.err(), line.substring(4));
    }
    Matcher count = Pattern.compile("(?m)^  Samples +([\\d,]+)").matcher(summary);
    Check.that(count.find(), summary);
    long samples = Long.parseLong(count.group(1).replace(",", ""));
    stress.checkCpuTime("soak", samples * Stress.INTERVAL_NANOS, child.value("cpu"));
    stress.check.figure(peak <= MOST_CONVERTER_KB, "", "recording: %d CPU samples, %.1f MB; converted in %d MB "
        + "(target %d)", samples, new File(RECORDING).length() / 1e6, peak / 1024, MOST_CONVERTER_KB / 1024);

    Profile marked = Profile.convert(RECORDING, "--include", "[broken*", "--include", "[truncated]");
    long broken = marked.where(Stack::isSampled).count();
    stress.check.figure(broken * 200 < samples, marked.heaviest(), "broken: %.3f%% (target under 0.5%%); time that "
        + "has no sample: %.3f%%", 100.0 * broken / samples, 100.0 * (marked.count() - broken) / samples);
    Map<String, Long> byMarker =
        marked.stacks.stream().collect(Collectors.toMap(stack -> stack.root().name, stack -> stack.count, Long::sum));
    System.out.println(byMarker);
    byMarker.forEach((marker, times) -> {
      if (times > samples / 1000) Check.contains(child.err(), marker);
    });
  }

  /** Empty if the process has ended. */
  private static String read(String file) {
    try {
      return new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }

  private static long kilobytes(String text, String name) {
    Matcher line = Pattern.compile("(?m)^" + name + ":\\s*(\\d+) kB").matcher(text);
    return line.find() ? Long.parseLong(line.group(1)) : 0;
  }

  /** What a process holds, over time. */
  private static final class Footprint {
    private final List<Long> agent = new ArrayList<>();
    private final List<Long> process = new ArrayList<>();
    private final List<Long> descriptors = new ArrayList<>();
    private final List<Long> threads = new ArrayList<>();

    /** False if the process has ended. */
    boolean measure(String folder) {
      String[] open = new File(folder, "fd").list();
      String[] tasks = new File(folder, "task").list();
      long anonymous = kilobytes(read(folder + "/status"), "RssAnon");
      if (open == null || tasks == null || anonymous == 0) return false;
      long own = 0;
      long resident = 0;
      for (String line : read(folder + "/smaps").split("\n")) {
        if (line.startsWith("Rss:")) resident = kilobytes(line, "Rss");
        // Only the agent maps its memory with neither a reserve nor huge pages.
        if (line.startsWith("VmFlags:") && line.contains(" nr") && line.contains(" nh")) own += resident;
      }
      agent.add(own);
      process.add(anonymous);
      descriptors.add((long) open.length);
      threads.add((long) tasks.length);
      return true;
    }

    void check(Check check) {
      Check.that(least(agent, 3) > 0, "the agent's memory was not found: " + agent);
      flat(check, "agent's memory in KB", agent, MOST_AGENT_GROWTH_KB);
      flat(check, "process's memory in KB", process, MOST_PROCESS_GROWTH_KB);
      // A job's few threads may have been alive at every look.
      flat(check, "descriptors", descriptors, 8);
      flat(check, "threads", threads, 4);
    }

    /** The first half of the run is for warming up. */
    private static void flat(Check check, String what, List<Long> values, long mostGrowth) {
      check.figure(least(values, 3) - least(values, 2) <= mostGrowth, "",
          "%s, least by quarter: %d, %d, %d, %d (target: the last at most %d higher than the third)", what,
          least(values, 0), least(values, 1), least(values, 2), least(values, 3), mostGrowth);
    }

    private static long least(List<Long> values, int quarter) {
      return values.subList(quarter * values.size() / 4, (quarter + 1) * values.size() / 4).stream()
          .min(Long::compare).orElse(0L);
    }
  }
}
