/** A program that does nothing, so that all that a profiler adds to it is start and stop. */
public final class Empty {
  private Empty() {
  }

  public static void main(String[] args) {
  }
}
