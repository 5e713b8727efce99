/*
 * @test
 * @summary Methods of classes that are unloaded at once keep their names
 * @key stress
 * @library /lib
 * @build hotseam.* Stress
 * @run main UnloadingTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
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
      stress.check.share("named", inside, 1500, 99.9, stack -> callee(stack).matches(".*\\$Copy\\d{4}\\.applyAsLong"));
      // A class takes the memory of one that was unloaded, and must not take its name too.
      long names = inside.stacks.stream().map(UnloadingTest::callee).distinct().count();
      stress.check.figure(names >= CLASSES * 9 / 10, "", "distinct names: %d of %d (target 90%%)", names, CLASSES);
    }
  }

  /** The frame that the caller has called, unless that is none or the JVM's own code. */
  private static String callee(Stack stack) {
    for (int i = 1; i < stack.frames.size(); i++) {
      String name = stack.frames.get(i).name;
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

  private static class Loader extends ClassLoader {
    /** A copy under a name of its own, which is as long as the original's. */
    LongUnaryOperator copy(String original, int number) throws ReflectiveOperationException {
      byte[] bytes = original.replace("Fleeting", "Copy" + (1000 + number)).getBytes(StandardCharsets.ISO_8859_1);
      return (LongUnaryOperator) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
    }
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      String folder = Paths.get(Subject.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
      String original = new String(
          Files.readAllBytes(Paths.get(folder, "UnloadingTest$Fleeting.class")), StandardCharsets.ISO_8859_1);
      long value = 0;
      for (int i = 1; i <= CLASSES; i++) {
        value = call(new Loader().copy(original, i), value);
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
