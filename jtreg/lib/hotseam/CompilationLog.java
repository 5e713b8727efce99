package hotseam;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The JVM's own record, from -XX:+LogCompilation. It is read by lines, as it is not well-formed after an exit. */
public final class CompilationLog {
  public final List<Element> traps = new ArrayList<>();
  /** Frames that were marked for deoptimization. */
  public final List<Element> frames = new ArrayList<>();
  public final List<Element> queuedTasks = new ArrayList<>();
  public final List<Element> nmethods = new ArrayList<>();
  public final List<Element> madeNotEntrant = new ArrayList<>();

  /** The JVM's flags that write such a log. */
  public static String[] flags(String file) {
    return new String[] {"-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=" + file};
  }

  public CompilationLog(String file) throws IOException {
    try (BufferedReader in = Files.newBufferedReader(Paths.get(file), StandardCharsets.ISO_8859_1)) {
      Element last = null;
      // What follows the part "tty" is the compilers' own, and far longer.
      for (String line = in.readLine(); line != null && !line.equals("</tty>"); line = in.readLine()) {
        Element element = new Element(line);
        if (line.startsWith("<jvms ")) {
          last.scopes.add(element);
          continue;
        }
        last = element;
        if (line.startsWith("<uncommon_trap ")) traps.add(element);
        if (line.startsWith("<deoptimized ")) frames.add(element);
        if (line.startsWith("<task_queued ")) queuedTasks.add(element);
        if (line.startsWith("<nmethod ")) nmethods.add(element);
        if (line.startsWith("<make_not_entrant ")) madeNotEntrant.add(element);
      }
    }
  }

  /** The traps that one log has more often than the other, by compile id, tier, reason, action and scopes. */
  public List<String> trapsThatDiffer(DeoptLog ours) {
    return differences(
        traps, trap -> trap.get("compile_id") + " " + trap.level() + " " + trap.get("reason") + " "
            + trap.get("action") + trap.places(),
        ours.with("kind=trap"), trap -> trap.get("cid") + " " + trap.get("level") + " " + trap.get("reason") + " "
            + trap.get("action") + places(trap));
  }

  /** Likewise for frames, by compile id and scopes. */
  public List<String> framesThatDiffer(DeoptLog ours) {
    return differences(frames, frame -> frame.get("compile_id") + frame.places(),
        ours.with("kind=frame"), frame -> frame.get("cid") + places(frame));
  }

  private static List<String> differences(List<Element> theirs, Function<Element, String> theirText,
      List<DeoptLog.Event> ours, Function<DeoptLog.Event, String> ourText) {
    Map<String, Integer> balance = new TreeMap<>();
    theirs.forEach(element -> balance.merge(theirText.apply(element), -1, Integer::sum));
    ours.forEach(event -> balance.merge(ourText.apply(event), 1, Integer::sum));
    balance.values().removeIf(count -> count == 0);
    return balance.entrySet().stream()
        .map(entry -> String.format("%n  %+d in ours: %s", entry.getValue(), entry.getKey()))
        .collect(Collectors.toList());
  }

  private static String places(DeoptLog.Event event) {
    return event.scopes.stream().map(scope -> " " + withoutAddress(scope.get("method")) + "@" + scope.get("bci"))
        .collect(Collectors.joining());
  }

  /** The JVM spells the address that ends a hidden class's name in several ways. */
  private static String withoutAddress(String method) {
    return method.replaceFirst("[/+.](0x\\p{XDigit}+|\\d+)\\.", ".");
  }

  /** An element that is on one line. */
  public static final class Element {
    private final String line;
    private final List<Element> scopes = new ArrayList<>();

    public Element(String line) {
      this.line = line;
    }

    /** Empty if there is no such attribute. */
    public String get(String name) {
      int start = line.indexOf(" " + name + "='");
      if (start < 0) return "";
      start += name.length() + 3;
      return line.substring(start, line.indexOf('\'', start)).replace("&lt;", "<").replace("&gt;", ">");
    }

    /** The JVM leaves out the highest tier in some elements. */
    public String level() {
      return get("level").isEmpty() ? "4" : get("level");
    }

    /** Such as "java/util/HashMap.put". */
    public String methodName() {
      String[] parts = get("method").split(" ");
      return withoutAddress(parts[0].replace('.', '/') + "." + parts[1]);
    }

    private String places() {
      return scopes.stream()
          .map(scope -> " " + scope.methodName() + scope.get("method").split(" ")[2] + "@" + scope.get("bci"))
          .collect(Collectors.joining());
    }
  }
}
