import hotseam.Launch;

/** The functions in native/neighbours.cpp. */
public final class Neighbours {
  public static final int EXIT_STATUS = 42;

  private Neighbours() {}

  /** For subjects, before any other function. */
  public static void load() {
    System.loadLibrary("neighbours");
  }

  /** The flag that loads the library as an agent. */
  public static String agent(String options) {
    return "-agentpath:" + System.getProperty("test.nativepath") + "/libneighbours.so=" + options;
  }

  /** Gives the JVM a flag ahead of the one that loads the profiler. */
  public static Launch withFirstFlag(Launch launch, String flag) {
    return launch.under("env", "JAVA_TOOL_OPTIONS='" + flag + "'");
  }

  /** Counts SIGPROF from a timer of its own. */
  public static native void startOwnProfiler();

  public static native void stopOwnProfiler();

  public static native void takeSigurg();

  public static native void takeSigurgBySystemCall();

  public static native int ownTicks();

  /** Those that came to one of these handlers, and not from its own timer. */
  public static native int straySignals();

  public static native void blockUntilPending();

  public static native void unblock();

  public static native void exec(String script);

  public static native int system(String script);

  public static native int forkAndWork(int status);

  public static native long throwAndCatch(int depth);

  public static native long unwindThread();

  public static native void exit();

  public static native void exitOnNativeThread();

  public static native void runOnNativeThread(Runnable runnable);
}
