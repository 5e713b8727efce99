import hotseam.Launch;
import java.io.IOException;

/** Ordinary work with a known answer, for scenarios whose point lies elsewhere. It is a subject too. */
public final class Chore {
  public static final String FRAME = "Chore.work";
  public static final int ROUNDS = Stress.scaled(400);

  private static volatile long[] kept;

  private Chore() {}

  public static Launch launch() {
    return new Launch(Chore.class);
  }

  public static long answer() {
    return work(ROUNDS);
  }

  public static void main(String[] args) throws IOException {
    Stress.report(answer());
  }

  /** A round takes about a quarter of a millisecond. */
  public static long work(int rounds) {
    long value = 1;
    for (int round = 0; round < rounds; round++) {
      long[] cells = new long[1024];
      for (int i = 0; i < 200_000; i++) value = value * 31 + (value >>> 7) + i;
      cells[round % cells.length] = value;
      kept = cells;
    }
    return value;
  }
}
