/*
 * @test
 * @summary What is not a mistaken option lets the JVM start, with one warning, and loses as little as it can
 * @library /lib
 * @build hotseam.*
 * @run main/native StartsAnywayTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Spinner;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class StartsAnywayTest {
  /** Links to the JDK's files, and a libjvm whose tables have another name for a field that the agent reads. */
  private static final String UNKNOWN_JDK = "cp -rs \"$(realpath \"$0\")\" jdk && "
      + "for f in $(find jdk -path '*/bin/java' -o -name libjli.so); do cp --remove-destination $(realpath $f) $f; done"
      + " && jvm=$(find jdk -path '*/server/libjvm.so') && cp --remove-destination $(realpath $jvm) $jvm && "
      + "for at in $(grep -abo _frame_complete_offset $jvm | cut -d: -f1); do "
      + "printf X | dd of=$jvm bs=1 seek=$at conv=notrunc; done";

  public static void main(String[] args) throws Exception {
    Files.createDirectory(Paths.get("tmp"));
    unwritable();
    loopReturns();
    unknownJvm();
    refusedEvents();

    // No file can take a byte, and the JVM does not ignore SIGXFSZ yet.
    Child child = new Launch("-version").flags("-XX:-UsePerfData").under("prlimit", "--fsize=0").run();
    Check.contains(child.err(), "File too large", "its recording is lost", "Runtime Environment");
  }

  private static void unwritable() throws Exception {
    Child child = new Launch(Spinner.class).under("env", "TMPDIR=tmp")
        .options("interval=1ms,threads,file=missing/x.collapsed,xlog=sampler:missing/x.log").run();
    String warning = only(child, "The recording goes to");
    Check.contains(warning, "missing' does not exist", new File("tmp").getCanonicalPath());
    String output = find(warning, "the profile to '(.*)'");
    Check.that(Profile.read(output).thread("spinner").count() > 50, "too few samples");
    String log = find(only(child, "The log goes to"), "goes to '(.*)'");
    Check.contains(new String(Files.readAllBytes(Paths.get(log))), "stopped after");
    String modes = Launch.tool("stat", "-c", "%a", output, find(warning, "goes to '([^']*)'"), log).out();
    Check.that(modes.equals("600\n600\n600\n"), "others may read them: " + modes);
    Check.that(child.errLines("cannot write").size() == 2, "not one warning a file: " + child.err());
  }

  private static void loopReturns() throws Exception {
    try (Child child = new Launch(Idle.class).under("env", "TMPDIR=tmp").options("loop=200ms,quiet,file=late/x.hsr")
        .start()) {
      child.await("the warning", () -> child.err().contains(".hsr'\n"));
      String first = find(child.err(), "goes to '(.*)'");
      child.await("more periods", new File(first.replace(".0.hsr", ".2.hsr"))::exists);
      Files.createDirectory(Paths.get("late"));
      child.await("the return", () -> child.err().contains("being written again"));
      child.finish(0);
      only(child, "cannot write");
      String back = find(only(child, "being written again"), "to '(.*)'");
      Check.that(back.contains("/late/x."), back);
      Check.contains(Launch.tool(Launch.CLI, "convert", first, back, "--summary", "-f", "-").out(), "$Idle");
    }
  }

  private static void unknownJvm() throws Exception {
    Launch.tool("sh", "-c", UNKNOWN_JDK, Launch.JDK);
    Child child = new Launch(Idle.class).options("file=unknown.hsr")
        .under("sh", "-c", "shift; exec \"$0\" \"$@\"", "jdk/bin/java").run();
    Check.contains(only(child, "hotseam"), "warning", "_frame_complete_offset", "runs without profiling");
    Check.that(child.out().equals("the application ran\n") && !new File("unknown.hsr").exists(), child.out());
  }

  private static void refusedEvents() throws Exception {
    Child child = new Launch(Spinner.class).under(System.getProperty("test.nativepath") + "/seccomp_launcher", "errno")
        .options("event=page-faults,event=cpu-clock,alloc,live,threads,file=rest.collapsed").run();
    boolean lacksAlloc = !Jdk.SAMPLES_ALLOCATIONS;
    String warning = only(child, "The run goes on without that");
    Check.contains(warning, "cannot count 'page-faults'", "refuses perf events");
    Check.that(warning.contains("alloc needs JDK 11") == lacksAlloc, warning);
    Check.that(Profile.read("rest.collapsed").thread("spinner").count() > 3, "no CPU samples");
  }

  private static String only(Child child, String text) {
    List<String> lines = child.errLines(text);
    Check.that(lines.size() == 1, "not one line with \"" + text + "\": " + child.err());
    return lines.get(0);
  }

  private static String find(String text, String pattern) {
    Matcher match = Pattern.compile(pattern).matcher(text);
    Check.that(match.find(), "no " + pattern + " in: " + text);
    return match.group(1);
  }

  public static class Idle {
    public static void main(String[] args) throws Exception {
      System.out.println("the application ran");
      while (System.in.read() >= 0) continue;
    }
  }
}
