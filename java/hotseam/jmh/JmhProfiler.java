package hotseam.jmh;

import hotseam.api.Profiler;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.TextResult;
import org.openjdk.jmh.runner.IterationType;

/**
 * JMH makes one of these for each benchmark in its own JVM, and one in each fork. A fork records each measured
 * iteration to a file, and after the last fork the first one merges them all.
 */
public class JmhProfiler implements ExternalProfiler, InternalProfiler {
  /** Where a fork puts its files. A fork that only warms up has none. */
  private static final String PARTS_PROPERTY = "hotseam.jmh.parts";

  private final Settings settings;
  private final Installation installation;
  private final List<File> parts = new ArrayList<>();
  private int forks;
  private int iterations;

  protected JmhProfiler(String options) throws ProfilerException {
    settings = new Settings(options);
    try {
      installation = Installation.find(settings.home);
    } catch (IOException e) {
      throw new ProfilerException(e.getMessage());
    }
  }

  @Override
  public String getDescription() {
    return "hotseam: hottest lines, calls that were not inlined, machine code and a flame graph";
  }

  @Override
  public Collection<String> addJVMInvokeOptions(BenchmarkParams benchmark) {
    return Collections.emptyList();
  }

  @Override
  public Collection<String> addJVMOptions(BenchmarkParams benchmark) {
    // The code is compiled while it warms up, before the agent is there to ask for exact lines.
    List<String> flags = new ArrayList<>(Arrays.asList("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints",
        "-Dhotseam.library=" + installation.library));
    int version = Integer.parseInt(benchmark.getJdkVersion().split("\\D")[0]);
    if (version >= 24) flags.add("--enable-native-access=ALL-UNNAMED");
    if (forks < benchmark.getWarmupForks()) return flags;
    try {
      parts.add(Files.createTempDirectory(Files.createDirectories(settings.folder), "fork").toFile());
    } catch (IOException e) {
      throw new UncheckedIOException("hotseam cannot write to '" + settings.folder + "'; name another with dir=", e);
    }
    flags.add("-D" + PARTS_PROPERTY + "=" + parts.get(parts.size() - 1));
    return flags;
  }

  @Override
  public void beforeTrial(BenchmarkParams benchmark) {
    forks++;
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    if (!isRecorded(iteration)) return;
    // A percent sign, a comma, a blank and a backslash each mean something to the agent.
    String file = System.getProperty(PARTS_PROPERTY).replace("%", "%%").replaceAll("[, \\\\]", "\\\\$0");
    Profiler.start(settings.agentOptions + ",file=" + file + "/" + ++iterations + ".hsr");
  }

  @Override
  public Collection<? extends Result> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    if (isRecorded(iteration)) Profiler.stop();
    if (benchmark.getForks() > 0) return Collections.emptyList();
    return told("Nothing was recorded, since hotseam needs a fork; give -f 1.\n");
  }

  private static boolean isRecorded(IterationParams iteration) {
    return iteration.getType() == IterationType.MEASUREMENT && System.getProperty(PARTS_PROPERTY) != null;
  }

  @Override
  public Collection<? extends Result> afterTrial(BenchmarkResult result, long pid, File out, File err) {
    BenchmarkParams benchmark = result.getParams();
    if (forks < benchmark.getWarmupForks() + benchmark.getForks()) return Collections.emptyList();
    try {
      return told(merge(benchmark.id()));
    } catch (IOException e) {
      return told("The forks' recordings are in " + parts + ", and could not be shown: " + e.getMessage() + "\n");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return told("The forks' recordings are in " + parts + ".\n");
    }
  }

  private String merge(String id) throws IOException, InterruptedException {
    String stem = settings.folder.resolve(Settings.fileName(id)).toString();
    List<String> convert = new ArrayList<>(Arrays.asList("convert", "-q", "-f", stem + ".hsr"));
    for (File folder : parts) {
      for (File part : folder.listFiles((parent, name) -> name.endsWith(".hsr"))) convert.add(part.getPath());
    }
    Path scratch = parts.get(0).toPath().resolve("printed.txt");
    installation.run(convert, scratch);
    installation.run(withViewFlags("convert", "-q", stem + ".hsr", "-f", stem + ".html", "--title=" + id), scratch);
    String hottest = installation.run(withViewFlags("annotate", stem + ".hsr"), scratch);
    for (File folder : parts) {
      for (File part : folder.listFiles()) Files.delete(part.toPath());
      Files.delete(folder.toPath());
    }
    return "Page: " + stem + ".html\nRecording: " + stem + ".hsr\n" + hottest;
  }

  private List<String> withViewFlags(String... words) {
    List<String> all = new ArrayList<>(Arrays.asList(words));
    all.addAll(settings.viewFlags);
    return all;
  }

  private static Collection<? extends Result> told(String text) {
    return Collections.singletonList(new TextResult(text, "hotseam"));
  }

  @Override
  public boolean allowPrintOut() {
    return true;
  }

  @Override
  public boolean allowPrintErr() {
    return true;
  }
}
