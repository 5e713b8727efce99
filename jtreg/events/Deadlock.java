import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;

/** Leaves threads waiting for each kind of lock that the main thread keeps. A line of input makes it release them. */
public final class Deadlock {
  private static final List<Thread> WAITERS = new ArrayList<>();
  private static final Door DOOR = new Door();
  private static final Bell BELL = new Bell();
  private static final Lock LOCK = new ReentrantLock();
  private static final Condition CONDITION = LOCK.newCondition();
  private static final Lock STAMPED = new StampedLock().asWriteLock();

  private Deadlock() {}

  static final class Door {}

  static final class Bell {}

  public static void main(String[] args) throws Exception {
    Scanner input = new Scanner(System.in);
    Contender.forEachKind(args, (kind, threads) -> {
      leave(kind + " notified", threads, () -> Contender.monitor(BELL, BELL::wait));
      leave(kind + " signalled", threads, () -> Contender.lock(LOCK, CONDITION::await));
      Object silent = new Object();
      Lock calm = new ReentrantLock();
      leave(kind + " idle", threads, () -> Contender.monitor(silent, silent::wait));
      leave(kind + " idle", threads, () -> Contender.lock(calm, calm.newCondition()::await));
      leave(kind + " idle", threads, new CountDownLatch(1)::await);
    });
    withAllLocks(() -> {
      BELL.notifyAll();
      CONDITION.signalAll();
      Contender.forEachKind(args, (kind, threads) -> {
        leave(kind + " monitor", threads, () -> Contender.monitor(DOOR, () -> { }));
        leave(kind + " reentrant", threads, () -> Contender.lock(LOCK, () -> { }));
        leave(kind + " stamped", threads, () -> Contender.lock(STAMPED, () -> { }));
      });
      System.out.println("stuck");
      if (!input.hasNextLine()) System.exit(0);
    });
    for (Thread thread : WAITERS) {
      if (!thread.getName().endsWith("idle")) thread.join();
    }
    System.out.println("free");
    Thread.sleep(Long.MAX_VALUE);
  }

  private static void withAllLocks(Contender.Work work) throws Exception {
    Contender.monitor(DOOR,
        () -> Contender.monitor(BELL, () -> Contender.lock(LOCK, () -> Contender.lock(STAMPED, work))));
  }

  private static void leave(String name, ThreadFactory threads, Contender.Work work) throws Exception {
    Thread thread = Contender.start(name, threads, work);
    WAITERS.add(thread);
    // Twice, since it may also block briefly as it loads a class.
    for (int still = 0; still < 2; still = thread.getState() == Thread.State.RUNNABLE ? 0 : still + 1) Thread.sleep(2);
  }
}
