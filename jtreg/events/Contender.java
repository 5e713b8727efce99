import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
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
    play("platform", Thread::new);
    if (args.length != 0) {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      play("virtual", (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder));
    }
    System.out.println("finished");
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

  private static Thread start(String name, ThreadFactory threads, Work work) {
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
