import hotseam.Check;
import hotseam.Launch;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What `hotseam report --json` says of a recording. */
final class Report {
  final String json;

  Report(String recording) throws IOException, InterruptedException {
    String all = Launch.cli("report", "--json", recording).finish(0).out();
    json = all.substring(0, all.indexOf("\"deoptimization\":")).replaceAll("\\s+", " ");
  }

  long durationNanos() {
    return Long.parseLong(json.replaceFirst(".*?\"duration_ns\": (\\d+).*", "$1"));
  }

  /** The sum of some members of the object with that name. */
  long sum(String object, String... keys) {
    long sum = 0;
    for (String key : keys) {
      Matcher value = Pattern.compile("\"" + object + "\": \\{[^}]*?\"" + key + "\": (\\d+)").matcher(json);
      Check.that(value.find(), "no " + object + "." + key + " in " + json);
      sum += Long.parseLong(value.group(1));
    }
    return sum;
  }
}
