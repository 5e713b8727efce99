/*
 * @test
 * @summary Real JMH with -prof hotseam records the measured iterations of all forks, and shows lines, calls and code
 * @key jmh
 * @library /lib
 * @build hotseam.*
 * @run main JmhTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Json;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Source;
import java.io.File;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;

public class JmhTest {
  private static final String JMH = Stream.of("jmh-core", "jmh-generator-annprocess", "joptsimple", "commons-math3")
      .map(name -> System.getenv("HOTSEAM_JMH") + "/" + name + ".jar").collect(Collectors.joining(File.pathSeparator));
  private static final String PATH = String.join(File.pathSeparator, "bench", JMH, Launch.JAR);

  private static Child jmh(String... words) throws Exception {
    return new Launch("org.openjdk.jmh.Main", words).flags("-cp", PATH, "-Djmh.ignoreLock=true").agent(null).start();
  }

  public static void main(String[] args) throws Exception {
    String sources = System.getProperty("test.src") + "/jmh";
    new File("bench").mkdir();
    Launch.tool(Launch.JDK + "/bin/javac", "-g", "-d", "bench", "-cp", PATH, "-processor",
        "org.openjdk.jmh.generators.BenchmarkProcessor", sources + "/bench/Shapes.java");
    String out = jmh("-wf", "1", "-f", "2", "-wi", "1", "-w", "300ms", "-i", "2", "-r", "300ms", "-foe", "true",
        "-prof", "hotseam:dir=my pages, 1%;source=" + sources).finish(0).out();
    String[] files = new File("my pages, 1%").list();
    Arrays.sort(files);
    Check.that(String.join(" ", files).matches("(bench.Shapes.sum-Throughput-kinds-\\S+\\.(hsr|html) ?){4}"),
        Arrays.toString(files));
    String call = new Source("jit/jmh/bench/Shapes.java").at("Shapes.sum", "call");
    String[] results = out.split("Secondary result \"bench.Shapes.sum:hotseam\"");
    Check.that(results.length == 3 && !results[1].contains("Number.longValue from"), out);
    Check.contains(results[2], "Page: ", "The application's lines", "Number.longValue from " + call, "megamorphic",
        "Region with", "; " + call, "sum += ((Number) value).longValue();");

    for (String file : files) {
      if (!file.endsWith(".hsr")) continue;
      Profile profile = Profile.convert("my pages, 1%/" + file);
      Check.that(profile.where(stack -> stack.has("bench/Shapes.onlyInWarmUp")).count() == 0, "it has the warm-up");
      long processes = profile.where(stack -> stack.has("bench/Shapes.sum")).stacks.stream().map(stack -> stack.tid)
          .distinct().count();
      String merged = new Json("my pages, 1%/" + file).text(".overview.Merged");
      Check.that(processes == 2 && merged.startsWith("4 "), processes + " forks were measured, and " + merged);
    }

    Check.contains(jmh("-lprof").finish(0).out(), "hotseam: hottest lines");
    Check.contains(jmh("-prof", "hotseam:home=nowhere").finish(1).err(), "are not in 'nowhere'");
    if (Jdk.VERSION < 9) return;
    Check.contains(Launch.tool(Launch.JAVA, "-p", Launch.JAR, "--describe-module", "hotseam.api").out(),
        "exports hotseam.api");
  }
}
