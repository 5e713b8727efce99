package java.lang;

/** What traced methods call. The agent defines it in the JVM, in a package that every class can see. */
public final class HotseamSpans {
  private static final Class<?> VIRTUAL_THREAD = findVirtualThread();

  private HotseamSpans() {}

  public static long enter(int name) {
    Thread thread = Thread.currentThread();
    return entered(name, thread, virtualId(thread));
  }

  public static void exit(long token, int name) {
    exited(token, name, virtualId(Thread.currentThread()));
  }

  @SuppressWarnings("deprecation")
  private static long virtualId(Thread thread) {
    return thread.getClass() == VIRTUAL_THREAD ? thread.getId() : 0;
  }

  private static Class<?> findVirtualThread() {
    try {
      return Class.forName("java.lang.VirtualThread", false, null);
    } catch (ClassNotFoundException | SecurityException e) {
      return null;
    }
  }

  /** Lets the agent register natives with one of the JDK's classes as the caller. */
  private static void relay() {
    inside();
  }

  private static native void inside();

  private static native long entered(int name, Thread thread, long virtualId);

  private static native void exited(long token, int name, long virtualId);
}
