import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** The subject of NativeMemoryTest. It carries out the commands on its standard input, and answers each. */
public final class Allocations {
  static final int ROUNDS = 16_000;
  static final int MIXED_ROUNDS = 2500;

  private Allocations() {}

  private static native void churn(int rounds);

  private static native boolean callEach();

  private static native void firstCall();

  private static native void mix(int rounds);

  private static native int useLittleStack();

  private static native boolean isHooked();

  public static void main(String[] args) throws IOException {
    System.loadLibrary("allocations");
    // So that some imports are bound before an attach, and others are not.
    if (args.length > 0) churn(2);
    System.out.println("ready=1");
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    for (String command = in.readLine(); command != null; command = in.readLine()) {
      System.out.println(command + "=" + (carryOut(command) ? 1 : 0));
    }
  }

  private static boolean carryOut(String command) {
    if (command.startsWith("hooked")) return isHooked();
    if (command.equals("churn")) {
      churn(ROUNDS); // line: churn
      return true;
    }
    if (command.equals("mix")) {
      mix(MIXED_ROUNDS);
      return true;
    }
    if (command.equals("little")) {
      System.out.println("touched=" + useLittleStack());
      return true;
    }
    System.loadLibrary("early_allocations");
    firstCall();
    return callEach();
  }
}
