package hotseam;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run of Doomed, and the files that were there at the moment when its process was gone. */
public final class Crash {
  public static final int ABORTED = 134;

  /** Runs the JVM in the folder $0, and moves that away at once, so that nothing can be finished later. */
  private static final String IN_FOLDER =
      "ulimit -c 0; mkdir \"$0.live\"; (cd \"$0.live\"; exec \"$@\"); status=$?; mv \"$0.live\" \"$0\"; exit $status";

  public final Child child;
  private final Path folder;

  public Crash(String name, Launch launch, int status) throws IOException, InterruptedException {
    folder = Paths.get(name);
    child = launch.under("sh", "-c", IN_FOLDER, name).start().finish(status);
  }

  public static Launch launch(String how, String... jvmFlags) {
    return new Launch(Doomed.class, how).flags("-Xmx32m").flags(jvmFlags)
        .options("interval=1ms,threads,file=profile.collapsed");
  }

  public List<String> files(String pattern) throws IOException {
    try (Stream<Path> all = Files.list(folder)) {
      return all.map(path -> path.getFileName().toString()).filter(name -> name.matches(pattern))
          .collect(Collectors.toList());
    }
  }

  /** The text of the one file whose name matches. */
  public String text(String pattern) throws IOException {
    List<String> names = files(pattern);
    Check.that(names.size() == 1, "not one " + pattern + " among " + files(".*"));
    return new String(Files.readAllBytes(folder.resolve(names.get(0))), StandardCharsets.UTF_8);
  }

  public String report() throws IOException {
    String report = text(".*\\.hotseam\\.log");
    Check.that(report.endsWith("END.\n"), "the report is incomplete: " + report);
    return report;
  }

  /** The report's stack as "FUNCTION (FILE:LINE)", from the innermost. */
  public List<String> frames() throws IOException {
    List<String> frames = new ArrayList<>();
    for (String line : report().split("\n")) {
      if (!line.matches("([CVJj]  |   \\[inlined]).*")) continue;
      String function = line.replaceFirst("^.*?(\\]|c1|c2|osr|native|^j)  (?!osr)", "").replaceFirst("(\\(|  ).*", "");
      frames.add(line.matches(".*  \\(.*:\\d+\\)") ? function + line.substring(line.lastIndexOf(" (")) : function);
    }
    return frames;
  }

  /** These frames follow one another, and the stack goes on to the thread's first frame. */
  public Crash has(String... expected) throws IOException {
    List<String> frames = frames();
    Check.that(Collections.indexOfSubList(frames, Arrays.asList(expected)) >= 0,
        "no " + Arrays.toString(expected) + " in " + frames);
    Check.that(frames.get(frames.size() - 1).matches("(_*clone3?|thread_start)( .*)?"),
        "the stack is not whole: " + frames);
    return this;
  }

  public Crash startsWith(String... expected) throws IOException {
    Check.that(frames().get(0).equals(expected[0]), "the first frame is not " + expected[0] + ": " + frames());
    return has(expected);
  }

  /** The work that came before the end is in the profile. */
  public Crash keptProfile() throws IOException {
    long samples = Profile.read(folder.resolve("profile.collapsed").toString()).thread("doomed").count();
    Check.that(samples >= 270, "300 ms of work gave " + samples + " samples");
    Check.that(!child.err().contains("installed a handler"), "the crash was taken for a library: " + child.err());
    return this;
  }
}
