/*
 * @test
 * @summary At 1 ms, 99.9% of javac's stacks reach their thread's first frame, and JVM frames have source lines
 * @key accuracy
 * @library /lib
 * @build hotseam.*
 * @run main JavacTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Work;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.tools.ToolProvider;

public class JavacTest {
  public static void main(String[] args) throws Exception {
    Child javac = new Launch(Subject.class, extractSources())
        .options("interval=1ms,threads,lines,ann,file=javac.collapsed").run();
    Profile profile = Profile.read("javac.collapsed");

    try (Check check = new Check(JavacTest.class)) {
      // No tick may fall on a thread that runs in short bursts. Its time is counted, but there is no stack to judge.
      check.share("time that has a sample", profile, 10_000, 98, Stack::isSampled);
      Profile judged = Launch.usesTimers() ? profile.where(Stack::isSampled) : profile;
      check.share("whole stacks", judged, 10_000, 99.9, Stack::isWhole);
      check.cpuTime("CPU time", profile.count() * 1_000_000, javac.value("cpu"));
      check.share("main thread under its main method", profile.thread("main"), 1000, 95,
          stack -> stack.has("JavacTest$Subject.main"));

      Profile compiler = profile.where(stack -> stack.thread.startsWith("C2 CompilerThread"));
      check.share("C2 threads under the compile loop", compiler, 500, 99,
          stack -> stack.has("CompileBroker::compiler_thread_loop"));
      List<String> advice = javac.errLines("install");
      advice.removeIf(line -> !line.contains("libjvm"));
      if (libjvmHasDwarf()) {
        check.share("C2 threads with a source line at the leaf", compiler, 500, 95, stack -> stack.leaf().line > 0);
        Check.that(advice.isEmpty(), "libjvm has DWARF, and yet: " + advice);
      } else {
        Check.that(advice.size() == 1, "libjvm has no DWARF, which should be said once: " + javac.err());
      }
    }
  }

  /** Unpacks part of java.util and returns javac's arguments. */
  static String[] extractSources() throws IOException {
    File archive = Stream.of("lib/src.zip", "src.zip").map(name -> new File(Launch.JDK, name)).filter(File::isFile)
        .findFirst().orElseThrow(() -> new AssertionError(Launch.JDK + " has no src.zip; install its sources"));
    Files.createDirectories(Paths.get("classes"));
    List<String> arguments = new ArrayList<>(Arrays.asList("-nowarn", "-XDsuppressNotes", "-d", "classes"));
    try (ZipFile zip = new ZipFile(archive)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (!entry.getName().matches("(java\\.base/)?java/util/(concurrent|regex)/\\w+\\.java")) continue;
        Path file = Paths.get("sources", entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(zip.getInputStream(entry), file);
        arguments.add(file.toString());
      }
    }
    Files.write(Paths.get("arguments.txt"), arguments);
    return new File("sources/java.base").exists()
        ? new String[] {"--patch-module", "java.base=sources/java.base", "@arguments.txt"}
        : new String[] {"-XDignore.symbol.file", "@arguments.txt"};
  }

  private static boolean libjvmHasDwarf() throws Exception {
    String libjvm = Files.readAllLines(Paths.get("/proc/self/maps")).stream()
        .filter(line -> line.endsWith("/libjvm.so")).map(line -> line.substring(line.indexOf('/'))).findFirst().get();
    String elf = Launch.tool("readelf", "--wide", "--sections", "--notes", libjvm).out();
    Matcher id = Pattern.compile("Build ID: (..)(\\w+)").matcher(elf);
    return elf.contains(" .debug_info ")
        || new File(libjvm.replaceAll("\\.so$", ".debuginfo")).exists()
        || id.find() && new File("/usr/lib/debug/.build-id/" + id.group(1), id.group(2) + ".debug").exists();
  }

  public static class Subject {
    public static void main(String[] args) throws IOException {
      while (Work.processCpuNanos() < Long.getLong("seconds", 10) * 1_020_000_000) {
        if (ToolProvider.getSystemJavaCompiler().run(null, null, System.out, args) != 0) System.exit(2);
      }
      System.out.println("cpu=" + Work.processCpuNanos());
    }
  }
}
