/*
 * @test
 * @summary hotseam crash gives functions, files and lines for the log of a JVM that had no agent
 * @library /lib
 * @build hotseam.*
 * @run main AnnotateTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Source;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.regex.Pattern;

public class AnnotateTest {
  private static final Source SOURCE = new Source("native/annotated.cpp");
  private static final String LIBRARY = "\\[libannotated\\.so\\+0x\\p{XDigit}+\\]  ";

  public static void main(String[] args) throws Exception {
    new Launch(Subject.class).agent(null).under("prlimit", "--core=0").flags("-Xint", "-XX:ErrorFile=crash.log")
        .start().finish(128 + 6);
    if (Jdk.IS_EMULATED) {
      // qemu lists code as it has mapped it for itself, which is only to read.
      String log = new String(Files.readAllBytes(Paths.get("crash.log")), StandardCharsets.UTF_8);
      write("crash.log", log.replaceAll(" r--p (00000000 .*\\.so)", " r-xp $1"));
    }
    String output = crash("crash.log").out();
    String fault = "C  " + LIBRARY + frame("ledger::post", "post");
    expect(output, "# Problematic frame:\n#    \\[inlined\\]  " + frame("ledger::store", "store") + "# " + fault);
    expect(output, "C=native code\\)\n   \\[inlined\\]  " + frame("ledger::store", "store") + fault
        + "   \\[guess\\]  \\[inlined\\]  " + frame("ledger::carry", "carry")
        + "   \\[guess\\]  " + LIBRARY + frame("ledger::settle", "settle")
        + "   \\[guess\\]  " + LIBRARY + frame("Java_AnnotateTest_00024Subject_write", "entry") + "j  ");
    expect(output, "libjvm.so' agrees with the log in vm_info");
    checkJvmFrame(output);

    List<String> lines = Files.readAllLines(Paths.get("crash.log"), StandardCharsets.UTF_8);
    int kept = 0;
    for (String line : output.split("\n")) {
      if (kept < lines.size() && line.startsWith(lines.get(kept))) kept++;
    }
    Check.that(kept == lines.size(), "line " + (kept + 1) + " is lost");
    Check.that(crash(write("again.log", output)).out().equals(output), "annotating again changed the output");
    Check.contains(crash("--json", "crash.log").out(), "\"function\": \"ledger::store", "\"state\": \"verified\"");

    // As on another machine: nothing is where the log says.
    String log = String.join("\n", lines);
    String moved = crash("--jdk", Launch.JDK, "--debug-dir", System.getProperty("test.nativepath"),
        write("moved.log", log.replace(" /", " /elsewhere/"))).out();
    expect(moved, fault);
    checkJvmFrame(moved);

    Child refused = crash(write("other.log", log.replace("), built on ", "), built on another day ")));
    expect(refused.out(), "V  \\[libjvm.so.*\\[unresolved: the file does not match the log\\]\n");
    expect(refused.out(), "C  \\[libjli.so.*\\[unresolved: the file does not match the log\\]\n");
    expect(refused.out(), fault);
    Check.contains(refused.err(), "libjvm.so' is not the file that ran");
  }

  /** Debian's JDK 17 has lines, from openjdk-17-dbg. Any other has them, or says why not. */
  private static void checkJvmFrame(String output) {
    String frame = "V  \\[libjvm.so\\+0x\\p{XDigit}+\\]  JavaCalls::call_helper\\(.*";
    String line = "  \\(javaCalls\\.cpp:\\d+\\)\n";
    boolean isDebian17 = !Jdk.IS_EMULATED && new File("/usr/share/doc/openjdk-17-dbg").exists()
        && System.getProperty("java.vm.version").matches("17\\..*Debian.*");
    expect(output, frame + (isDebian17 ? line : "(" + line + "|  \\[unresolved: no debug information\\]\n)"));
  }

  private static String frame(String function, String lineName) {
    return Pattern.quote(function) + ".* " + Pattern.quote(SOURCE.at("", lineName)) + "\n";
  }

  private static void expect(String output, String pattern) {
    Check.that(Pattern.compile(pattern).matcher(output).find(),
        "no " + pattern + " in: " + output.replaceAll("(?s)\nsiginfo:.*?(\nNative frames|\n# hotseam)", "$1"));
  }

  private static String write(String name, String text) throws Exception {
    Files.write(Paths.get(name), text.getBytes(StandardCharsets.UTF_8));
    return name;
  }

  private static Child crash(String... words) throws Exception {
    String[] command = new String[words.length + 2];
    command[0] = Launch.CLI;
    command[1] = "crash";
    System.arraycopy(words, 0, command, 2, words.length);
    return Launch.tool(command);
  }

  public static class Subject {
    private static native int write(long address, int value);

    public static void main(String[] args) {
      System.loadLibrary("annotated");
      write(16, 1);
    }
  }
}
