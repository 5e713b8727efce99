import java.util.concurrent.Callable;

/** It is loaded after tracing has begun. The bridge that javac adds for `call` must not count as a second call. */
public final class Late implements Callable<Long> {
  @Override
  public Long call() {
    try {
      return (long) Traced.throwsIfOdd(1);
    } catch (IllegalStateException e) {
      return (long) e.getStackTrace()[0].getLineNumber();
    }
  }
}
