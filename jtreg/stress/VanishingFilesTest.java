/*
 * @test
 * @summary Libraries and libjvm that are deleted or replaced on disk keep their own names, or have none
 * @key stress
 * @library /lib
 * @build hotseam.* Stress
 * @run main/native VanishingFilesTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Natives;
import hotseam.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

public class VanishingFilesTest {
  private static final int HASHES = Stress.scaled(200);
  /** A plugin of each kind stays loaded, and one is unloaded before the end. "bare" ones have no build-id. */
  private static final String[] PLUGINS = {"plugin-kept", "plugin-gone", "bare_plugin-kept", "bare_plugin-gone"};

  public static void main(String[] args) throws Exception {
    long answer = Subject.hashes();
    try (Stress stress = new Stress(VanishingFilesTest.class)) {
      play(stress, "as-is", answer);
      // Root may open a deleted file, and other users have to get at it in another way.
      String drop = "--bounding-set=-sys_admin,-checkpoint_restore";
      if (System.getProperty("user.name").equals("root")) play(stress, "unprivileged", answer, "setpriv", drop);
    }
  }

  private static void play(Stress stress, String name, long answer, String... wrapper) throws Exception {
    Path folder = Files.createDirectory(Paths.get(name)).toRealPath();
    Path natives = Paths.get(System.getProperty("test.nativepath"));
    Files.copy(natives.resolve("libsubjects.so"), folder.resolve("libsubjects.so"));
    for (String plugin : PLUGINS) {
      String kind = "_" + plugin.split("-")[0] + ".so";
      Files.copy(natives.resolve("lib" + build(plugin, true) + kind), folder.resolve(plugin + ".so"));
      Files.copy(natives.resolve("lib" + build(plugin, false) + kind), folder.resolve(plugin + ".so.next"));
    }
    Path libjvm = privateJdk(folder.resolve("jdk"));
    // Any large binary with symbols stands for another build.
    Files.createSymbolicLink(Paths.get(libjvm + ".next"), Paths.get(Launch.CLI));

    Launch launch = new Launch(Subject.class, "" + folder, "" + libjvm).flags("-Djava.library.path=" + folder)
        .under(wrapper).under("sh", "-c", "shift; exec \"$0\" \"$@\"", folder + "/jdk/bin/java");
    Stress.Run run = stress.run(name, launch, answer, "Java_hotseam_Natives_hash", "JavaCalls::call_helper");
    Check.contains(run.child.out(), "home=" + folder);
    for (String plugin : PLUGINS) {
      Profile own = run.profile.thread(plugin).where(stack -> stack.has("Java_hotseam_Natives_runPlugin"));
      Profile misnamed = own.where(stack -> stack.has(build(plugin, false) + "_work"));
      Check.that(misnamed.count() == 0, plugin + " has another build's names:" + misnamed.heaviest());
      boolean isKept = plugin.endsWith("kept");
      stress.check.share(name + ", " + plugin + (isKept ? ", named" : ", as offsets"), own, 250, 60,
          stack -> stack.leaf().name.matches(isKept ? "first_work|subject::spin" : plugin + "\\.so\\+0x\\w+"));
      if (!isKept) Check.contains(run.child.err(), plugin + ".so' is not the one that ran");
    }
    // Only the file's own DWARF has these.
    Stress.checkFrames(run.profile, "subject::spin", "subject::scramble");

    Launch.cli("convert", "--finish", name + ".hsr", "--threads", "-f", "again.collapsed").finish(0);
    // The file is another by now, so the names have to come from the first finish.
    Stress.checkFrames(Profile.read("again.collapsed"), "JavaCalls::call_helper", "subject::scramble");
    Set<String> strangers = namesIn(Profile.read("again.collapsed"));
    strangers.removeAll(namesIn(run.profile));
    Check.that(strangers.isEmpty(), "once the JVM has gone, other names appear: " + strangers);
  }

  /** Those that go are the other build, or the files of those that stay would serve for them too. */
  private static String build(String plugin, boolean thatRuns) {
    return plugin.endsWith("kept") == thatRuns ? "first" : "second";
  }

  private static Set<String> namesIn(Profile profile) {
    return profile.stacks.stream().flatMap(stack -> stack.frames.stream()).map(frame -> frame.name)
        .collect(Collectors.toSet());
  }

  /** Copies of the files by whose place a JVM finds its home, and links to the rest. Gives the copy of libjvm. */
  private static Path privateJdk(Path home) throws IOException {
    Path original = Paths.get(Launch.JDK).toRealPath();
    Path libjvm = null;
    try (Stream<Path> files = Files.walk(original)) {
      for (Path file : (Iterable<Path>) files::iterator) {
        Path copy = home.resolve(original.relativize(file));
        if (Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)) {
          Files.createDirectories(copy);
        } else if (file.endsWith("bin/java") || file.endsWith("libjli.so") || file.endsWith("server/libjvm.so")) {
          Files.copy(file, copy);
          if (file.endsWith("libjvm.so")) libjvm = copy;
        } else if (Files.isRegularFile(file)) {
          Files.createSymbolicLink(copy, file);
        }
      }
    }
    return libjvm;
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      System.out.println("home=" + System.getProperty("java.home"));
      Natives.load();
      Files.delete(Paths.get(args[0], "libsubjects.so"));
      replace(args[1]);
      for (String plugin : PLUGINS) {
        String path = args[0] + "/" + plugin + ".so";
        // Before its first sample, if it stays.
        if (plugin.endsWith("kept")) {
          System.load(path);
          replace(path);
        }
        Thread thread = new Thread(() -> Natives.runPlugin(path, build(plugin, true) + "_work"), plugin);
        thread.start();
        thread.join();
        if (plugin.endsWith("gone")) replace(path);
      }
      Stress.report(hashes());
    }

    static long hashes() {
      long value = 1;
      for (int i = 0; i < HASHES; i++) value = Natives.hash(value);
      return value;
    }

    private static void replace(String path) throws IOException {
      Files.move(Paths.get(path + ".next"), Paths.get(path), StandardCopyOption.ATOMIC_MOVE);
    }
  }
}
