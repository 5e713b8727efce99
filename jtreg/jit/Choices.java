import hotseam.Work;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Random;
import java.util.function.LongUnaryOperator;

/** Each method here has one call that the JIT leaves, for the reason in its name. It runs until it gets input. */
public class Choices {
  static final String[] FLAGS = {"-XX:FreqInlineSize=100", "-XX:InlineSmallCode=600", "-XX:MaxInlineLevel=3",
    "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Choices::kept", "-XX:CompileCommand=exclude,*.excluded",
    "-XX:CompileCommand=dontinline,Choices.call*", "-Xbatch"};

  private static final Shape[] SHAPES = new Shape[256];
  private static final long[] TABLE = new long[64];
  private static MethodHandle handle;

  interface Shape {
    long area();
  }

  static class Figure implements ManyInterfaces.Level40 {}

  static final class Square extends Figure implements Shape {
    @Override
    public long area() {
      return 1;
    }
  }

  static final class Circle extends Figure implements Shape {
    @Override
    public long area() {
      return 2;
    }
  }

  static final class Star extends Figure implements Shape {
    @Override
    public long area() {
      return 3;
    }
  }

  static long callMegamorphic(long v) {
    long sum = v;
    for (Shape shape : SHAPES) sum += shape.area(); // line: megamorphic
    return sum;
  }

  static long big(long v) {
    long a = (v * 31 + (v >>> 7)) ^ (v * 37 + (v >>> 9)) ^ (v * 41 + (v >>> 11)) ^ (v * 43 + (v >>> 13));
    long b = (a * 31 + (a >>> 7)) ^ (a * 37 + (a >>> 9)) ^ (a * 41 + (a >>> 11)) ^ (a * 43 + (a >>> 13));
    return (b * 31 + (b >>> 7)) ^ (b * 37 + (b >>> 9)) ^ (b * 41 + (b >>> 11)) ^ (b * 43 + (b >>> 13));
  }

  static long callTooBig(long v) {
    return big(v) + 1; // line: too-big
  }

  static long mixed(long v) {
    return TABLE[(int) v & 63] + (v * 31 + (v >>> 7) ^ v * 37 + (v >>> 9) ^ v * 41 + (v >>> 11)) / (v | 1);
  }

  static long wide(long v) {
    return mixed(mixed(mixed(mixed(mixed(mixed(mixed(mixed(mixed(mixed(mixed(mixed(v))))))))))));
  }

  static long callCompiledBig(long v) {
    return wide(v) + 1; // line: already-compiled-big
  }

  static long first(long v) {
    return second(v) + 1;
  }

  static long second(long v) {
    return third(v) + 2;
  }

  static long third(long v) {
    return fourth(v) + 3;
  }

  static long fourth(long v) {
    return fifth(v) + 4; // line: too-deep
  }

  static long fifth(long v) {
    return 1_000_000_007 / (v | 1) * v;
  }

  static long callTooDeep(long v) {
    return first(v) + 1;
  }

  static long kept(long v) {
    return 1_000_000_007 / (v | 1) * v;
  }

  static long callForbidden(long v) {
    return kept(v) + 1; // line: forbidden
  }

  static long callNative(long v) {
    return Runtime.getRuntime().maxMemory() + v; // line: native
  }

  static long callHandle(long v) {
    try {
      return (long) handle.invokeExact(v); // line: method-handle
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  /** Its loop is not counted, so it has a poll with every collector. */
  static long callNothing(long v) {
    long value = v | 1;
    for (; (value & 0x70) != 0; value = value * 31 + (value >>> 7) + 1) {
      if (TABLE[(int) value & 63] == 42) Work.sink = System.nanoTime(); // line: trap
    }
    return value;
  }

  static long excluded(long v) {
    return v * 31 + (v >>> 7) ^ v * 37 + (v >>> 9) ^ v * 41 + (v >>> 11);
  }

  private static void repeat(LongUnaryOperator step, long nanos) {
    long until = System.nanoTime() + nanos;
    while (System.nanoTime() < until) {
      long v = Work.sink;
      for (int i = 0; i < 100; i++) v = step.applyAsLong(v + i); // line: lambdas
      Work.sink = v;
    }
  }

  public static void main(String[] args) throws Exception {
    // The classes follow a pattern, so that mispredicted jumps favour none of them.
    for (int i = 0; i < SHAPES.length; i++) {
      SHAPES[i] = i % 2 == 0 ? new Square() : i % 4 == 1 ? new Circle() : new Star();
    }
    for (int i = 0; i < TABLE.length; i++) TABLE[i] = new Random(i).nextLong();
    handle = MethodHandles.lookup().findStatic(Choices.class, "big", MethodType.methodType(long.class, long.class));
    for (int i = 0; i < 100_000; i++) Work.sink += wide(i);
    LongUnaryOperator[] steps = {Choices::callMegamorphic, Choices::callTooBig, Choices::callCompiledBig,
      Choices::callTooDeep, Choices::callForbidden, Choices::callNative, Choices::callHandle, Choices::callNothing,
      Choices::excluded, (LongUnaryOperator) Class.forName("Huge").getConstructor().newInstance()};
    for (int i = 0; i < 20_000; i++) {
      for (int step = 0; step < steps.length - 1; step++) Work.sink += steps[step].applyAsLong(i);
    }
    for (LongUnaryOperator step : steps) repeat(step, 20_000_000);
    System.out.println("warm");
    while (System.in.available() == 0) {
      for (LongUnaryOperator step : steps) repeat(step, step == steps[0] ? 30_000_000 : 5_000_000);
    }
  }
}
