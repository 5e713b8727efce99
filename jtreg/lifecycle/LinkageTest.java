/*
 * @test
 * @summary The agent needs only glibc, binds at load time, and exports only its entry points
 * @library /lib
 * @build hotseam.*
 * @run main LinkageTest
 */

import hotseam.Check;
import hotseam.Launch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class LinkageTest {
  public static void main(String[] args) throws Exception {
    String dynamic = Launch.tool("readelf", "--dynamic", Launch.AGENT).out();
    Check.contains(dynamic, "[libc.so.6]", "NOW");
    Matcher needed = Pattern.compile("\\(NEEDED\\).*\\[(.*)\\]").matcher(dynamic);
    while (needed.find()) {
      Check.that(needed.group(1).matches("(lib(c|m|dl|rt|pthread)|ld-linux-(x86-64|aarch64))\\.so\\.\\d"),
          "the agent needs " + needed.group(1));
    }

    // These call malloc, whose lock a crashed thread may hold while the last chunk is written.
    String imports = Launch.tool("nm", "--dynamic", "--undefined-only", Launch.AGENT).out();
    Check.that(!imports.matches("(?s).* (fopen|fdopen|getline|strdup|qsort)(64)?@.*"), "the agent imports: " + imports);

    String exports = Launch.tool("nm", "--dynamic", "--defined-only", "--format=just-symbols", Launch.AGENT).out();
    Check.contains(exports, "Agent_OnLoad");
    for (String symbol : exports.split("\n")) {
      Check.that(symbol.matches("(Java_hotseam_api_)?Agent_.*"), "the agent exports " + symbol);
    }
  }
}
