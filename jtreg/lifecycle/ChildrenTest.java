/*
 * @test
 * @summary JVMs that share JAVA_TOOL_OPTIONS never replace a file, and hotseam run again gets its names again
 * @library /lib
 * @build hotseam.*
 * @run main ChildrenTest
 */

import hotseam.Check;
import hotseam.Launch;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

public class ChildrenTest {
  private static final String JAVA = Launch.JAVA + " -Xint -cp " + System.getProperty("test.class.path");
  private static final String FIRST = JAVA + " 'ChildrenTest$First'";
  private static final String SECOND = JAVA + " 'ChildrenTest$Second'";

  public static void main(String[] args) throws Exception {
    // The parent's own run is over, and its files closed, before its children start: two together, then one more.
    Launch.tool("env", variable("family", "timeout=1ms,"), "sh", "-c",
        "exec " + JAVA + " 'ChildrenTest$Parent' \"$0\" \"$1\"", FIRST + " & " + FIRST + "; wait", SECOND);
    holds("family", "Parent", "First", "First", "Second");

    Launch.tool("sh", "-c", "export \"$0\"; " + FIRST + "; " + SECOND + "; true", variable("script", ""));
    holds("script", "First", "Second");

    Files.createDirectory(Paths.get("run"));
    String[] run = {Launch.CLI, "run", "-f", "run/x.hsr", "--xlog", "sampler:file=run/x.log::filecount=0", "--",
        "sh", "-c", SECOND};
    Launch.tool(run);
    run[run.length - 1] = FIRST + "; " + SECOND;
    Launch.tool(run);
    holds("run", "First", "Second");

    // The same command twice, each as a job of its own, as at a prompt.
    String again = variable("again", "");
    for (int i = 0; i < 2; i++) Launch.tool("setsid", "-w", "env", again, "sh", "-c", "exec " + FIRST);
    holds("again", "First", "First");

    // Side by side from the start, where both would find the names free.
    Launch.tool("env", variable("race", ""), "sh", "-c", FIRST + " & " + FIRST + " & " + FIRST + "; wait");
    holds("race", "First", "First", "First");

    // The name with the pid is taken too, as in containers that share a folder.
    Launch.tool("env", variable("pid", ""), "sh", "-c",
        FIRST + "; cp pid/x.hsr pid/x-$$.hsr; echo kept >pid/x-$$.log; echo $$ >pid.txt; exec " + SECOND);
    String stem = "pid/x-" + new String(Files.readAllBytes(Paths.get("pid.txt"))).trim();
    Check.contains(Launch.tool(Launch.CLI, "convert", stem + "_1.hsr", "--summary", "-f", "-").out(), "$Second");
    Check.contains(new String(Files.readAllBytes(Paths.get(stem + ".log"))), "kept");
    Check.that(Arrays.equals(Files.readAllBytes(Paths.get("pid/x.hsr")), Files.readAllBytes(Paths.get(stem + ".hsr"))),
        stem + ".hsr was replaced");
  }

  private static String variable(String folder, String options) throws Exception {
    Files.createDirectory(Paths.get(folder));
    return "JAVA_TOOL_OPTIONS=-agentpath:" + Launch.AGENT + "=" + options + "file=" + folder + "/x.hsr,"
        + "xlog=sampler:file=" + folder + "/x.log::filecount=0";
  }

  /** There is a recording and its log for each main class, and the first has the names that were asked for. */
  private static void holds(String folder, String... expected) throws Exception {
    List<String> found = new ArrayList<>();
    String[] names = new File(folder).list();
    for (String name : names) {
      if (!name.endsWith(".hsr")) continue;
      String summary = Launch.tool(Launch.CLI, "convert", folder + "/" + name, "--summary", "-f", "-").out();
      String main = summary.replaceFirst("(?s).*?Command +ChildrenTest\\$(\\w+).*", "$1");
      found.add(main);
      Check.that(!name.equals("x.hsr") || main.equals(expected[0]), folder + "/x.hsr is of " + main);
      String log = new String(Files.readAllBytes(Paths.get(folder, name.replace(".hsr", ".log"))));
      Check.contains(log, "/" + name, "stopped after");
      Check.that(log.split("recording to").length == 2, "several JVMs in one log: " + log);
    }
    List<String> wanted = new ArrayList<>(Arrays.asList(expected));
    Collections.sort(wanted);
    Collections.sort(found);
    Check.that(found.equals(wanted) && names.length == 2 * expected.length && new File(folder, "x.hsr").exists(),
        folder + " has " + found + " in " + Arrays.toString(names));
  }

  public static class Parent {
    public static void main(String[] scripts) throws Exception {
      while (!new String(Files.readAllBytes(Paths.get("family/x.log"))).contains("stopped after")) Thread.sleep(10);
      for (String script : scripts) {
        if (new ProcessBuilder("sh", "-c", script).inheritIO().start().waitFor() != 0) System.exit(1);
      }
    }
  }

  public static class First {
    public static void main(String[] args) {}
  }

  public static class Second {
    public static void main(String[] args) {}
  }
}
