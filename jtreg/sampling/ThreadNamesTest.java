/*
 * @test
 * @summary Java, renamed, GC, compiler and native threads are sampled, under the names in the JVM's thread dump
 * @library /lib
 * @build hotseam.*
 * @run main/native ThreadNamesTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Natives;
import hotseam.Profile;
import hotseam.Work;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.ObjectName;

public class ThreadNamesTest {
  private static final String LONG_NAME = "a name far longer than the kernel keeps \u00e9\ud83d\ude00";

  public static void main(String[] args) throws Exception {
    Child child = new Launch(Subject.class).flags("-XX:+UseG1GC", "-XX:ParallelGCThreads=2", "-Xmx256m")
        .options("interval=1ms,threads,file=names.collapsed").run();
    Profile profile = Profile.read("names.collapsed");

    Map<Long, String> dumped = new HashMap<>();
    Matcher entry = Pattern.compile("(?m)^\"([^\"]+)\" .* nid=(\\w+)").matcher(child.out());
    while (entry.find()) dumped.put(Long.decode(entry.group(2)), entry.group(1));

    try (Check check = new Check(ThreadNamesTest.class)) {
      // After the dump, the launcher attaches the main thread again under another name.
      Profile listed = profile.where(stack -> dumped.containsKey(stack.tid))
          .where(stack -> !stack.thread.equals("DestroyJavaVM") || stack.has("ThreadNamesTest$Subject.main"));
      check.share("named as in the thread dump", listed, 300, 100,
          stack -> stack.thread.equals(dumped.get(stack.tid)));
      checkWhole(check, "C2 CompilerThread0", profile.thread("C2 CompilerThread0"));
      checkWhole(check, "GC workers", profile.where(stack -> stack.thread.matches("GC Thread#.*|Gang worker#.*")));
      checkName(check, profile, "longName", LONG_NAME);
      checkName(check, profile, "renamesItself", "renamed by itself, at length");
      checkName(check, profile, "wasRenamed", "renamed by another thread");
      check.share("native thread", profile.where(stack -> stack.has("subject::native_thread_main")), 200, 95,
          stack -> stack.isWhole() && stack.thread.equals("native-worker"));
      check.share("named before a long rest", profile.where(stack -> stack.has("subject::resting_thread_main")),
          30, 100, stack -> stack.thread.equals("resting-worker"));
    }
  }

  private static void checkWhole(Check check, String what, Profile threads) {
    check.share(what + " whole", threads, 10, 90, stack -> stack.isWhole());
  }

  private static void checkName(Check check, Profile profile, String method, String name) {
    check.share(method, profile.where(stack -> stack.has("ThreadNamesTest$Subject." + method)), 100, 95,
        stack -> stack.thread.equals(name));
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      Work.repeat(LONG_NAME, 150, Subject::longName);
      Work.repeat("first name", 150, Subject::renamesItself);
      Work.repeat("old name", 150, Subject::isRenamed);
      Natives.runNativeThread();
      new Thread(Natives::runRestingThread).start();

      Object[] live = new Object[1 << 20];
      for (int i = 0; i < 12 * live.length; i++) live[(i * 31) & (live.length - 1)] = new int[8];
      System.out.println(ManagementFactory.getPlatformMBeanServer().invoke(
          new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint", new Object[] {new String[0]},
          new String[] {String[].class.getName()}));
    }

    static void longName() {
      Work.compute();
    }

    static void renamesItself() {
      Thread.currentThread().setName("renamed by itself, at length");
      while (Work.running) Work.compute();
    }

    static void isRenamed() {
      Thread self = Thread.currentThread();
      new Thread(() -> self.setName("renamed by another thread")).start();
      while (self.getName().equals("old name")) Thread.yield();
      wasRenamed();
    }

    static void wasRenamed() {
      while (Work.running) Work.compute();
    }
  }
}
