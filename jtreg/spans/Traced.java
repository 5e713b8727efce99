import hotseam.Work;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;

/** Calls each kind of method a known number of times, for each line of input, and prints an answer. */
public final class Traced {
  static final int CALLS = 30_000;
  static final int DEPTH = 40;
  static final int NAPS = 5;
  static final int NAP_MILLIS = 60;

  private final long seed;

  private Traced(long seed) {
    this.seed = seed > 0 ? seed : -seed;
  }

  public static void main(String[] args) throws Exception {
    System.out.println("ready");
    int round = 0;
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
      Callable<?> late = (Callable<?>) Class.forName("Late").getConstructor().newInstance();
      long answer = new Traced(7).play() + (Long) late.call();
      Vault.contend();
      System.out.println("answer" + ++round + "=" + Math.abs(answer));
    }
  }

  private long play() {
    long sum = seed;
    for (int i = 0; i < CALLS; i++) {
      sum += overloaded(i) + (long) overloaded(i, 0.5) + switches(i) + new Traced(-i).seed;
      try {
        sum += throwsIfOdd(i);
      } catch (IllegalStateException e) {
        sum++;
      }
    }
    return sum + recursive(DEPTH);
  }

  static int overloaded(int value) {
    return value * 3;
  }

  static double overloaded(long value, double factor) {
    return value % 2 == 0 ? value * factor : factor;
  }

  static int throwsIfOdd(int value) {
    if (value % 2 != 0) throw new IllegalStateException(); // line: throw
    return value;
  }

  int switches(int value) {
    switch (value % 4) {
      case 0:
        return 1;
      case 1:
      case 2:
        break;
      default:
        value++;
    }
    try {
      switch (value) {
        case 10:
          return 100 / (value - 10);
        case 10_000:
          return 3;
        default:
          return 4;
      }
    } catch (ArithmeticException e) {
      return 5;
    } finally {
      Work.sink++;
    }
  }

  static long recursive(int depth) {
    return depth == 1 ? 1 : depth + recursive(depth - 1);
  }

  /** Nearly all the time of a slow `open` passes before its first instruction. */
  static final class Vault {
    synchronized void open() {
      Work.sink++;
    }

    static void contend() throws InterruptedException {
      Vault vault = new Vault();
      for (int i = 0; i < NAPS; i++) {
        Semaphore held = new Semaphore(0);
        new Thread(() -> vault.keep(held), "keeper").start();
        held.acquire();
        for (int call = 0; call < 20; call++) vault.open();
      }
    }

    private synchronized void keep(Semaphore held) {
      held.release();
      try {
        Thread.sleep(NAP_MILLIS); // line: keep
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
