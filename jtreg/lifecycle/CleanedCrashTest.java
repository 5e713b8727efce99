/*
 * @test
 * @summary A crash just after its folder and its library were deleted loses nothing, nor does the next with its pid
 * @library /lib
 * @build hotseam.*
 * @run main/native CleanedCrashTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Crash;
import hotseam.Doomed;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;

public class CleanedCrashTest {
  private static final String SECRET = "hunter2";

  public static void main(String[] args) throws Exception {
    Files.createDirectory(Paths.get("target"));
    Files.copy(Paths.get(System.getProperty("test.nativepath"), "libfaults.so"), Paths.get("target/libfaults.so"));
    crash(new Launch(Cleaner.class, SECRET).flags("-Djava.library.path=target"), "");
    String first = read("crash.hotseam.log");
    Check.contains(first, "faults::poke", "faults.cpp:", "Doomed.die");
    Check.that(Profile.read("target/x.collapsed").thread("doomed").count() >= 90, "the profile was lost");
    Check.that(!(first + read("target/x.hsr")).contains(SECRET), "the application's data is in our files");

    // This run is over before its crash, so its report is made of the JVM's log.
    Files.delete(Paths.get("crash.log"));
    Child second = crash(new Launch(Late.class, SECRET), ",timeout=1ms,xlog=hotseam:run.log");
    Check.that(read(kept(second, "left by a run")).contains("Cleaner"), "the first recording was lost");
    Check.that(read(kept(second, "earlier crash")).equals(first), "the first report was lost");
    Check.contains(read("crash.log"), SECRET);
    Check.contains(read("crash.hotseam.log"), "SIGSEGV", "faults::poke", "Doomed.die");
    Check.that(!read("crash.hotseam.log").contains(SECRET), "the application's data is in the report");
  }

  private static Child crash(Launch launch, String more) throws Exception {
    return launch.under("prlimit", "--core=0", "env", "TMPDIR=.", "TOKEN=" + SECRET)
        .flags("-XX:ErrorFile=crash.log", "-Dpassword=" + SECRET)
        .options("interval=1ms,threads,file=target/x.collapsed" + more).start().finish(Crash.ABORTED);
  }

  private static String kept(Child child, String text) {
    Check.contains(child.err(), text);
    return child.errLines(text).get(0).replaceFirst(".*kept as '([^']*)'.*", "$1");
  }

  private static String read(String file) throws IOException {
    return new String(Files.readAllBytes(Paths.get(file)));
  }

  public static class Cleaner {
    public static void main(String[] args) throws Exception {
      System.loadLibrary("faults");
      Work.repeat("doomed", 100, Work::compute);
      for (File file : new File("target").listFiles()) Files.delete(file.toPath());
      Files.delete(Paths.get("target"));
      // Its main would load the library again.
      Method die = Doomed.class.getDeclaredMethod("die", String.class);
      die.setAccessible(true);
      die.invoke(null, "store");
    }
  }

  public static class Late {
    public static void main(String[] args) throws Exception {
      while (!read("run.log").contains("wrote ")) Thread.sleep(10);
      Doomed.main(new String[] {"store"});
    }
  }
}
