/*
 * @test
 * @summary Stacks are whole through the vDSO, signal frames, late libraries and DWARF expressions; garbage is marked
 * @key accuracy
 * @library /lib
 * @build hotseam.*
 * @run main/native NativeFramesTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Natives;
import hotseam.Profile;
import hotseam.Work;

public class NativeFramesTest {
  private static final String JNI = "Java_hotseam_Natives_";

  public static void main(String[] args) throws Exception {
    // The threads are short, and a single tick in a system call would be a large part of one.
    String clock = Launch.usesTimers() ? "" : "alluser,";
    Child child = new Launch(Subject.class).options(clock + "interval=1ms,threads,file=native.collapsed").run();
    Profile profile = Profile.read("native.collapsed");

    try (Check check = new Check(NativeFramesTest.class)) {
      checkWhole(check, profile, "vdso", "readClock");
      // qemu has no vDSO, and never maps a library where another was.
      if (!Jdk.IS_EMULATED) {
        check.share("leaf in the vDSO", Profile.convert("native.hsr", "--lib").thread("vdso"), 200, 50,
            stack -> stack.isWhole() && stack.leaf().name.contains("vdso"));
        Check.that(child.value("reused") > 0, "the second library never took the first one's place");
      }
      checkWhole(check, profile, "signal", "workInSignalHandler", "...", "subject::on_signal", "subject::leaf");
      checkWhole(check, profile, "realigned", "workInRealignedFrame", "subject::realigned", "subject::leaf");
      checkWhole(check, profile, "computed CFA", "workBelowComputedCfa", "call_with_computed_cfa", "subject::leaf");

      for (String plugin : new String[] {"first", "second"}) {
        String caller = "NativeFramesTest$Subject." + plugin;
        check.share(plugin + " library at one address", profile.where(stack -> stack.has(caller)), 200, 95,
            stack -> stack.isWhole() && stack.has(JNI + "runPlugin", "...", plugin + "_work"));
      }
      Profile mistaken = profile.where(stack -> stack.has("NativeFramesTest$Subject.first", "...", "second_work")
          || stack.has("NativeFramesTest$Subject.second", "...", "first_work"));
      Check.that(mistaken.count() == 0, "named after the library that was there before:" + mistaken.heaviest());

      check.share("library linked for another address",
          profile.where(stack -> stack.has("NativeFramesTest$Subject.displaced")), 200, 95,
          stack -> stack.isWhole() && stack.has(JNI + "runPlugin", "...", "displaced_work"));

      checkWhole(check, profile, "code without CFI", "spinWithoutCfi", "spin_without_cfi");
      checkWhole(check, profile, "alignment check", "spinWithAlignmentCheck", "spin_with_alignment_check");
      for (String leaf : Subject.UNWALKABLE) {
        check.share(leaf + " is marked broken", profile.thread(leaf), 150, 95,
            stack -> stack.root().name.startsWith("[broken: ") && stack.has(leaf, "$"));
      }
    }
  }

  private static void checkWhole(Check check, Profile profile, String thread, String method, String... inner) {
    String[] path = new String[4 + inner.length];
    System.arraycopy(new String[] {"java/lang/Thread.run", "...", "hotseam/Natives." + method, JNI + method}, 0,
        path, 0, 4);
    System.arraycopy(inner, 0, path, 4, inner.length);
    check.share("whole through " + thread, profile.thread(thread), 200, 95,
        stack -> stack.isWhole() && stack.has(path));
  }

  public static class Subject {
    static final String[] UNWALKABLE = {"spin_with_garbage_frame_pointer", "spin_with_wrong_cfi", "spin_on_stack"};

    public static void main(String[] args) throws InterruptedException {
      Natives.load();
      // Long enough that the few ticks in a thread's start stay far below 5%.
      Work.repeat("vdso", 500, Natives::readClock);
      Work.repeat("signal", 500, Natives::workInSignalHandler);
      Work.repeat("realigned", 500, () -> Natives.workInRealignedFrame(1000));
      Work.repeat("computed CFA", 500, Natives::workBelowComputedCfa);
      Work.repeat("code without CFI", 500, Natives::spinWithoutCfi);
      Work.repeat("alignment check", 500, Natives::spinWithAlignmentCheck);

      int reused = 0;
      for (int round = 0; round < 3; round++) reused += first() == second() ? 1 : 0;
      System.out.println("reused=" + reused);
      for (int round = 0; round < 4; round++) displaced();

      Work.repeat(UNWALKABLE[0], 200, Natives::spinWithGarbageFramePointer);
      Work.repeat(UNWALKABLE[1], 200, Natives::spinWithWrongCfi);
      Work.repeat(UNWALKABLE[2], 200, Natives::spinOnGarbageStack);
    }

    static long first() {
      return runPlugin("first");
    }

    static long second() {
      return runPlugin("second");
    }

    static void displaced() {
      runPlugin("displaced");
    }

    static long runPlugin(String name) {
      String path = System.getProperty("java.library.path").concat("/lib").concat(name).concat("_plugin.so");
      long address = Natives.runPlugin(path, name.concat("_work"));
      if (address == 0) throw new IllegalStateException("cannot load " + path);
      return address;
    }
  }
}
