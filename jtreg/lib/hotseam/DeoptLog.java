package hotseam;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The agent's log of deoptimizations. */
public final class DeoptLog {
  private static final Pattern FIELD = Pattern.compile("(\\w+)=(.*?)(?= \\w+=|$)");
  private static final Pattern HOOK = Pattern.compile("hooked (.+) at 0x(\\p{XDigit}+)");

  public final List<Event> events = new ArrayList<>();
  /** The addresses of the patched calls, in hexadecimal. */
  public final List<String> hooks = new ArrayList<>();

  /** The agent's option that writes such a log. It must come last. */
  public static String option(String file) {
    return "xlog=deoptimization=debug:file=" + file + ":none:filecount=0";
  }

  public DeoptLog(String file) throws IOException {
    for (String line : Files.readAllLines(Paths.get(file))) {
      Matcher hook = HOOK.matcher(line);
      if (hook.matches()) {
        hooks.add(hook.group(2));
      } else if (line.startsWith("kind=")) {
        events.add(new Event(line));
      } else {
        Check.that(line.startsWith(" - scope ") && !events.isEmpty(), file + " has the line: " + line);
        events.get(events.size() - 1).scopes.add(new Event(line));
      }
    }
  }

  /** The events that have each "KEY=VALUE". A method is given without its signature. */
  public List<Event> with(String... fields) {
    return events.stream().filter(event -> event.has(fields)).collect(Collectors.toList());
  }

  /** A line of fields. */
  public static final class Event {
    /** The innermost first. */
    public final List<Event> scopes = new ArrayList<>();

    private final String line;
    private final Map<String, String> fields = new HashMap<>();

    Event(String line) {
      this.line = line;
      for (Matcher field = FIELD.matcher(line); field.find(); ) fields.put(field.group(1), field.group(2));
    }

    /** Empty if there is no such field. */
    public String get(String key) {
      return fields.getOrDefault(key, "");
    }

    public boolean has(String... wanted) {
      for (String field : wanted) {
        String[] parts = field.split("=", 2);
        if (!get(parts[0]).replaceFirst("\\(.*", "").equals(parts[1])) return false;
      }
      return true;
    }

    @Override
    public String toString() {
      return "\n  " + line;
    }
  }
}
