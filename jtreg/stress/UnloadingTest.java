/*
 * @test
 * @summary Methods of classes that are unloaded at once keep their names
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Copies
 * @run main UnloadingTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import java.lang.management.ManagementFactory;
import java.util.function.LongUnaryOperator;

public class UnloadingTest {
  private static final int CLASSES = Stress.scaled(400);
  private static final int CLASSES_A_COLLECTION = 20;
  private static final int STEPS = 100_000;
  private static final String CALLER = "UnloadingTest$Subject.call";

  public static void main(String[] args) throws Exception {
    long answer = 0;
    for (int i = 0; i < CLASSES; i++) answer = new Fleeting().applyAsLong(answer);

    try (Stress stress = new Stress(UnloadingTest.class)) {
      Stress.Run run = stress.run("unloading", new Launch(Subject.class), answer, CALLER);
      long unloaded = run.child.value("unloaded");
      Check.that(unloaded >= CLASSES * 9 / 10, "only " + unloaded + " classes were unloaded");
      Profile inside = run.profile.where(stack -> !callee(stack).isEmpty());
      stress.check.share("named", inside, 1000, 99.9, stack -> callee(stack).matches(".*\\$Fle\\d{5}\\.applyAsLong"));
      // A class takes the memory of one that was unloaded, and must not take its name too.
      long names = inside.stacks.stream().map(UnloadingTest::callee).distinct().count();
      stress.checkMostSeen("distinct names", names, CLASSES);
    }
  }

  /** The frame that the caller has called, unless that is none, the JVM's own code or the tracer's. */
  private static String callee(Stack stack) {
    for (int i = 1; i < stack.frames.size(); i++) {
      String name = stack.frames.get(i).name;
      if (name.startsWith("java/lang/HotseamSpans.")) break;
      if (stack.frames.get(i - 1).name.equals(CALLER) && name.matches(".*[.\\[].*")) return name;
    }
    return "";
  }

  public static class Fleeting implements LongUnaryOperator {
    @Override
    public long applyAsLong(long seed) {
      long value = seed;
      for (int i = 0; i < STEPS; i++) value = value * 31 + (value >>> 7) + i;
      return value;
    }
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      Copies copies = new Copies("UnloadingTest$Fleeting");
      long value = 0;
      for (int i = 1; i <= CLASSES; i++) {
        value = call(copies.make(i), value);
        if (i % CLASSES_A_COLLECTION == 0) System.gc();
      }
      System.out.println("unloaded=" + ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
      Stress.report(value);
    }

    static long call(LongUnaryOperator operator, long value) {
      return operator.applyAsLong(value);
    }
  }
}
