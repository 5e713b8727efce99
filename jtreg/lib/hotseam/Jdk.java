package hotseam;

/** The JDK under test. */
public final class Jdk {
  /** 8, 11, 17 and so on. */
  public static final int VERSION =
      Integer.parseInt(System.getProperty("java.specification.version").replaceFirst("^1\\.", ""));
  public static final boolean SAMPLES_ALLOCATIONS = VERSION >= 11;
  /** Whether subjects run under an emulator, which is slow and has no perf_event. */
  public static final boolean IS_EMULATED = System.getenv("HOTSEAM_EMULATED_JDK") != null;
  public static final boolean IS_AARCH64 = IS_EMULATED || System.getProperty("os.arch").equals("aarch64");
  /** Debian's JDK 8 for aarch64 has a stripped libjvm.so, and no debug file for it. */
  public static final boolean HAS_SYMBOLS = !IS_EMULATED || VERSION != 8;

  private Jdk() {}
}
