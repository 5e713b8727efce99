/*
 * @test
 * @summary Closed standard streams mix up no files, and a stream can be the output
 * @library /lib
 * @build hotseam.*
 * @run main StreamsTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;

public class StreamsTest {
  public static void main(String[] args) throws Exception {
    new Launch(Talker.class).under("sh", "-c", "exec \"$@\" <&- >&- 2>&-", "sh")
        .options("interval=1ms,threads,file=closed.collapsed,xlog=sampler:closed.log").run();
    Check.that(Profile.read("closed.collapsed").thread("busy").count() > 50, "too few samples");
    Check.that(!(read("closed.hsr") + read("closed.log")).contains("chatter"), "our files have the program's output");

    // A warning, a log line, the output and the converter's note are all meant for standard error.
    new Launch(Reopener.class).under("env", "TMPDIR=.", "JDK_JAVA_OPTIONS=--add-opens=java.base/sun.nio.fs=ALL-UNNAMED")
        .options("file=/dev/stderr,xlog=sampler:stderr,xlog=hotseam:reopened.log").run();
    Check.that(read("data").equals("the application's own"), "its file has: " + read("data"));
    Check.contains(read(read("reopened.log").replaceFirst("(?s).*The profile goes to '([^']*)'.*", "$1")), "$Reopener");

    Files.write(Paths.get("appended"), "an earlier line\n".getBytes());
    new Launch("-version").under("sh", "-c", "exec \"$@\" 2>>appended", "sh").options("file=/dev/stderr").run();
    Check.contains(read("appended"), "an earlier line\n", "Runtime Environment", "Duration");

    Child piped = new Launch("-version").under("sh", "-c", "exec \"$@\" 7>&1 >/dev/null", "sh")
        .options("interval=1ms,collapsed,file=/proc/self/fd/7").run();
    Check.that(piped.out().matches("(.+ \\d+\n)+"), "no collapsed stacks: " + piped.out());
    Check.that(new File("hotseam-" + piped.pid() + ".hsr").exists(), "the recording is not in the working folder");
  }

  private static String read(String file) throws IOException {
    return new String(Files.readAllBytes(Paths.get(file)));
  }

  public static class Talker {
    public static void main(String[] args) throws Exception {
      Work.repeat("busy", 100, () -> {
        Work.compute();
        System.out.println("chatter");
        System.err.println("chatter");
      });
    }
  }

  /** Closes standard error as native code does, and gets that number for a file of its own. */
  public static class Reopener {
    private static FileOutputStream file;

    public static void main(String[] args) throws Exception {
      Method close = Class.forName("sun.nio.fs.UnixNativeDispatcher").getDeclaredMethod("close", int.class);
      close.setAccessible(true);
      // Another thread may have the number for a moment, and Java leaves /dev/null there when it closes a file.
      do {
        close.invoke(null, 2);
        file = new FileOutputStream("data");
      } while (!new File("/proc/self/fd/2").getCanonicalPath().endsWith("/data"));
      file.write("the application's own".getBytes());
    }
  }
}
