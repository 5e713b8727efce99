package hotseam.api;

import java.util.concurrent.ConcurrentHashMap;

/** The link to the agent: see agent/run/java_api.cpp. */
final class Agent {
  /** In characters, as in agent/events/span/span_capture.hpp. */
  static final int LONGEST_TEXT = 200;

  private static final int MOST_KNOWN_NAMES = 4000;
  private static final Class<?> VIRTUAL_THREAD = findVirtualThread();
  private static final ConcurrentHashMap<String, Integer> NUMBERS = new ConcurrentHashMap<>();

  /** An agent that is attached later sets it. */
  static volatile boolean linked = tryToLink();

  private Agent() {}

  static boolean tryToLink() {
    try {
      return link();
    } catch (UnsatisfiedLinkError | SecurityException e) {
      return false;
    }
  }

  private static Class<?> findVirtualThread() {
    try {
      return Class.forName("java.lang.VirtualThread", false, null);
    } catch (ClassNotFoundException | SecurityException e) {
      return null;
    }
  }

  /** 0 for a platform thread. */
  @SuppressWarnings("deprecation")
  static long virtualId(Thread thread) {
    return thread.getClass() == VIRTUAL_THREAD ? thread.getId() : 0;
  }

  /** The agent's number for a span's name or a label's key. */
  static int numberOf(String name) {
    Integer known = NUMBERS.get(name);
    if (known != null) return known;
    int number = number(name, keptLength(name));
    if (NUMBERS.size() < MOST_KNOWN_NAMES) NUMBERS.put(name, number);
    return number;
  }

  /** How much of a text is recorded. It never ends in half a character. */
  static int keptLength(String text) {
    if (text.length() <= LONGEST_TEXT) return text.length();
    return Character.isHighSurrogate(text.charAt(LONGEST_TEXT - 1)) ? LONGEST_TEXT - 1 : LONGEST_TEXT;
  }

  private static native boolean link();

  private static native int number(String name, int length);

  /** Gives a handle, or 0. */
  static native int begin(int name, Thread thread, long virtualId);

  static native void label(int handle, int key, String value, int length, boolean isCut, long virtualId);

  static native void end(int handle, long virtualId);

  /** What beginTask needs, or null if the span is not open. */
  static native byte[] describe(int handle);

  static native int beginTask(byte[] description, Thread thread, long virtualId);

  static native byte[] execute(byte[] command);
}
