/** The functions in native/guests.cpp. Each works for 200 ms of CPU time on each thread that it names. */
public final class Guests {
  static {
    System.loadLibrary("guests");
  }

  private Guests() {}

  /** With 512 bytes left of a stack of 16 KB. */
  public static native void workOnSmallThread();

  /** It works until the process ends. */
  public static native void startSmallThread(int room);

  public static native void workOnFiber();

  public static native void workWithSignalsBlocked();

  public static native void workWithOwnSignalStack();

  public static native void takeFaultsAndWork(boolean byCLibrary);

  public static native int sleepAndWrite(int rounds);

  /** The secret is in the environment variable SECRET. */
  public static native void workWithSecret();
}
