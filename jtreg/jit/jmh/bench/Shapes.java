package bench;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** It does other work while it warms up, which must not be in the profile. */
@State(Scope.Thread)
public class Shapes {
  @Param({"1", "3 kinds, 100%"})
  public String kinds;

  private final Comparable<?>[] values = new Comparable<?>[300];

  @Setup
  public void fill() {
    for (int i = 0; i < values.length; i++) {
      int kind = i % (kinds.charAt(0) - '0');
      values[i] = kind == 0 ? (Comparable<?>) i : kind == 1 ? (Comparable<?>) (long) i : (Comparable<?>) (double) i;
    }
  }

  @Benchmark
  public long sum(IterationParams iteration) {
    long sum = iteration.getType() == IterationType.WARMUP ? onlyInWarmUp() : 0;
    for (Comparable<?> value : values) sum += ((Number) value).longValue(); // line: call
    return sum;
  }

  @CompilerControl(CompilerControl.Mode.DONT_INLINE)
  private long onlyInWarmUp() {
    long value = values.length;
    for (int i = 0; i < 1000; i++) value = value * 31 + (value >>> 7);
    return value;
  }
}
