import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongUnaryOperator;

/** A trap springs only once, so this keeps compiled copies of one class, and takes the next after each. */
final class Prices {
  private final Deque<LongUnaryOperator> spares = new ArrayDeque<>();
  private LongUnaryOperator current = new Formula();

  public static final class Formula implements LongUnaryOperator {
    @Override
    public long applyAsLong(long steps) {
      long value = steps;
      if (steps < 0) value = -steps; // line: trap
      for (long left = value; left > 0; left--) {
        value = (value ^ 1) + (left | 2) - (left & 4) + (left ^ 8) - (left | 16) + (left & 32) - (left ^ 64);
      }
      return value;
    }
  }

  void prepare(int copies) throws Exception {
    URL[] classes = {Prices.class.getProtectionDomain().getCodeSource().getLocation()};
    for (int i = 0; i < copies; i++) {
      Class<?> copy = new URLClassLoader(classes, null).loadClass(Formula.class.getName());
      spares.add((LongUnaryOperator) copy.getConstructor().newInstance());
    }
    CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
    for (long quietRounds = 0; quietRounds < 15;) {
      long before = jit.getTotalCompilationTime();
      for (LongUnaryOperator spare : spares) {
        for (int call = 0; call < 2000; call++) spare.applyAsLong(20);
      }
      Thread.sleep(20);
      quietRounds = jit.getTotalCompilationTime() == before ? quietRounds + 1 : 0;
    }
    current = spares.remove();
  }

  long price(boolean isRefund) {
    long price = current.applyAsLong(isRefund ? -500_000 : 500_000);
    if (isRefund) current = spares.remove();
    return price;
  }
}
