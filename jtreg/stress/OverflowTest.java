/*
 * @test
 * @summary Threads overflow the smallest stack and a large one over and over, and each stack that was cut is marked
 * @key stress
 * @library /lib
 * @build hotseam.* Stress
 * @run main OverflowTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class OverflowTest {
  private static final long WORK_NANOS = Stress.scaled(500) * 1_000_000L;
  private static final String OUTERMOST = "OverflowTest$Subject.overflow";
  private static final String RECURSION = "OverflowTest$Subject.dive";

  public static void main(String[] args) throws Exception {
    String smallest = smallestStack();
    try (Stress stress = new Stress(OverflowTest.class)) {
      Launch launch = new Launch(Subject.class).flags("-Xss" + smallest);
      Profile diving = stress.run("overflow", launch, 2, OUTERMOST, RECURSION).profile.where(s -> s.has(RECURSION));
      stress.fineShare("-Xss" + smallest + ", whole or truncated", diving.thread("smallest"), 1000, 99.5,
          stack -> stack.isWhole() || isTruncated(stack));
      stress.fineShare("large stack, whole or truncated", diving.thread("large"), 1000, 99.5,
          stack -> stack.isWhole() || isTruncated(stack));
      stress.check.share("cut stacks, marked", diving.where(stack -> !stack.has(OUTERMOST)), 500, 100,
          stack -> isTruncated(stack) || stack.root().name.startsWith("[broken"));
      stress.check.share("stacks that are not cut, unmarked", diving.where(Stack::isWhole), 10, 100,
          stack -> stack.has(OUTERMOST));
    }
  }

  private static boolean isTruncated(Stack stack) {
    return stack.root().name.equals("[truncated]");
  }

  private static String smallestStack() throws Exception {
    Child refusal = new Launch("-version").agent(null).flags("-Xss1k").start().finish(1);
    Matcher size = Pattern.compile("at least (\\d+k)").matcher(refusal.out());
    Check.that(size.find(), "the JVM does not name its smallest stack: " + refusal.out());
    return size.group(1);
  }

  public static class Subject {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final AtomicLong SOUND_THREADS = new AtomicLong();

    public static void main(String[] args) throws Exception {
      Runnable body = Subject::overflow;
      for (Thread thread : new Thread[] {new Thread(body, "smallest"), new Thread(null, body, "large", 1 << 20)}) {
        thread.start();
        thread.join();
      }
      Stress.report(SOUND_THREADS.get());
    }

    /** A thread is sound if each dive ends in the error, with every frame left by its finally clause. */
    static void overflow() {
      int[] open = new int[1];
      while (THREADS.getCurrentThreadCpuTime() < WORK_NANOS) {
        try {
          dive(open);
          return;
        } catch (StackOverflowError e) {
          if (open[0] != 0) return;
        }
      }
      SOUND_THREADS.incrementAndGet();
    }

    static void dive(int[] open) {
      open[0]++;
      try {
        dive(open);
      } finally {
        open[0]--;
      }
    }
  }
}
