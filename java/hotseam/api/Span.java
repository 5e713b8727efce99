package hotseam.api;

import java.util.concurrent.Callable;

/**
 * A named stretch of one thread's work, such as a request. hotseam counts its durations, gives the samples in it its
 * labels, and explains the slow ones.
 *
 * <pre>{@code
 * try (Span span = Span.begin("checkout").label("tenant", tenant)) {
 *   pool.submit(span.wrap(task));
 * }
 * }</pre>
 *
 * <p>While no profile is being recorded, a span does nothing. No method throws, or allocates but for {@code wrap}.
 *
 * <p>Label and close a span on the thread that began it, which may be a virtual one. Do not use it once it is closed:
 * the object then stands for a later span.
 */
public final class Span implements AutoCloseable {
  /** These two as in agent/signal/span_table.hpp. */
  private static final int LEVELS = 16;
  private static final int THREADS = 1 << 16;

  private static final Span NONE = new Span(0);

  private final int handle;

  private Span(int handle) {
    this.handle = handle;
  }

  /** One object for each handle. Only the thread that has a slot fills it. */
  private static final class Pool {
    private static final Span[][] BY_SLOT = new Span[THREADS][];

    static Span get(int handle) {
      Span[] spans = BY_SLOT[handle / LEVELS];
      if (spans == null) spans = BY_SLOT[handle / LEVELS] = new Span[LEVELS];
      Span span = spans[handle % LEVELS];
      return span != null ? span : (spans[handle % LEVELS] = new Span(handle));
    }
  }

  /**
   * Begins a span on the current thread, inside any that is open there. Up to 16 may be open on a thread.
   *
   * @param name the kind of work. A process may have 2,000 names and keys, so what varies belongs in a label's value.
   * @return the span, never null
   */
  public static Span begin(String name) {
    if (!Agent.linked) return NONE;
    Thread thread = Thread.currentThread();
    int handle = Agent.begin(Agent.numberOf(String.valueOf(name)), thread, Agent.virtualId(thread));
    return handle == 0 ? NONE : Pool.get(handle);
  }

  /**
   * Gives a label to the samples from now on, also in the spans inside this one. It replaces one with the same key.
   *
   * @param key the label's name
   * @param value any text, of which 200 characters are kept; null or empty takes the label off
   * @return this span
   */
  public Span label(String key, String value) {
    if (handle == 0) return this;
    int length = value == null ? 0 : Agent.keptLength(value);
    boolean isCut = value != null && length < value.length();
    Agent.label(handle, Agent.numberOf(String.valueOf(key)), value, length, isCut, currentId());
    return this;
  }

  /**
   * Makes a task part of this span, on whichever thread runs it. Its samples get the labels that the span has now.
   *
   * @param task the work
   * @return what to run in its place
   */
  public Runnable wrap(Runnable task) {
    byte[] description = handle == 0 || task == null ? null : Agent.describe(handle);
    if (description == null) return task;
    return () -> {
      int own = beginTask(description);
      try {
        task.run();
      } finally {
        end(own);
      }
    };
  }

  /**
   * The same for a task with a result.
   *
   * @param <T> the type of the result
   * @param task the work
   * @return what to call in its place
   */
  @SuppressWarnings("overloads")
  public <T> Callable<T> wrap(Callable<T> task) {
    byte[] description = handle == 0 || task == null ? null : Agent.describe(handle);
    if (description == null) return task;
    return () -> {
      int own = beginTask(description);
      try {
        return task.call();
      } finally {
        end(own);
      }
    };
  }

  /** Ends the span, and any inside it that were left open. */
  @Override
  public void close() {
    end(handle);
  }

  private static int beginTask(byte[] description) {
    Thread thread = Thread.currentThread();
    return Agent.beginTask(description, thread, Agent.virtualId(thread));
  }

  private static void end(int handle) {
    if (handle != 0) Agent.end(handle, currentId());
  }

  private static long currentId() {
    return Agent.virtualId(Thread.currentThread());
  }
}
