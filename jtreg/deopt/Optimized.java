import java.lang.management.ManagementFactory;

/** Work that depends on inlining, escape analysis and fast exceptions. It prints what its compiled loop allocates. */
public final class Optimized {
  private static final int ROUNDS = 30_000;
  private static final Shape[] SHAPES = {new Square(), new Circle()};

  private static long sink;

  private Optimized() {}

  public static void main(String[] args) {
    com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long self = Thread.currentThread().getId();
    for (int i = 0; i < ROUNDS; i++) sink += walk(10) + area(i) + divide(i, i % 4);

    long start = threads.getThreadAllocatedBytes(self);
    long before = threads.getThreadAllocatedBytes(self);
    sink += walk(1_000_000);
    long after = threads.getThreadAllocatedBytes(self);
    // On some JDKs the question itself allocates.
    System.out.println("allocated=" + (after - before - (before - start)));
  }

  static long walk(int steps) {
    long sum = 0;
    for (int i = 0; i < steps; i++) {
      Point point = new Point(i, 1).plus(new Point(2, i));
      sum += point.lengthSquared();
    }
    return sum;
  }

  static int area(int size) {
    return SHAPES[size & 1].area(size);
  }

  static int divide(int dividend, int divisor) {
    try {
      return dividend / divisor;
    } catch (ArithmeticException e) {
      return 0;
    }
  }

  static final class Point {
    private final int x;
    private final int y;

    Point(int x, int y) {
      this.x = x;
      this.y = y;
    }

    Point plus(Point other) {
      return new Point(x + other.x, y + other.y);
    }

    synchronized int lengthSquared() {
      return x * x + y * y;
    }
  }

  interface Shape {
    int area(int size);
  }

  static final class Square implements Shape {
    @Override
    public int area(int size) {
      return size * size;
    }
  }

  static final class Circle implements Shape {
    @Override
    public int area(int size) {
      return 3 * size * size;
    }
  }
}
