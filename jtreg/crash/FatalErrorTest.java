/*
 * @test
 * @summary A JVM that gives up by itself leaves a report and the profile
 * @library /lib
 * @build hotseam.*
 * @run main FatalErrorTest
 */

import hotseam.Check;
import hotseam.Crash;
import hotseam.Launch;
import hotseam.Source;

public class FatalErrorTest {
  private static final Source JAVA = new Source("lib/hotseam/Doomed.java");

  public static void main(String[] args) throws Exception {
    Crash memory = new Crash("memory", Crash.launch("memory", "-XX:+CrashOnOutOfMemoryError"), Crash.ABORTED)
        .keptProfile().has(JAVA.at("hotseam.Doomed.hoard", "hoard"), JAVA.at("hotseam.Doomed.die", "to_hoard"));
    Check.contains(memory.report(), "fatal error: OutOfMemory encountered", "report_java_out_of_memory");
    Check.that(memory.frames().get(0).startsWith("report_"), "the error reporting shows: " + memory.frames());
    // Where libjvm has DWARF, its frame has the line that the JVM's own log names.
    if (!memory.report().contains("libjvm.so has no DWARF")) {
      String place = memory.text("hs_err_pid\\d+\\.log").replaceFirst("(?s).*?Internal Error (\\(.*?\\)).*", "$1");
      memory.has("report_java_out_of_memory " + place);
    }

    Launch aborting = Crash.launch("exception", "-XX:+UnlockDiagnosticVMOptions",
        "-XX:AbortVMOnException=java.lang.ArithmeticException");
    if (System.getProperty("java.version").startsWith("1.8")) {
      Check.contains(new Crash("exception", aborting, 1).child.err(), "available only in debug version of VM");
    } else {
      Crash exception = new Crash("exception", aborting, Crash.ABORTED).keptProfile()
          .has(JAVA.at("hotseam.Doomed.die", "throw"), JAVA.at("hotseam.Doomed.lambda$main$0", "run"));
      Check.contains(exception.report(), "Saw java.lang.ArithmeticException", "Exceptions::debug_check_abort");
    }

    Crash exit = new Crash("exit", Crash.launch("memory", "-XX:+ExitOnOutOfMemoryError"), 3).keptProfile();
    Check.that(exit.files("hs_err.*").isEmpty(), "this is no crash: " + exit.files(".*"));
  }
}
