/*
 * @test
 * @summary xlog= selects and decorates as the JVM's -Xlog does, and no output can hang or kill the JVM
 * @library /lib
 * @build hotseam.*
 * @run main XlogTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Crash;
import hotseam.Launch;
import hotseam.Work;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

public class XlogTest {
  private static final boolean HAS_XLOG = !System.getProperty("java.specification.version").startsWith("1.");
  private static final String EVERY_DECORATOR = "tg,l,ti,p,hn,un,tn,um,tm,u,utc,t";
  private static final String EVERY_FIELD = "(\\[\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}[+-]\\d{4}\\]){2}"
      + "\\[\\d+\\.\\d{3}s *\\]\\[\\d{13}ms\\]\\[\\d+ms *\\](\\[\\d+ns *\\]){2}\\[[^\\]]+\\](\\[\\d+ *\\]){2}"
      + "\\[(warning|info|debug) *\\]\\[[a-z,]+ *\\] .*";

  // Both logs have lines of A at info and of A+B at debug: sampler and thread in ours, gc and heap in the JVM's.
  private static final String[][] SELECTIONS = {
    {"A", "A"},
    {"A*=debug", "A A,B"},
    {"B+A=debug", "A,B"},
    {"B*=debug", "A,B"},
    {"A*=debug,A=off", "A,B"},
    {"A=off,A*=debug", "A A,B"},
    {"all=debug,A+B*=off", "A"},
    {"A*=error", ""},
  };

  public static void main(String[] args) throws Exception {
    selectsAndDecoratesLikeTheJvm();
    sharesItsFileWithTheConverter();
    survivesBadOutputs();
    refusesMistakes();

    Launch doomed = Crash.launch("unsafe").options("xlog=sampler*=debug:crash.txt");
    Check.contains(new Crash("crash", doomed, Crash.ABORTED).text("crash.txt"), "for a crash", "bytes, the last");
  }

  private static void selectsAndDecoratesLikeTheJvm() throws Exception {
    StringBuilder options = new StringBuilder("file=selected.hsr");
    Launch launch = new Launch(Subject.class).flags("-XX:+UseSerialGC");
    for (int i = 0; i < SELECTIONS.length; i++) {
      options.append(",xlog=" + named(SELECTIONS[i][0], "sampler", "thread") + ":ours" + i + ":tags");
      if (HAS_XLOG) launch.flags("-Xlog:" + named(SELECTIONS[i][0], "gc", "heap") + ":jvm" + i + ":tags");
    }
    options.append(",xlog=sampler*=debug:file=ours-%p:" + EVERY_DECORATOR);
    if (HAS_XLOG) launch.flags("-Xlog:gc*=debug:file=jvm-%p:" + EVERY_DECORATOR);
    Child child = launch.options(options.toString()).run();
    Check.that(child.out().matches("cpu\\.busy=\\d+\nthe application ran\n"), "output: " + child.out());

    for (int i = 0; i < SELECTIONS.length; i++) {
      checkTagSets("ours" + i, SELECTIONS[i], "sampler", "thread");
      if (HAS_XLOG) checkTagSets("jvm" + i, SELECTIONS[i], "gc", "heap");
    }
    List<String> ours = paddedFields("ours-" + child.pid());
    Check.that(ours.get(8).equals(child.pid()), "pid: " + ours);
    if (HAS_XLOG) {
      List<String> theirs = paddedFields("jvm-" + child.pid());
      Check.that(ours.subList(7, 9).equals(theirs.subList(7, 9)), "host and pid: " + ours + theirs);
    }
  }

  private static String named(String text, String first, String second) {
    return text.replace("A", first).replace("B", second);
  }

  private static void checkTagSets(String file, String[] selection, String first, String second) throws Exception {
    Set<String> seen = new TreeSet<>();
    // JDK 27 logs some bytes that are not UTF-8.
    for (String line : Files.readAllLines(Paths.get(file), StandardCharsets.ISO_8859_1)) {
      if (line.startsWith("[")) seen.add(line.substring(1, line.indexOf(']')).trim());
    }
    seen.retainAll(Arrays.asList(first, first + "," + second));
    Check.that(String.join(" ", seen).equals(named(selection[1], first, second)), selection[0] + " gave " + seen);
  }

  /** Checks that each field is as wide as the widest value so far, and gives the first line's fields. */
  private static List<String> paddedFields(String file) throws Exception {
    List<String> first = new ArrayList<>();
    int[] widths = new int[12];
    boolean sawPadding = false;
    for (String line : Files.readAllLines(Paths.get(file))) {
      // The JVM continues a message that has a line break with one blank field, or with none.
      if (file.startsWith("jvm") && !line.matches("\\[\\d{4}-.*")) continue;
      Check.that(line.matches(EVERY_FIELD), "decorators in " + file + ": " + line);
      String[] fields = line.substring(1, line.indexOf("] ")).split("\\]\\[");
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], fields[i].trim().length());
        Check.that(fields[i].length() == widths[i], "padding in " + file + ": " + line);
        sawPadding |= fields[i].endsWith(" ");
      }
      if (first.isEmpty()) first.addAll(Arrays.asList(fields));
    }
    Check.that(sawPadding, "nothing is padded in " + file);
    return first;
  }

  private static void sharesItsFileWithTheConverter() throws Exception {
    Child child = new Launch(Subject.class).agent(null).under(Launch.CLI, "run", "--xlog", "all=debug:all%%.txt:l,tags",
        "--xlog", "sampler:stdout:none", "-f", "shared.collapsed", "-i", "1ms", "--").run();
    Check.contains(child.out(), "sampling every 1 ms");
    Check.contains(new String(Files.readAllBytes(Paths.get("all%.txt"))), "sampling every 1 ms", "is named 'busy'",
        "whole walks: ", "[unwind,module", "[dwarf ", "[dwarf,time", "[hotseam", "[logging");
    Check.that(!new File("all%.txt.0").exists(), "the agent's log was rotated");

    Child convert = Launch.tool(Launch.CLI, "convert", "--finish", "shared.hsr", "-f", "again.txt", "--xlog=dwarf::tg");
    Check.contains(convert.out(), "[dwarf] ", "libjvm.so: ");
  }

  private static void survivesBadOutputs() throws Exception {
    Child full = new Launch(Subject.class).options("file=full.txt,xlog=all=debug:/dev/full").run();
    Check.contains(full.err(), "a log line was dropped");

    // Enough threads to fill the pipe.
    Launch.tool("mkfifo", "unread");
    Child stuck = new Launch(Subject.class, "1000")
        .options("file=stuck.txt,xlog=all=debug:unread:" + EVERY_DECORATOR + ",xlog=sampler:beside.txt").run();
    Check.contains(stuck.err(), "a log line was dropped");
    Check.contains(new String(Files.readAllBytes(Paths.get("beside.txt"))), "stopped after", "a log line was dropped");
  }

  private static void refusesMistakes() throws Exception {
    Check.contains(new Launch(Subject.class).options("xlog=smapler").start().finish(1).err(), "mean 'sampler'");
    String help = new Launch(Subject.class).options("xlog=help").run().out();
    Check.contains(help, "sampler+thread");
    Check.that(help.equals(Launch.tool(Launch.CLI, "symbolize", "--xlog", "help").out()), "the agent's help: " + help);
  }

  public static class Subject {
    public static void main(String[] args) throws InterruptedException {
      Work.repeat("busy", 50, Work::compute);
      for (int i = args.length == 0 ? 0 : Integer.parseInt(args[0]); i > 0; i--) {
        Thread thread = new Thread();
        thread.start();
        thread.join();
      }
      if (args.length == 0) System.gc();
      System.out.println("the application ran");
    }
  }
}
