import hotseam.Work;
import hotseam.api.Span;
import java.util.Scanner;

/** For each number on its input, makes so many spans of some milliseconds, all inside one that never ends. */
public final class Steady {
  private Steady() {}

  public static void main(String[] args) throws InterruptedException {
    for (Scanner input = new Scanner(System.in); input.hasNextInt();) {
      int count = input.nextInt();
      Span.begin("endless").label("tenant", "acme");
      for (int i = 0; i < count; i++) {
        try (Span span = Span.begin("step")) {
          Work.compute();
          Thread.sleep(5);
        }
      }
      System.out.println("made " + count);
    }
  }
}
