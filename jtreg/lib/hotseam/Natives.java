package hotseam;

/** The functions in native/. */
public final class Natives {
  static {
    System.loadLibrary("subjects");
  }

  private Natives() {}

  /** Makes sure that the library is loaded, so that loading it is not counted as a subject's work. */
  public static void load() {}

  /** Calls {@code static long callback(long)} of the class, from three C++ calls down. */
  public static native long descend(Class<?> owner, long value);

  public static native long hash(long value);

  public static native void runNativeThread();

  public static native void runRestingThread();

  public static native void populateMemory();

  public static native boolean mayOpenPerfEvent(boolean kernelTime);

  public static native void readClock();

  public static native void workInSignalHandler();

  public static native void workInRealignedFrame(int size);

  public static native void workBelowComputedCfa();

  public static native long runPlugin(String path, String function);

  public static native void spinWithGarbageFramePointer();

  public static native void spinWithWrongCfi();

  public static native void spinWithoutCfi();

  public static native void spinWithAlignmentCheck();

  public static native void spinOnGarbageStack();
}
