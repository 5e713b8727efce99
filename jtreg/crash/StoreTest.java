/*
 * @test
 * @summary A symbol store reaches the crash report and the profile, and neither holds the application's data
 * @library /lib
 * @build hotseam.*
 * @run main StoreTest
 */

import hotseam.Check;
import hotseam.Crash;
import hotseam.Launch;
import hotseam.Natives;
import hotseam.Source;
import hotseam.Work;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

public class StoreTest {
  private static final String POKE = new Source("native/faults.cpp").at("faults::poke", "poke");
  private static final String SECRET = "hunter2";
  private static final Path STRIPPED = Paths.get("stripped").toAbsolutePath();

  public static void main(String[] args) throws Exception {
    Path store = Files.createDirectories(Paths.get("store")).toAbsolutePath();
    for (String name : new String[] {"faults", "subjects"}) {
      String library = System.getProperty("test.nativepath") + "/lib" + name + ".so";
      Launch.tool("objcopy", "--only-keep-debug", library, store + "/" + name + ".debug");
      Launch.tool("objcopy", "--strip-all", library, Files.createDirectories(STRIPPED) + "/lib" + name + ".so");
    }

    new Launch(Subject.class).flags("-Djava.library.path=" + STRIPPED)
        .options("interval=1ms,lines,debug-dir=store,file=exit.collapsed").run();
    Check.contains(new String(Files.readAllBytes(Paths.get("exit.collapsed")), "UTF-8"),
        new Source("native/mixed.cpp").at("Java_hotseam_Natives_hash", "hash"));

    crash("stored", "debug-dir=" + store + ",file=profile.collapsed").startsWith(POKE);

    Crash late = crash("late", "debug-dir=" + store + ",timeout=1ms,file=profile.hsr");
    String stacks = late.text(".*\\.hotseam\\.log");
    Check.contains(stacks, POKE.substring(POKE.indexOf('(')), "hotseam.Doomed.die");
    Check.that(!stacks.contains("Top of Stack") && !stacks.contains("RAX="), "it has memory: " + stacks);
  }

  private static Crash crash(String name, String options) throws Exception {
    Launch launch = Crash.launch("store", "-Djava.library.path=" + STRIPPED, "-Dpassword=" + SECRET);
    Crash crash = new Crash(name, launch.options(options), Crash.ABORTED);
    Check.contains(crash.text("hs_err_pid\\d+\\.log"), SECRET);
    for (String file : crash.files(".*hotseam\\.log|profile\\..*")) {
      Check.that(!crash.text(file).contains(SECRET), file + " has the password");
    }
    return crash;
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      Thread worker = new Thread(() -> {
        for (long value = 0; ; ) value = Natives.hash(value);
      });
      worker.setDaemon(true);
      worker.start();
      Work.awaitCpu(worker, 200);
    }
  }
}
