/*
 * @test
 * @summary Non-ASCII names and names of 10 KB and more come out whole
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Chore ClassCopies
 * @run main NamesTest
 */

import hotseam.Launch;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Collections;
import java.util.function.LongSupplier;

public class NamesTest {
  /** Characters of two and three bytes, and one that the JVM keeps as a pair of surrogates. */
  private static final String MIXED = "gr\u00f6\u00dfe\u8a08\u7b97\ud835\udcb3";
  private static final String CLASS = "Klasse" + MIXED;
  private static final String[] METHODS = {MIXED, times(10_240, "m") + "a", times(10_240, "m") + "b",
    times(1024, MIXED), times(65_535, "z")};

  public static void main(String[] args) throws Exception {
    String[] frames = Arrays.stream(METHODS).map(method -> CLASS + "." + method).toArray(String[]::new);
    try (Stress stress = new Stress(NamesTest.class)) {
      long answer = METHODS.length * Chore.work(Chore.ROUNDS / 2);
      Stress.Run run = stress.run("names", new Launch(Subject.class), answer, frames);
      Stress.checkFrames(run.profile.thread(MIXED), frames);
      stress.check.share("work under its name", run.profile.where(stack -> stack.has(Chore.FRAME)), 500, 99.5,
          stack -> Arrays.stream(frames).anyMatch(frame -> stack.has(CLASS + ".getAsLong", frame, Chore.FRAME)));
    }
  }

  private static String times(int count, String text) {
    return String.join("", Collections.nCopies(count, text));
  }

  public static class Subject extends ClassLoader {
    private static long sum;

    public static void main(String[] args) throws Exception {
      for (String method : METHODS) {
        byte[] file = ClassCopies.renamed("Nameless", "Nameless", CLASS, "placeholder", method);
        Class<?> copy = new Subject().defineClass(null, file, 0, file.length);
        Constructor<?> constructor = copy.getDeclaredConstructor();
        constructor.setAccessible(true);
        LongSupplier work = (LongSupplier) constructor.newInstance();
        Thread thread = new Thread(() -> sum += work.getAsLong(), MIXED);
        thread.start();
        thread.join();
      }
      Stress.report(sum);
    }
  }
}

class Nameless implements LongSupplier {
  @Override
  public long getAsLong() {
    return placeholder();
  }

  long placeholder() {
    return Chore.work(Chore.ROUNDS / 2);
  }
}
