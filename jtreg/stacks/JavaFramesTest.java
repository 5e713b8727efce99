/*
 * @test
 * @summary Java frames have their line, tier and inlining, also in OSR code and between safepoints; deep stacks
 * @key short
 * @library /lib
 * @build hotseam.*
 * @run main JavaFramesTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Source;
import hotseam.Stack;
import hotseam.Work;

public class JavaFramesTest {
  private static final String SUBJECT = "JavaFramesTest$Subject.";
  private static final int DEPTH = 300;

  public static void main(String[] args) throws Exception {
    try (Check check = new Check(JavaFramesTest.class)) {
      Profile c2 = profile("c2", "", "-XX:-TieredCompilation");
      checkTier(check, "C2", "_[j]", c2);
      check.share("interpreted frame at its line", c2.thread("interpreted"), 200, 90,
          stack -> stack.has(at("interpreted_[0]", "interpreted"), "$"));
      check.share("every frame of a recursion", c2.thread("deep"), 200, 95,
          stack -> stack.isWhole() && depth(stack) == DEPTH);

      Profile c1 = profile("c1", ",jstackdepth=100", "-XX:TieredStopAtLevel=1");
      checkTier(check, "C1", "_[1]", c1);
      check.share("jstackdepth keeps the leaf and says [truncated]", c1.thread("deep"), 200, 95,
          stack -> stack.root().name.equals("[truncated]") && stack.has("hotseam/Work.compute")
              && depth(stack) > 90 && depth(stack) < 100);
    }
  }

  // The time goes into inlined code with no safepoint. Without DebugNonSafepoints, C2 puts it down to the loop around.
  private static void checkTier(Check check, String tier, String mark, Profile profile) {
    String middle = at("middle_[i]", "middle");
    String divide = at("divide_[i]", "divide");
    String called = at("called" + mark, "called");
    String looping = at("looping" + mark, "looping");
    check.share(tier + " inlined frames at their lines", profile.thread("called"), 200, 70,
        stack -> stack.isWhole() && stack.has(called, middle, divide, "$"));
    check.share(tier + " inlined frames in OSR code", profile.thread("osr"), 200, 70,
        stack -> stack.isWhole() && stack.has(looping, middle, divide, "$"));
  }

  private static Profile profile(String name, String options, String tier) throws Exception {
    new Launch(Subject.class)
        .flags(tier, "-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,*Subject.interpreted",
            "-XX:CompileCommand=dontinline,*Subject.called", "-XX:CompileCommand=dontinline,*Subject.recurse",
            "-XX:CompileCommand=inline,*Subject.middle", "-XX:CompileCommand=inline,*Subject.divide")
        .options("interval=1ms,threads,lines,ann,file=" + name + ".collapsed" + options).run();
    return Profile.read(name + ".collapsed");
  }

  private static String at(String method, String line) {
    return new Source("stacks/JavaFramesTest.java").at(SUBJECT + method, line);
  }

  private static long depth(Stack stack) {
    return stack.frames.stream().filter(frame -> frame.name.equals(SUBJECT + "recurse")).count();
  }

  public static class Subject {
    static final int BIG = 1_000_000_007;
    static int value = 1;

    public static void main(String[] args) throws InterruptedException {
      Work.repeat("called", 300, Subject::called);
      Work.repeat("osr", 300, Subject::looping);
      Work.repeat("interpreted", 300, Subject::interpreted);
      Work.repeat("deep", 300, () -> recurse(DEPTH));
    }

    // Integer division, because C1 records scopes only for instructions that can throw.
    static int divide(int x) {
      return (BIG / (BIG / (BIG / (BIG / (BIG / (BIG / (BIG / (BIG / x)))))))) % 1000 + 1; // line: divide
    }

    static int middle(int x) {
      return divide(divide(divide(x))); // line: middle
    }

    static void called() {
      for (int i = 0; i < 20; i++) value = middle(value); // line: called
    }

    // Called once, so only on-stack replacement can get it compiled.
    static void looping() {
      while (Work.running) value = middle(value); // line: looping
    }

    static void interpreted() {
      long x = 0;
      for (int i = 0; i < 100_000; i++) x = x * 31 + i; // line: interpreted
      Work.sink = x;
    }

    static void recurse(int depth) {
      if (depth > 1) {
        recurse(depth - 1);
      } else {
        while (Work.running) Work.compute();
      }
    }
  }
}
