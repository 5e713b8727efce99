/*
 * @test
 * @summary A relative path means what it meant where it was typed, whatever that folder's name
 * @library /lib
 * @build hotseam.*
 * @run main RelativePathsTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Spinner;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;

public class RelativePathsTest {
  private static final String HERE = "a,b %p \"c\" 'd':e\\";
  private static final String IN_FOLDER = "cd \"$0\" && exec \"$@\"";

  public static void main(String[] args) throws Exception {
    for (String folder : new String[] {"prof", "sub", "tmp", "src"}) Files.createDirectories(Paths.get(HERE, folder));
    Files.write(Paths.get(HERE, "src/Spinner.java"), "package hotseam; // typed here\n".getBytes());

    Child child = run("-f", "prof/x.html", "--source", "src", "--xlog", "sampler,hotseam:prof/x.log");
    Check.that(child.errLines("lacks some source").isEmpty() && child.errLines("cannot").isEmpty(), child.err());
    Check.that(new File(HERE, "prof/x.html").length() > 0, "no page");
    // The second line is the converter's.
    Check.contains(read("prof/x.log"), "stopped after", "wrote ");

    // These options are too long for the JAVA_TOOL_OPTIONS of JDK 8.
    child = run("--collapsed", "-X", new String(new char[1100]).replace('\0', 'x'),
        "--xlog", "sampler:missing/x.log");
    Check.that(new File(HERE).list((folder, name) -> name.endsWith(".collapsed")).length == 1, "no default file");
    Check.that(new File(HERE, "tmp").list().length == 1, "TMPDIR was not used: " + child.err());
    Check.that(new File(HERE, "sub").list().length == 0, "files in the JVM's own folder");

    try (Child jvm = new Launch(Spinner.class).agent(null).start()) {
      jvm.await("the subject", () -> Spinner.cpuNanos(jvm) > 0);
      Launch.tool("sh", "-c", IN_FOLDER, HERE, Launch.CLI, "start", "-f", "prof/a.txt", "--xlog", "sampler:prof/a.log",
          jvm.pid());
      Launch.tool("sh", "-c", IN_FOLDER, HERE, Launch.CLI, "stop", jvm.pid());
      Check.contains(read("prof/a.txt"), "hotseam.Spinner");
      Check.contains(read("prof/a.log"), "stopped after");
    }
  }

  private static Child run(String... flags) throws Exception {
    return new Launch("-version").agent(null).under("sh", "-c", IN_FOLDER, HERE, "env", "TMPDIR=tmp", Launch.CLI, "run")
        .under(flags).under("--", "sh", "-c", IN_FOLDER, "sub").run();
  }

  private static String read(String name) throws Exception {
    return new String(Files.readAllBytes(Paths.get(HERE, name)));
  }
}
