/*
 * @test
 * @summary Plugins that a JNI library loads and unloads in turn, at one address, keep their own symbols
 * @key stress
 * @library /lib
 * @build hotseam.* Stress
 * @run main/native PluginTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Profile;

public class PluginTest {
  private static final int ROUNDS = Stress.scaled(1000);
  /** What native/plugin.cpp returns in its two builds. */
  private static final long SUM_OF_ROUND = 256 + 1024;

  static native int loadCallUnload(String path, String function);

  static native long loadsAtLastAddress();

  public static void main(String[] args) throws Exception {
    try (Stress stress = new Stress(PluginTest.class)) {
      Stress.Run run =
          stress.run("plugins", new Launch(Subject.class), ROUNDS * SUM_OF_ROUND, "first_work", "second_work");
      long reused = run.child.value("reused");
      Check.that(reused >= ROUNDS, "only " + reused + " plugins were loaded where the other had been");
      check(stress.check, run.profile, "first", "second");
      check(stress.check, run.profile, "second", "first");
    }
  }

  private static void check(Check check, Profile profile, String plugin, String other) {
    Profile calls = profile.where(stack -> stack.has("PluginTest$Subject." + plugin));
    Profile inside = calls.where(stack -> stack.frames.stream().limit(stack.frames.size() - 1)
        .anyMatch(frame -> frame.name.endsWith("call_plugin")));
    check.share(plugin + " plugin, named and whole", inside, 500, 99.9,
        stack -> stack.isWhole() && stack.has(plugin + "_work"));
    check.share(plugin + " plugin, free of the other's names", calls, 500, 100,
        stack -> !stack.text.contains(other + "_work") && !stack.text.contains(other + "_plugin"));
  }

  public static class Subject {
    private static final String FIRST = System.getProperty("java.library.path") + "/libfirst_plugin.so";
    private static final String SECOND = System.getProperty("java.library.path") + "/libsecond_plugin.so";

    public static void main(String[] args) throws Exception {
      System.loadLibrary("plugin_host");
      long sum = 0;
      for (int i = 0; i < ROUNDS; i++) sum += first() + second();
      System.out.println("reused=" + loadsAtLastAddress());
      Stress.report(sum);
    }

    static int first() {
      return loadCallUnload(FIRST, "first_work");
    }

    static int second() {
      return loadCallUnload(SECOND, "second_work");
    }
  }
}
