/*
 * @test
 * @summary Methods that are retransformed while they run keep whole stacks, under their present names
 * @key stress
 * @library /lib
 * @build hotseam.* Stress ClassCopies
 * @run main RetransformTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Work;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

public class RetransformTest {
  private static final int VERSIONS = Stress.scaled(30);
  private static final String TARGET = "RetransformTest$Target";

  public static void main(String[] args) throws Exception {
    String other = Launch.javaAgent(Subject.class);

    long answer = new Target().run(new Semaphore(0));
    try (Stress stress = new Stress(RetransformTest.class)) {
      Stress.Run run = stress.run("retransform", new Launch(Subject.class).flags(other), answer,
          TARGET + ".even", TARGET + ".odd", "sun/instrument/InstrumentationImpl.retransformClasses");
      Profile worker = run.profile.thread("worker").where(Stack::isSampled);
      stress.check.share("whole stacks", worker, 1000, 99, Stack::isWhole);
      Check.that(!run.child.err().contains("taken over parking"), "the hook for locks was lost: " + run.child.err());
    }
  }

  /** Every other version has the names of two methods swapped, so only a new version's samples can show `odd`. */
  public static class Target {
    /** It stays on the stack, as an obsolete method, through all versions. */
    long run(Semaphore progress) {
      long value = 0;
      for (int i = 0; i < VERSIONS; i++) {
        progress.release();
        for (int call = 0; call < 500; call++) value = step(value);
      }
      return value;
    }

    long step(long value) {
      return even(value);
    }

    long even(long seed) {
      long value = seed;
      for (int i = 0; i < 20_000; i++) value = value * 31 + (value >>> 7) + i;
      return value;
    }

    /** The same, since a `step` that was entered before a swap calls the other one after it. */
    long odd(long seed) {
      long value = seed;
      for (int i = 0; i < 20_000; i++) value = value * 31 + (value >>> 7) + i;
      return value;
    }
  }

  public static class Subject implements ClassFileTransformer {
    private static Instrumentation instrumentation;
    private static byte[] next;
    private static long answer;

    public static void premain(String options, Instrumentation given) {
      instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
      byte[][] versions = {ClassCopies.renamed(TARGET, "even", "spare", "odd", "even", "spare", "odd"),
        ClassCopies.renamed(TARGET)};
      Target target = new Target();
      instrumentation.addTransformer(new Subject(), true);
      Semaphore progress = new Semaphore(0);
      Thread worker = new Thread(() -> answer = target.run(progress), "worker");
      worker.start();
      for (int i = 0; i < VERSIONS; i++) {
        progress.acquire();
        next = versions[i % 2];
        instrumentation.retransformClasses(Target.class);
        // The agent has edited the first, and reads the second's objects.
        if (i % 10 == 5) instrumentation.retransformClasses(LockSupport.class, Thread.class);
      }
      worker.join();
      // However far the worker was ahead, each version gets to run.
      for (byte[] version : versions) {
        next = version;
        instrumentation.retransformClasses(Target.class);
        for (int call = 0; call < 1000; call++) Work.sink += target.step(call);
      }
      // All of that may have fallen between two ticks of a timer.
      long until = Work.cpuNanos(Thread.currentThread()) + 200_000_000;
      while (Work.cpuNanos(Thread.currentThread()) < until) instrumentation.retransformClasses(Target.class);
      Stress.report(answer);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] file) {
      return type == Target.class ? next : null;
    }
  }
}
