package hotseam;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/**
 * Assertions, and figures with their targets. A figure that misses its target fails the test when the check is closed,
 * so that one run reports them all.
 */
public final class Check implements AutoCloseable {
  private final String test;
  private final List<String> misses = new ArrayList<>();

  public Check(Class<?> test) {
    this.test = test.getSimpleName();
  }

  public static void that(boolean condition, String otherwise) {
    if (!condition) throw new AssertionError(otherwise);
  }

  public static void contains(String text, String... parts) {
    for (String part : parts) that(text.contains(part), "no \"" + part + "\" in: " + text);
  }

  /** At least so many percent of the samples pass, and there are enough of them for that to mean something. */
  public void share(String what, Profile profile, long enough, double percent, Predicate<Stack> passes) {
    Profile others = profile.where(passes.negate());
    long total = profile.count();
    double measured = total == 0 ? 0 : 100.0 * (total - others.count()) / total;
    figure(total >= enough && measured >= percent, others.heaviest(),
        "%s: %.3f%% of %d samples (target %s%% of at least %d)", what, measured, total, percent, enough);
  }

  /** The profile's nanoseconds are within 5% of the true ones. */
  public void cpuTime(String what, long nanos, long trueNanos) {
    double error = 100.0 * (nanos - trueNanos) / trueNanos;
    figure(Math.abs(error) <= 5, "", "%s: %d ms for %d ms, %+.1f%% (target 5%%)",
        what, nanos / 1_000_000, trueNanos / 1_000_000, error);
  }

  public void figure(boolean met, String detail, String format, Object... values) {
    String line = test + " " + String.format(Locale.ROOT, format, values) + (met ? "" : " MISSED");
    System.out.println(line + (met ? "" : detail));
    if (!met) misses.add(line + detail);
    try {
      Files.write(Paths.get(System.getenv("HOTSEAM_FIGURES")), (line + "\n").getBytes(StandardCharsets.UTF_8),
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    that(misses.isEmpty(), String.join("\n", misses));
  }
}
