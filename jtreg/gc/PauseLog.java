import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** The JVM's own log of its pauses. */
final class PauseLog {
  private static final String FILE = "gc.log";
  private static final boolean IS_JDK_8 = System.getProperty("java.version").startsWith("1.8");
  private static final Pattern PAUSE = Pattern.compile(IS_JDK_8
      ? "\\[(?:Full )?GC .*, ([0-9.]+) secs"
      : "GC\\(\\d+\\) (?:[yYO]: )?Pause .* ([0-9.]+)ms$");
  private static final Pattern SAFEPOINT = Pattern.compile("were stopped: ([0-9.]+) seconds|Total: (\\d+) ns");
  private static final Pattern REACHING =
      Pattern.compile("Stopping threads took: ([0-9.]+) seconds|Reaching safepoint: (\\d+) ns");

  private PauseLog() {}

  static String[] flags() {
    if (!IS_JDK_8) return new String[] {"-Xlog:gc,safepoint:file=" + FILE + "::filecount=0"};
    // No concurrent cycle for G1: its lines would cut into those of pauses, and JVMTI does not hear of its cleanup.
    return new String[] {"-Xloggc:" + FILE, "-XX:+PrintGCApplicationStoppedTime",
        "-XX:InitiatingHeapOccupancyPercent=100"};
  }

  /** ZGC logs its pauses under another tag. */
  static String flagForZ() {
    return "-Xlog:gc+phases,safepoint:file=" + FILE + "::filecount=0";
  }

  /** The nanoseconds of each pause so far. */
  static List<Long> pauses() throws IOException {
    List<Long> pauses = new ArrayList<>();
    boolean isStopped = false;
    for (String line : text().split("\n")) {
      if (SAFEPOINT.matcher(line).find()) isStopped = false;
      Matcher pause = PAUSE.matcher(line);
      if (!pause.find()) continue;
      long nanos = Math.round(Double.parseDouble(pause.group(1)) * (IS_JDK_8 ? 1e9 : 1e6));
      // A young and a full collection at one safepoint are one pause.
      if (isStopped) nanos += pauses.remove(pauses.size() - 1);
      pauses.add(nanos);
      isStopped = true;
    }
    return pauses;
  }

  /** How long the application has been stopped, for whatever reason. */
  static long stoppedNanos() throws IOException {
    return times(SAFEPOINT).sum();
  }

  static long longestNanos() throws IOException {
    return times(SAFEPOINT).max().orElse(0);
  }

  static long reachingNanos() throws IOException {
    return times(REACHING).sum();
  }

  private static LongStream times(Pattern secondsOrNanos) throws IOException {
    LongStream.Builder nanos = LongStream.builder();
    for (Matcher line = secondsOrNanos.matcher(text()); line.find(); ) {
      String seconds = line.group(1);
      nanos.add(seconds != null ? Math.round(Double.parseDouble(seconds) * 1e9) : Long.parseLong(line.group(2)));
    }
    return nanos.build();
  }

  private static String text() throws IOException {
    return new String(Files.readAllBytes(Paths.get(FILE)));
  }
}
