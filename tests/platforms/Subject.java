/** A program whose profile is known. It prints what it has measured itself. */
public final class Subject {
  private Subject() {}

  private static native long spin(long millis);

  private static native long spinOnNativeThread(long millis);

  private static native long leak();

  private static native void crash(long address);

  public static void main(String[] args) {
    System.loadLibrary("subject");
    if (args[0].equals("crash")) crash(16);
    if (args[0].equals("clock")) {
      long end = System.nanoTime() + 1_000_000_000;
      while (System.nanoTime() < end) continue;
      return;
    }
    if (args[0].equals("serve")) {
      System.out.println("started");
      spin(60_000);
    }
    System.out.println("java " + spin(1000));
    System.out.println("native " + spinOnNativeThread(1000));
    System.out.println("leaked " + leak());
  }
}
