/*
 * @test
 * @summary The process ends from any thread at any moment, with its status and its profile
 * @key stress
 * @library /lib
 * @build hotseam.* Stress Chore Neighbours
 * @run main/native ExitTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.Executor;

public class ExitTest {
  private static final int STATUS = Neighbours.EXIT_STATUS;

  enum Way { SYSTEM, HALT, NATIVE, UNATTACHED, HALT_IN_HOOK, SYSTEM_AND_HALT }

  enum Caller { MAIN, JAVA, ATTACHED }

  public static void main(String[] args) throws Exception {
    Random random = new Random(Stress.JDK);
    try (Stress stress = new Stress(ExitTest.class)) {
      for (int pass = 0; pass < Stress.SCALE; pass++) {
        for (Way way : Way.values()) {
          Caller caller = Caller.values()[(way.ordinal() + pass + Stress.JDK) % Caller.values().length];
          fromTheProgram(stress, way, caller, random.nextInt(3) == 0 ? 0 : random.nextInt(300));
        }
        whileTheJvmStarts(pass == 0 ? 0 : random.nextInt(5_000));
        whileTheJvmStarts(random.nextInt(80_000));
        whileTheAgentLoads(random.nextInt(5_000));
        whileTheAgentLoads(random.nextInt(20_000));
      }
    }
  }

  private static Child end(String name, Launch launch, String firstAgentsOptions) throws Exception {
    Neighbours.withFirstFlag(launch, Neighbours.agent(firstAgentsOptions));
    Child child = launch.options(Stress.options(name)).start();
    Stress.awaitEnd(child, STATUS);
    return child;
  }

  private static void fromTheProgram(Stress stress, Way way, Caller caller, int rounds) throws Exception {
    String name = way + "-" + caller + "-" + rounds;
    boolean isNative = way == Way.NATIVE || way == Way.UNATTACHED;
    Launch launch = new Launch(Subject.class, "" + way, "" + caller, "" + rounds);
    Child child = end(name, launch, isNative ? "nodestructors" : "-");
    Stress.checkAnswer(child, Chore.work(rounds));
    checkClosed(name, child);
    Profile profile = Profile.read(name + ".collapsed");
    Stress.checkFrames(profile, "ExitTest$Subject.main");
    Stress.checkReported(name + ".hsr", child, profile);
    // Other threads work on after the subject's account, so that is only the least that there must be.
    stress.checkCpuTimeBetween(name, profile.count() * Stress.INTERVAL_NANOS, child.value("cpu"), Long.MAX_VALUE);
  }

  /** The delay counts from when the agent has been loaded. */
  private static void whileTheJvmStarts(int micros) throws Exception {
    String name = "starting-" + micros;
    checkClosed(name, end(name, new Launch(Endless.class).flags(Neighbours.agent("exit=" + micros)), "nodestructors"));
  }

  /** The run may not have begun, so there need be no profile. */
  private static void whileTheAgentLoads(int micros) throws Exception {
    end("loading-" + micros, new Launch(Endless.class), "nodestructors,exit=" + micros);
  }

  private static void checkClosed(String name, Child child) {
    Check.that(new File(name + ".collapsed").exists() && !child.err().matches("(?s).*(cut short|is kept|gave up).*"),
        name + " has no finished profile: " + child.err());
  }

  public static class Endless {
    public static void main(String[] args) throws InterruptedException {
      Thread.currentThread().join();
    }
  }

  public static class Subject {
    private static final Object MONITOR = new Object();

    public static void main(String[] args) throws Exception {
      Neighbours.load();
      for (int i = 0; i < 2; i++) new Thread(Subject::keepEveryHookBusy).start();
      Way way = Way.valueOf(args[0]);
      long answer = Chore.work(Integer.parseInt(args[2]));
      Executor[] callers = {Runnable::run, task -> new Thread(task).start(), Neighbours::runOnNativeThread};
      callers[Caller.valueOf(args[1]).ordinal()].execute(() -> leave(way, answer));
    }

    private static void leave(Way way, long answer) {
      try {
        Stress.report(answer);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      Runtime runtime = Runtime.getRuntime();
      if (way == Way.NATIVE) Neighbours.exit();
      if (way == Way.HALT) runtime.halt(STATUS);
      if (way == Way.HALT_IN_HOOK) runtime.addShutdownHook(new Thread(() -> runtime.halt(STATUS)));
      if (way == Way.SYSTEM_AND_HALT) new Thread(() -> runtime.halt(STATUS)).start();
      if (way == Way.UNATTACHED) {
        Neighbours.exitOnNativeThread();
      } else {
        System.exit(STATUS);
      }
    }

    /** It sleeps much, since after a native exit it goes on for as long as the conversion takes. */
    private static void keepEveryHookBusy() {
      try {
        while (true) {
          synchronized (MONITOR) {
            Thread brief = new Thread(() -> ByteBuffer.allocateDirect(1 << 16).put(new byte[1 << 16]));
            brief.start();
            brief.join();
            Thread.sleep(2);
          }
        }
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
