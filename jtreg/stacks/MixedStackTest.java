/*
 * @test
 * @summary One stack holds Java, optimized and inlined C++, and Java again, each with its line; also under -Xcheck:jni
 * @key accuracy short emulated
 * @library /lib
 * @build hotseam.*
 * @run main/native MixedStackTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Natives;
import hotseam.Profile;
import hotseam.Source;
import hotseam.Work;

public class MixedStackTest {
  public static void main(String[] args) throws Exception {
    Source java = new Source("stacks/MixedStackTest.java");
    Source cpp = new Source("native/mixed.cpp");
    String[] path = {
      java.at("MixedStackTest$Subject.outer", "outer"),
      "hotseam/Natives.descend",
      cpp.at("Java_hotseam_Natives_descend", "descend"),
      cpp.at("subject::prepare", "prepare"),
      cpp.at("subject::relay", "relay"),
      cpp.at("subject::call_java", "upcall"),
      "...",
      Jdk.HAS_SYMBOLS ? "JavaCalls::call_helper" : "call_stub",
      "...",
      java.at("MixedStackTest$Subject.callback", "callback"),
      "hotseam/Natives.hash",
      cpp.at("Java_hotseam_Natives_hash", "hash"),
      cpp.at("subject::digest", "digest"),
      cpp.at("subject::scramble", "hot"),
      "$"};

    try (Check check = new Check(MixedStackTest.class)) {
      // The low thresholds give native wrappers and compiled callers; without them the interpreter makes the calls.
      for (String flag : new String[] {"-XX:CompileThreshold=100", "-Xcheck:jni"}) {
        Child child = new Launch(Subject.class).flags("-XX:-TieredCompilation", flag)
            .options("interval=1ms,threads,lines,file=mixed.collapsed").run();
        check.share("whole path to the hot inlined line, " + flag, Profile.read("mixed.collapsed").thread("mixed"),
            700, 95, stack -> stack.isWhole() && stack.has(path));
        // The launcher of JDK 9 fails -Xcheck:jni with no agent too.
        String launcher = Jdk.VERSION == 9 ? "(WARNING .* CallStaticObjectMethod\n)*" : "";
        Check.that(child.out().matches(launcher + "cpu\\.mixed=\\d+\n"),
            "more than the subject's own output: " + child.out());
      }
    }
  }

  public static class Subject {
    public static void main(String[] args) throws InterruptedException {
      Natives.load();
      // An emulator takes long over code that runs for the first time.
      Work.repeat("mixed", Jdk.IS_EMULATED ? 9600 : 800, Subject::outer);
    }

    static void outer() {
      Work.sink = Natives.descend(Subject.class, Work.sink); // line: outer
    }

    static long callback(long value) {
      return Natives.hash(value) + 1; // line: callback
    }
  }
}
