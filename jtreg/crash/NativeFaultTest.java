/*
 * @test
 * @summary A fault in native code leaves a report with the whole mixed stack and its lines, and the profile
 * @key short emulated
 * @library /lib
 * @build hotseam.*
 * @run main NativeFaultTest
 */

import hotseam.Check;
import hotseam.Crash;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Source;

public class NativeFaultTest {
  private static final Source CPP = new Source("native/faults.cpp");
  private static final Source JAVA = new Source("lib/hotseam/Doomed.java");

  public static void main(String[] args) throws Exception {
    Crash store = crash("store").startsWith(
        CPP.at("faults::poke", "poke"), CPP.at("faults::store", "store"), CPP.at("faults::dispatch", "to_store"),
        CPP.at("Java_hotseam_Doomed_fault", "entry"), "hotseam.Doomed.fault", JAVA.at("hotseam.Doomed.die", "fault"),
        JAVA.at("hotseam.Doomed.lambda$main$0", "run"));
    String notes = Launch.tool("readelf", "-n", System.getProperty("test.nativepath") + "/libfaults.so").out();
    String buildId = notes.replaceFirst("(?s).*Build ID: (\\w+).*", "$1");
    String log = store.text("hs_err_pid\\d+\\.log");
    String offset = log.replaceFirst("(?s).*?Problematic frame:\n# C  (\\[.*?]).*", "$1");
    Check.contains(store.report(), "SIGSEGV", "touching address 0x10", "\"doomed\"", buildId, "C  " + offset,
        "hotseam/Work.compute (Work.java:", " ms  libfaults.so, ");

    // On aarch64, a division by zero is no fault.
    if (!Jdk.IS_AARCH64) {
      Crash divide = crash("divide")
          .startsWith(CPP.at("faults::divide", "divide"), CPP.at("faults::dispatch", "to_divide"));
      Check.contains(divide.report(), "SIGFPE");
    }
    crash("call")
        .startsWith(CPP.at("faults::call_through", "call_through"), CPP.at("faults::dispatch", "to_call_through"));
    crash("realigned").has(CPP.at("faults::store", "store"), CPP.at("faults::realigned", "realigned"),
        CPP.at("faults::dispatch", "to_realigned"));
    Crash deep = crash("overflow").has(CPP.at("faults::store", "store"), CPP.at("faults::recurse", "recurse"));
    Check.contains(deep.report(), "... the last frame 199 more times");
    crash("misuse").has(CPP.at("Java_hotseam_Doomed_misuseJni", "misuse"), "hotseam.Doomed.misuseJni",
        JAVA.at("hotseam.Doomed.die", "misuse"));

    Crash unsafe = crash("unsafe").has(JAVA.at("hotseam.Doomed.writeToNowhere", "unsafe"),
        JAVA.at("hotseam.Doomed.die", "to_unsafe"));
    Check.that(!Jdk.HAS_SYMBOLS
        || unsafe.frames().stream().anyMatch(frame -> frame.matches("Unsafe_(Put|SetNative)Int.*")),
        "no Unsafe_PutInt in " + unsafe.frames());

    // With one arena, any thread that calls malloc after this waits for ever. A compiler thread could trip first.
    new Crash("heap", Crash.launch("heap", "-Xint").under("env", "MALLOC_ARENA_MAX=1"), Crash.ABORTED).keptProfile()
        .has(CPP.at("faults::corrupt_heap", "corrupt_heap"), CPP.at("faults::dispatch", "to_corrupt_heap"));
    crash("abort").has(CPP.at("faults::give_up", "give_up"), CPP.at("faults::dispatch", "to_give_up"));
  }

  private static Crash crash(String how) throws Exception {
    return new Crash(how, Crash.launch(how), Crash.ABORTED).keptProfile();
  }
}
