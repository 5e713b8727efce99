import hotseam.Jdk;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Makes threads wait for each kind of lock, and prints how long they did by their own clocks. */
public final class Contender {
  private static final int WAITERS = 3;

  private Contender() {}

  static final class Door {}

  static final class BusyDoor {}

  static final class Bell {}

  interface Work {
    void run() throws Exception;
  }

  static final class Chime {}

  /** A lock of the application's own, which does not note its owner. */
  @SuppressWarnings("serial")
  static final class Mutex extends AbstractQueuedSynchronizer {
    @Override
    protected boolean tryAcquire(int unused) {
      return compareAndSetState(0, 1);
    }

    @Override
    protected boolean tryRelease(int unused) {
      return compareAndSetState(1, 0);
    }

    void around(Work work) throws Exception {
      acquire(1); // line: mutex
      work.run();
      release(1);
    }
  }

  interface Play {
    void with(String kind, ThreadFactory threads) throws Exception;
  }

  /** Runs the work with a lock held. */
  interface Guard {
    void around(Work work) throws Exception;
  }

  public static void main(String[] args) throws Exception {
    // So that an attach finds Unsafe.park compiled.
    for (int i = 0; i < 30_000; i++) {
      LockSupport.unpark(Thread.currentThread());
      LockSupport.park(args);
    }
    System.out.println("started");
    new Scanner(System.in).nextLine();
    forEachKind(args, Contender::play);
    System.out.println("finished");
  }

  /** With any argument, for virtual threads too. */
  static void forEachKind(String[] args, Play play) throws Exception {
    play.with("platform", Thread::new);
    if (args.length == 0) return;
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    Object factory = Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    play.with("virtual", (ThreadFactory) factory);
  }

  private static void play(String kind, ThreadFactory threads) throws Exception {
    Door door = new Door();
    BusyDoor busy = new BusyDoor();
    Lock reentrant = new ReentrantLock();
    Lock write = new ReentrantReadWriteLock(true).writeLock();
    StampedLock stamped = new StampedLock();
    Semaphore semaphore = new Semaphore(1);
    contend(kind + " monitor", threads, 1, 60, work -> monitor(door, work));
    contend(kind + " short", threads, 60, 1, work -> monitor(busy, work));
    contend(kind + " reentrant", threads, 1, 60, work -> lock(reentrant, work));
    contend(kind + " write", threads, 1, 60, work -> lock(write, work));
    contend(kind + " stamped", threads, 1, 60, work -> lock(stamped.asWriteLock(), work));
    contend(kind + " semaphore", threads, 1, 60, work -> permit(semaphore, work));
    contend(kind + " own", threads, 1, 60, new Mutex()::around);
    if (Jdk.VERSION <= 11) {
      takeTurns(kind + " turns", threads, stamped.asWriteLock());
    }
    Chime chime = new Chime();
    wake(kind + " notified", threads, work -> monitor(chime, work), chime::wait, chime::notifyAll);
    if (kind.equals("platform")) ring(kind + " rung", threads);
    Condition condition = write.newCondition();
    wake(kind + " signalled", threads, work -> lock(write, work), () -> condition.await(1, TimeUnit.HOURS),
        condition::signalAll);
    Thread idler = start(kind + " idle", threads, () -> {
      new LinkedBlockingQueue<>().poll(30, TimeUnit.MILLISECONDS);
      new CountDownLatch(1).await(30, TimeUnit.MILLISECONDS);
    });
    idler.join();
    reenter(kind + " reentry", threads);
  }

  static void monitor(Object monitor, Work work) throws Exception {
    synchronized (monitor) { // line: monitor
      work.run(); // line: in monitor
    }
  }

  static void lock(Lock lock, Work work) throws Exception {
    lock.lock(); // line: lock
    work.run();
    lock.unlock();
  }

  static void permit(Semaphore semaphore, Work work) throws Exception {
    semaphore.tryAcquire(1, TimeUnit.HOURS); // line: permit
    work.run();
    semaphore.release();
  }

  /** The waiters come one after another, so that their waits overlap and differ. */
  private static void contend(String name, ThreadFactory threads, int rounds, int millis, Guard guard)
      throws Exception {
    AtomicLong waited = new AtomicLong();
    Work waiter = () -> {
      long[] start = new long[1];
      Work stop = () -> waited.addAndGet(System.nanoTime() - start[0]);
      start[0] = System.nanoTime();
      guard.around(stop);
    };
    // A round of another name comes first, since loading and linking the slow path is not waiting.
    for (int round = -1; round < rounds; round++) {
      boolean counts = round >= 0;
      if (round == 0) waited.set(0);
      List<Thread> waiters = new ArrayList<>();
      guard.around(() -> {
        for (int i = 0; i < WAITERS; i++) {
          Thread thread = start(counts ? name : "rehearsal", threads, waiter);
          waiters.add(thread);
          while (thread.getState() == Thread.State.RUNNABLE) Thread.sleep(1);
          Thread.sleep(counts ? millis : 1);
        }
      });
      for (Thread thread : waiters) thread.join();
    }
    System.out.println(name + "=" + waited);
  }

  /** A wait that times out while another thread has the monitor. */
  private static void reenter(String name, ThreadFactory threads) throws Exception {
    Bell bell = new Bell();
    CountDownLatch hasMonitor = new CountDownLatch(1);
    AtomicLong timeout = new AtomicLong();
    AtomicLong end = new AtomicLong();
    Thread sleeper = start(name, threads, () -> monitor(bell, () -> {
      bell.wait(1); // The first timeout of a virtual thread is late.
      hasMonitor.countDown();
      timeout.set(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(200));
      bell.wait(200);
      end.set(System.nanoTime());
    }));
    hasMonitor.await();
    monitor(bell, () -> Thread.sleep(900));
    sleeper.join();
    System.out.println(name + "=" + (end.get() - timeout.get()));
  }

  /** Sleepers are woken by a thread that then keeps their lock. */
  private static void wake(String name, ThreadFactory threads, Guard guard, Work sleep, Work wakeAll) throws Exception {
    AtomicLong waited = new AtomicLong();
    AtomicLong woken = new AtomicLong();
    CountDownLatch haveLock = new CountDownLatch(WAITERS);
    List<Thread> sleepers = new ArrayList<>();
    for (int i = 0; i < WAITERS; i++) {
      sleepers.add(start(name, threads, () -> guard.around(() -> {
        haveLock.countDown();
        sleep.run();
        waited.addAndGet(System.nanoTime() - woken.get());
      })));
      while (haveLock.getCount() == WAITERS - i) Thread.sleep(1);
    }
    // This part is no wait for the lock.
    Thread.sleep(100);
    guard.around(() -> {
      woken.set(System.nanoTime());
      wakeAll.run();
      Thread.sleep(400);
    });
    for (Thread thread : sleepers) thread.join();
    System.out.println(name + "=" + waited);
  }

  /** Many waits after a notify, each too short for sampling to get their sum right. */
  private static void ring(String name, ThreadFactory threads) throws Exception {
    Chime chime = new Chime();
    AtomicLong waited = new AtomicLong();
    AtomicLong rung = new AtomicLong();
    Semaphore isAsleep = new Semaphore(0);
    int rounds = 20;
    Thread sleeper = start(name, threads, () -> monitor(chime, () -> {
      for (int i = 0; i < rounds; i++) {
        isAsleep.release();
        chime.wait();
        waited.addAndGet(System.nanoTime() - rung.get());
      }
    }));
    for (int i = 0; i < rounds; i++) {
      isAsleep.acquire();
      Thread.sleep(1);
      synchronized (chime) {
        chime.notify();
        rung.set(System.nanoTime());
        // Long beside the wait for a processor that may follow.
        Thread.sleep(15);
      }
    }
    sleeper.join();
    System.out.println(name + "=" + waited);
  }

  /** Threads take turns so quickly that, on JDK 8 and 11, the next in line spins for much of its wait. */
  private static void takeTurns(String name, ThreadFactory threads, Lock lock) throws Exception {
    AtomicLong waited = new AtomicLong();
    List<Thread> takers = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      takers.add(start(name, threads, () -> {
        for (int turn = 0; turn < 60; turn++) {
          long start = System.nanoTime();
          lock.lock();
          waited.addAndGet(System.nanoTime() - start);
          Thread.sleep(2);
          lock.unlock();
          Thread.sleep(1);
        }
      }));
    }
    for (Thread thread : takers) thread.join();
    System.out.println(name + "=" + waited);
  }

  static Thread start(String name, ThreadFactory threads, Work work) {
    Thread thread = threads.newThread(() -> {
      try {
        work.run();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    });
    thread.setName(name);
    thread.start();
    return thread;
  }
}
