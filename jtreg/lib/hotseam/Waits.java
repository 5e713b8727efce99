package hotseam;

/** The functions in native/waits.cpp. */
public final class Waits {
  static {
    System.loadLibrary("waits");
  }

  private Waits() {}

  public static native void sleepOnNativeThread(int millis);

  /** How many calls of poll, epoll_wait, select, nanosleep and recv ended with EINTR. */
  public static native int countInterruptions(int rounds);

  /** Takes a pthread mutex, or else an rwlock for writing, and keeps it for a time. Gives the nanoseconds it waited. */
  public static native long holdNativeLock(boolean isMutex, int millis);

  public static native void touchPages(int pages);

  /** This and the next are of the current thread, by getrusage. */
  public static native long pageFaults();

  public static native long preemptions();
}
