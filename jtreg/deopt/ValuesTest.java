/*
 * @test
 * @summary A trace log has the values of each rebuilt frame, and nothing else has them
 * @key short
 * @library /lib
 * @build hotseam.*
 * @compile -g ValuesTest.java
 * @run main ValuesTest
 */

import hotseam.Check;
import hotseam.Jdk;
import hotseam.Launch;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

public class ValuesTest {
  private static final int JDK = Jdk.VERSION;
  private static final String C1 = "-XX:TieredStopAtLevel=1";
  private static final String C2 = "-XX:-TieredCompilation";
  private static final long BIG = 0x1122334455667788L;

  public static void main(String[] args) throws Exception {
    hideVariableTable();
    check(C2, true, "-XX:+UseG1GC");
    check(C1, true, "-XX:+UseSerialGC", JDK >= 25 ? "-XX:+UseCompactObjectHeaders" : "-XX:ObjectAlignmentInBytes=16");
    check(C2, false, "-XX:+UseParallelGC", "-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers", "-Xshare:off");
    check(C1, false, JDK >= 11 ? "-XX:+UseZGC" : "-XX:+UseConcMarkSweepGC");
    if (JDK == 21) check(C2, true, "-XX:+UseZGC", "-XX:+ZGenerational");
    if (JDK >= 17) check(C2, true, "-XX:+UseShenandoahGC", JDK >= 25 ? "-XX:+UseCompactObjectHeaders" : "-Xshare:auto");
  }

  /** Makes a copy of the subject, in which the table has a name that the JVM does not know. */
  private static void hideVariableTable() throws Exception {
    String file = "ValuesTest$Subject.class";
    String bytes = read(Paths.get(System.getProperty("test.classes"), file));
    Check.contains(bytes, "LocalVariableTable");
    Files.write(Files.createDirectories(Paths.get("bare")).resolve(file),
        bytes.replace("LocalVariable", "LocalInvisble").getBytes(StandardCharsets.ISO_8859_1));
  }

  private static String read(Path file) throws Exception {
    return new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
  }

  private static void check(String compiler, boolean hasTable, String... flags) throws Exception {
    new Launch(Subject.class)
        .options("file=values.hsr,xlog=deoptimization=trace:values.txt:none:filecount=0"
            + ",xlog=deoptimization+oops=trace:oops.txt:none:filecount=0"
            + ",xlog=all=debug:debug.txt:none:filecount=0")
        .flags("-cp", (hasTable ? "" : "bare:") + System.getProperty("test.class.path"))
        .flags(compiler, "-Xbatch", "-Xmx64m", "-XX:+UnlockExperimentalVMOptions", "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=exclude,*Subject::main", "-XX:CompileCommand=exclude,*Subject::disturb",
            "-XX:CompileCommand=dontinline,*Subject::disturb", "-XX:CompileCommand=inline,*Subject::inner")
        .flags(flags).run();

    boolean isC2 = compiler.equals(C2);
    String values = read(Paths.get("values.txt"));
    List<String> events = new ArrayList<>();
    for (String event : values.split("(?m)^(?=kind=)")) {
      if (event.contains("Frame 1: ValuesTest$Subject.outer(")) events.add(event);
    }
    // On aarch64, C1 does not patch its code for a class that was not loaded, but deoptimizes.
    Check.that(events.size() == (isC2 || Jdk.IS_AARCH64 ? 2 : 1), "the wrong number of events in: " + values);
    for (int i = 0; i < events.size(); i++) {
      Check.contains(events.get(i), i == 0 ? "kind=frame" : isC2 ? "kind=trap" : "cause=patching");
      checkFrames(events.get(i), isC2, hasTable);
    }
    Check.that(!values.contains(" - Field "), "fields in the log of values");
    checkFields(read(Paths.get("oops.txt")));

    String binary = new String(ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(BIG).array(),
        StandardCharsets.ISO_8859_1);
    for (String file : new String[] {"values.hsr", "debug.txt"}) {
      String text = read(Paths.get(file));
      Check.contains(text, "inner");
      for (String secret : new String[] {"Reconstructed", "" + BIG, binary, "-4711"}) {
        Check.that(!text.contains(secret), file + " has " + secret);
      }
    }
  }

  private static void checkFrames(String event, boolean isC2, boolean hasTable) {
    String replaced = isC2 ? " scalar-replaced" : "";
    // The second column is for a class without a table, where it differs by more than the name.
    String[][] inner = {
      {"local 0 (INT): -4711 name=count"},
      {"local 1 (FLOAT): 2.625 name=ratio"},
    };
    String[][] outer = {
      {"local 0 (OBJECT): ValuesTest$Crate name=crate"},
      {"local 1 (OBJECT): java/lang/String name=text"},
      {"local 2 (BYTE): -7 name=small"},
      {"local 3 (DEAD): unused name=shape"},
      {"local 4 (INT): -4711 name=count"},
      {"local 5 (LONG): " + BIG + " name=big"},
      {"local 7 (DOUBLE): -0.0 name=zero"},
      {"local 9 (DOUBLE): 1.0E10 name=constant"},
      {"local 11 (CHAR): 'x' name=letter", "local 11 (INT): 120"},
      {"local 12 (BOOLEAN): true name=flag", "local 12 (INT): 1"},
      {"local 13 (OBJECT): [S length=10 name=shorts"},
      {"local 14 (OBJECT): null name=nothing"},
      {"local 15 (FLOAT): NaN name=reused"},
      {"local 16 (OBJECT): ValuesTest$Point name=point" + replaced},
      {"expression 0 (LONG): " + (BIG + 1)},
      {"expression 2 (INT): -4710"},
      {"expression 3 (FLOAT): 5.25"},
      {"expression 4 (DOUBLE): 1.0E-5"},
      {"monitor 0 (OBJECT): ValuesTest$Crate"},
      {"monitor 1 (OBJECT): ValuesTest$Point" + replaced + (isC2 ? " eliminated" : "")},
    };
    String[] frames = event.split("(?m)^Frame \\d: ");
    Check.that(frames.length == 3, "not two frames: " + event);
    Check.that(frames[1].matches("(?s)ValuesTest\\$Subject.inner\\(IF\\)I bci=\\d+ line=\\d+\n.*"), event);
    checkLines(frames[1], inner, hasTable);
    checkLines(frames[2], outer, hasTable);
    Check.that(!frames[2].contains("local 6 ") && !frames[2].contains("expression 1 "), "half a long: " + event);
  }

  private static void checkLines(String frame, String[][] lines, boolean hasTable) {
    for (String[] line : lines) {
      String expected = hasTable ? line[0] : line[line.length - 1].replaceAll(" name=\\w+", "");
      Check.contains(frame, "\n - Reconstructed " + expected + "\n");
    }
  }

  private static void checkFields(String log) {
    Check.contains(log,
        "Frame 1 local 16: ValuesTest$Point\n - Field x (INT): -4711\n - Field y (DOUBLE): 2.625\n"
            + " - Field label (OBJECT): java/lang/String\n",
        "Frame 1 local 0: ValuesTest$Crate\n", " - Field big (LONG): " + BIG + "\n", " - Field letter (CHAR): 'x'\n",
        " - Field shorts (OBJECT): [S length=10\n", " - Field nothing (OBJECT): null\n",
        " - Field count (INT): -4711 from=ValuesTest$Box\n",
        "Frame 1 local 13: [S length=10\n - Element 0 (SHORT): -1\n - Element 1 (SHORT): 2\n",
        " - Element 7 (SHORT): 8\n - And 2 more\n");
  }

  static class Box {
    int count = -4711;
  }

  static final class Crate extends Box {
    long big = BIG;
    float ratio = 2.625f;
    double zero = -0.0;
    char letter = 'x';
    boolean flag = true;
    short[] shorts = {-1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    Object nothing;
  }

  static final class Point {
    int x;
    double y;
    String label;
  }

  static class Shape {
    int sides() {
      return 0;
    }
  }

  static class Square extends Shape {
    @Override
    int sides() {
      return 4;
    }
  }

  /** C2 traps at a class that is not loaded, however young the profile is. */
  static final class Latecomer {
    static int calls;
  }

  public static class Subject {
    static boolean loadsSquare;
    static boolean takesRareBranch;
    static double sink;

    public static void main(String[] args) throws Exception {
      for (int round = 0; round < 2; round++) {
        for (int i = 0; i <= 20_000; i++) {
          loadsSquare = i == 20_000 && round == 0;
          takesRareBranch = i == 20_000 && round == 1;
          outer(new Crate(), "text", (byte) -7, new Shape());
        }
      }
    }

    /** Code that has inlined Shape.sides is thrown away here. */
    static void disturb() throws Exception {
      if (loadsSquare) Class.forName("ValuesTest$Square");
    }

    static int inner(int count, float ratio) throws Exception {
      disturb();
      if (takesRareBranch) Latecomer.calls++;
      return count + (int) ratio;
    }

    static double sum(long a, int b, float c, double d, int e) {
      return a + b + c + d + e;
    }

    static void outer(Crate crate, String text, byte small, Shape shape) throws Exception {
      int count = crate.count + shape.sides();
      long big = crate.big;
      double zero = crate.zero;
      double constant = 1.0E10;
      char letter = crate.letter;
      boolean flag = crate.flag;
      short[] shorts = crate.shorts;
      Object nothing = crate.nothing;
      // The way to the deoptimization leads through a call site, a switch and a slot that changes its type.
      for (int earlier = 0; earlier < 2; earlier++) {
        IntSupplier supplier = () -> 1;
        switch (earlier) {
          case 0:
            sink += supplier.getAsInt();
            break;
          case 100:
            return;
          default:
            sink--;
        }
      }
      float reused = (float) (zero / zero);
      Point point = new Point();
      point.x = count;
      point.y = crate.ratio;
      point.label = text;
      synchronized (crate) {
        synchronized (point) {
          sink = sum(big + 1, count + 1, crate.ratio * 2, zero + 1.0E-5, inner(count, crate.ratio));
        }
      }
      sink += text.length() + small + count + big + zero + constant + letter + shorts.length + reused + point.x
          + point.y + point.label.length() + crate.count + (flag ? 1 : 0) + (nothing == null ? 0 : 1);
    }
  }
}
