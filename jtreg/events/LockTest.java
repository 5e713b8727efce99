/*
 * @test
 * @summary Time waiting for each kind of lock agrees with the waiters' own clocks, on virtual threads too
 * @library /lib
 * @build hotseam.* Contender
 * @run main/native LockTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Source;
import hotseam.Stack;

public class LockTest {
  private static final String OPTIONS = "lock=10ms,file=lock.hsr";
  private static final String LOCKS = "java/util/concurrent/locks/";
  private static final Source SOURCE = new Source("events/Contender.java");
  private static final double VERSION = Double.parseDouble(System.getProperty("java.specification.version"));
  private static final boolean HAS_VIRTUAL = VERSION >= 21;

  private final Check check;
  private final Child child;
  private final Profile profile;
  private final String how;

  LockTest(Check check, Child child, Profile profile, String how) {
    this.check = check;
    this.child = child;
    this.profile = profile;
    this.how = how;
  }

  public static void main(String[] args) throws Exception {
    try (Check check = new Check(LockTest.class)) {
      play(check, false);
      play(check, true);
    }
  }

  private static void play(Check check, boolean attaches) throws Exception {
    Launch launch = HAS_VIRTUAL ? new Launch(Contender.class, "virtual") : new Launch(Contender.class);
    launch.flags("-Djdk.virtualThreadScheduler.parallelism=4", "-Xbatch");
    // The JVM then verifies the agent's own class too.
    if (!attaches) launch.flags("-Xverify:all");
    try (Child child = (attaches ? launch.agent(null) : launch.options(OPTIONS)).start()) {
      child.await("the start", () -> child.out().contains("started"));
      // The second run finds the hooks of the first.
      if (attaches) {
        for (String command : new String[] {"start," + OPTIONS, "stop", "start," + OPTIONS}) {
          Jcmd.agentLoad(child, command);
        }
      }
      child.type("\n");
      child.finish(0);
      Check.that(child.out().matches("started\n([a-z ]+=\\d+\n)+finished\n"), "standard output has: " + child.out());
      Profile profile = Profile.convert("lock.hsr", "-e", "lock", "--total", "--lines");
      LockTest test = new LockTest(check, child, profile, attaches ? "by attach, " : "at launch, ");
      test.judge("platform");
      if (HAS_VIRTUAL) test.judge("virtual");
    }
  }

  private void judge(String kind) throws Exception {
    String lock = SOURCE.at("Contender.lock", "lock");
    time(kind + " monitor", "Contender$Door", "Contender.monitor");
    time(kind + " short", "Contender$BusyDoor", "Contender.monitor");
    time(kind + " reentrant", LOCKS + "ReentrantLock$NonfairSync", lock);
    time(kind + " write", LOCKS + "ReentrantReadWriteLock$FairSync", lock);
    time(kind + " stamped", LOCKS + "StampedLock", lock);
    time(kind + " semaphore", "java/util/concurrent/Semaphore$NonfairSync", SOURCE.at("Contender.permit", "permit"));
    time(kind + " own", "Contender$Mutex", SOURCE.at("Contender$Mutex.around", "mutex"));
    if (VERSION <= 11) time(kind + " turns", LOCKS + "StampedLock", LOCKS + "StampedLock.writeLock");
    time(kind + " reentry", "Contender$Bell", SOURCE.at("Contender.monitor", "in monitor"));
    time(kind + " notified", "Contender$Chime", SOURCE.at("Contender.monitor", "in monitor"));
    if (kind.equals("platform")) time(kind + " rung", "Contender$Chime", "java/lang/Object.wait");
    time(kind + " signalled", LOCKS + "ReentrantReadWriteLock$FairSync", "Contender.lock");
    Profile idle = profile.thread(kind + " idle").where(stack -> stack.text.contains(".park"));
    Check.that(idle.count() == 0, "an idle thread has waited for a lock:" + idle.heaviest());
    check.share(how + kind + ", whole stacks with no frame of the agent's, by time",
        profile.where(stack -> stack.thread.startsWith(kind)), 1, 100, LockTest::isTheProgramsOwn);
  }

  /** A virtual thread that is unmounted has no carrier's frames. */
  static boolean isWhole(Stack stack) {
    return stack.isWhole() || stack.root().name.equals("jdk/internal/vm/Continuation.enter");
  }

  private static boolean isTheProgramsOwn(Stack stack) {
    String waiter = stack.frames.get(stack.frames.size() - 2).name;
    // A thread that has left Java takes its own monitor to end, and may find it held by one that joins it.
    boolean isEnding = stack.leaf().name.equals("java/lang/Thread") && waiter.equals("start_thread");
    return isWhole(stack) && !stack.text.matches(".*;Contender.*(otseam(Hooks|::)|Jvmti).*")
        && (isEnding || waiter.matches("(java|jdk|sun)/.*|Contender.*"));
  }

  private void time(String name, String type, String site) {
    Profile waits = profile.thread(name);
    long nanos = waits.where(stack -> stack.has(site, "...", type, "$")).count();
    long truth = child.value(name);
    double error = 100.0 * (nanos - truth) / truth;
    check.figure(Math.abs(error) <= 10, waits.heaviest(), "%s%s: %d ms for %d ms, %+.1f%% (target 10%%)", how, name,
        nanos / 1_000_000, truth / 1_000_000, error);
  }
}
