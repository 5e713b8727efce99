/*
 * @test
 * @summary Any text in a flag reaches the output as it was typed: by run, by JAVA_TOOL_OPTIONS and by attach
 * @library /lib
 * @build hotseam.*
 * @run main AnyTextTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Spinner;
import java.nio.file.Files;
import java.nio.file.Paths;

public class AnyTextTest {
  private static final String TITLE = " a=b,stop,xlog=c \"it's\" $x %p \\, \\";
  private static final String PATTERN = "*Map<K, V>*";
  // Longer than the JVM takes in one argument of an attach.
  private static final String LONG_PATTERN = new String(new char[600]).replace("\0", "x,");

  public static void main(String[] args) throws Exception {
    new Launch("-version").agent(null).under(hotseam("run", "by java, = 1.txt")).under("--").run();
    checkText(read("by java, = 1.txt"));
    new Launch("-version").agent(null).under(hotseam("run", "by env, \"2\".txt")).under("--", "env").run();
    checkText(read("by env, \"2\".txt"));

    try (Child jvm = new Launch(Spinner.class).agent(null).start()) {
      jvm.await("the subject", () -> Spinner.cpuNanos(jvm) > 0);
      Launch.tool(hotseam("start", "by attach, '3'.txt", jvm.pid()));
      // For a pipe the command line converts, with the options that the agent tells it.
      checkText(Launch.tool(Launch.CLI, "dump", "-f", "-", jvm.pid()).out());
      Launch.tool(Launch.CLI, "stop", jvm.pid());
      checkText(read("by attach, '3'.txt"));
    }
  }

  private static String[] hotseam(String command, String file, String... more) {
    String[] words = {Launch.CLI, command, "--title", TITLE, "-X", PATTERN, "-X", LONG_PATTERN, "-f", file};
    String[] all = java.util.Arrays.copyOf(words, words.length + more.length);
    System.arraycopy(more, 0, all, words.length, more.length);
    return all;
  }

  private static void checkText(String summary) {
    Check.that(summary.startsWith(TITLE + "\n"), "another title in:\n" + summary);
    Check.contains(summary, "'" + PATTERN + "'", "'" + LONG_PATTERN + "'");
  }

  private static String read(String name) throws Exception {
    return new String(Files.readAllBytes(Paths.get(name)));
  }
}
