/*
 * @test
 * @summary hotseam layout agrees with Unsafe.objectFieldOffset and with the JVM's count of allocated bytes
 * @key short
 * @library /lib
 * @build hotseam.*
 * @run main/native LayoutTest
 */

import com.sun.management.ThreadMXBean;
import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Launch;
import java.io.DataInputStream;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import sun.misc.Unsafe;

public class LayoutTest {
  private static final int JDK = Jdk.VERSION;
  private static final String METHOD_DECL = "com.sun.tools.javac.tree.JCTree$JCMethodDecl";
  private static final String[] CLASSES = {
    "java.lang.Object", "java.util.HashMap", "java.util.concurrent.ConcurrentHashMap$CounterCell", METHOD_DECL,
    "LayoutTest$Base", "LayoutTest$Derived",
  };
  private static final Pattern ROW = Pattern.compile("(?m)^ *(\\d+) +(\\d+)  (.*)$");

  static native void allowTracing();

  static native void forbidTracing();

  public static void main(String[] args) throws Exception {
    try (Child jvm = start("-XX:+UseCompressedOops")) {
      compare(jvm);
      if (JDK == 17) Check.contains(layout(jvm, METHOD_DECL), "\nnon-static oop maps: 16-16 24-60\n");
      checkSpecialClasses(jvm);
      checkErrors(jvm);
    }
    List<String> modes = new ArrayList<>(Arrays.asList("-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers",
        "-XX:-UseCompressedOops -XX:-UseCompressedClassPointers", "-XX:ObjectAlignmentInBytes=32"));
    if (JDK >= 25) modes.add("-XX:+UseCompactObjectHeaders");
    if (JDK >= 25) modes.add("-XX:+UseCompactObjectHeaders -XX:-UseCompressedOops");
    for (String mode : modes) {
      try (Child jvm = start(mode.split(" "))) {
        compare(jvm);
      }
    }
  }

  private static Child start(String... flags) throws Exception {
    Child jvm = new Launch(Subject.class).agent(null).flags("-Xint").flags(flags).start();
    jvm.await("the subject", () -> jvm.out().contains("ready\n"));
    return jvm;
  }

  private static String layout(Child jvm, String name) throws Exception {
    String text = Launch.tool(Launch.CLI, "layout", jvm.pid(), name).out();
    System.out.print(text);
    return text;
  }

  private static void compare(Child jvm) throws Exception {
    for (String name : CLASSES) {
      String text = layout(jvm, name);
      StringBuilder fields = new StringBuilder();
      long end = 0;
      for (Matcher row = ROW.matcher(text); row.find(); end += Long.parseLong(row.group(2))) {
        Check.that(Long.parseLong(row.group(1)) == end, "a gap or an overlap before: " + row.group());
        if (!row.group(3).startsWith("(")) fields.append(end + " " + row.group(2) + " " + row.group(3) + ";");
      }
      Check.that(end == jvm.value("size." + name), "the rows end at " + end + ": " + jvm.out());
      Check.contains(text, "instance size: " + end + " bytes (header " + jvm.value("header") + ",");
      String[] lines = text.split("\n");
      Check.contains(jvm.out(), String.join("|", lines[0], lines[1], fields, lines[lines.length - 1]) + "\n");
    }
  }

  private static void checkSpecialClasses(Child jvm) throws Exception {
    Check.that(layout(jvm, "java/util/HashMap").equals(layout(jvm, "java.util.HashMap")), "slashes differ from dots");
    Check.contains(layout(jvm, "java.lang.Class"), "long klass  (injected by the JVM)\n", "followed by the static");
    Check.contains(layout(jvm, "java.lang.ref.WeakReference"),
        "java.lang.Object referent  (from java.lang.ref.Reference)  (not in the oop maps)\n",
        "java.lang.ref.ReferenceQueue queue  (from java.lang.ref.Reference)\n");
    Check.contains(layout(jvm, "java.lang.Runnable"), "interface java.lang.Runnable\n");
    String twins = layout(jvm, "LayoutTest$Twin");
    Check.that(twins.split("\n\n").length == 2, "not two layouts");
    for (String twin : twins.split("\n\n")) {
      Check.contains(twin, twin.startsWith("2 of 3 loaded classes") ? "int plainName\n" : "long two\\x0a\\x1brows\n");
    }
    Check.contains(twins, "1 of 3 loaded classes", "2 of 3 loaded classes");
  }

  private static void checkErrors(Child jvm) throws Exception {
    Check.contains(refusal("", jvm.pid(), "java.util.HashMop"), "has not loaded", "mean 'java.util.HashMap'?");
    Check.contains(refusal("", jvm.pid(), "HashMap"), "mean 'java.util.HashMap'?");
    Check.contains(refusal("", jvm.pid(), "int[]"), "is an array");
    Check.contains(refusal("", jvm.pid(), "[Ljava.lang.String;"), "is an array");
    Check.contains(refusal("", jvm.pid(), ""), "hotseam layout PID CLASS");
    Check.contains(refusal("", "12x", "java.lang.Object"), "'12x' is no process id");
    // No pid is this high.
    Check.contains(refusal("", "2000000000", "java.lang.Object"), "no process 2000000000");
    // A process may always read itself.
    String itself = "sh -c 'exec \"$0\" layout $$ Any' \"$0\"; test $? = 1";
    Check.contains(Launch.tool("sh", "-c", itself, Launch.CLI).err(), "is not a JVM");

    jvm.type("\n");
    jvm.await("the subject to forbid tracing", () -> jvm.out().contains("forbidden\n"));
    boolean root = Launch.tool("id", "-u").out().trim().equals("0");
    String unprivileged = root ? "setpriv --bounding-set=-sys_ptrace --inh-caps=-sys_ptrace" : "";
    Check.contains(refusal(unprivileged, jvm.pid(), "java.lang.Object"), "no permission to read process", "root");
    jvm.finish(0);
  }

  private static String refusal(String wrapper, String pid, String name) throws Exception {
    Child command = Launch.tool("sh", "-c", wrapper + " \"$0\" layout \"$@\"; test $? = 1", Launch.CLI, pid, name);
    Check.that(command.out().isEmpty(), "output beside an error: " + command.out());
    return command.err();
  }

  static class OneByte {
    byte only;
  }

  static class Base {
    static final long CONSTANT = 5;
    static List<String> shared;
    byte small;
    Object first;
    long wide;
  }

  /** With enough generic signatures that their slots could pass for one more field. */
  static class Derived extends Base implements Runnable {
    final int initialized = 7;
    boolean flag;
    char letter;
    short half;
    float single;
    double real;
    int[][] grid;
    List<String> a;
    List<String> b;
    List<String> c;
    List<String> d;
    List<String> e;
    Map<String, Base> f;

    @Override
    public void run() {
    }
  }

  static class Twin {
    int plainName;
  }

  static class TwinLoader extends ClassLoader {
    Class<?> define(boolean edited) throws Exception {
      try (InputStream file = LayoutTest.class.getResourceAsStream("LayoutTest$Twin.class")) {
        byte[] bytes = new byte[file.available()];
        new DataInputStream(file).readFully(bytes);
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        if (edited) text = text.replace("plainName", "two\n\033rows").replace("\1\0\1I", "\1\0\1J");
        return defineClass(null, text.getBytes(StandardCharsets.ISO_8859_1), 0, bytes.length);
      }
    }
  }

  /** Prints what the JVM itself says of each class, and waits. */
  public static class Subject {
    private static final List<Class<?>> TWINS = new ArrayList<>();
    private static Unsafe unsafe;

    public static void main(String[] args) throws Exception {
      System.loadLibrary("tracing");
      allowTracing();
      Field theUnsafe = Unsafe.class.getDeclaredField("theUnsafe");
      theUnsafe.setAccessible(true);
      unsafe = (Unsafe) theUnsafe.get(null);
      for (int i = 0; i < 3; i++) TWINS.add(new TwinLoader().define(i == 1));

      System.out.println("header=" + unsafe.objectFieldOffset(OneByte.class.getDeclaredField("only")));
      ClassLoader javac = ToolProvider.getSystemJavaCompiler().getClass().getClassLoader();
      for (String name : CLASSES) {
        Class<?> type = name.equals(METHOD_DECL) ? Class.forName(name, true, javac) : Class.forName(name);
        System.out.println("size." + name + "=" + (allocatedFor(type) - allocatedFor(null)));
        System.out.println(describe(type));
      }
      System.out.println("ready");
      if (System.in.read() < 0) return;
      forbidTracing();
      System.out.println("forbidden");
      System.in.read();
    }

    /** The least of a few tries, since the first ones also link code. */
    private static long allocatedFor(Class<?> type) throws InstantiationException {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      long least = Long.MAX_VALUE;
      for (int i = 0; i < 5; i++) {
        long before = threads.getThreadAllocatedBytes(Thread.currentThread().getId());
        if (type != null) unsafe.allocateInstance(type);
        least = Math.min(least, threads.getThreadAllocatedBytes(Thread.currentThread().getId()) - before);
      }
      return least;
    }

    private static long sizeOf(Class<?> type) {
      return unsafe.arrayIndexScale(java.lang.reflect.Array.newInstance(type, 0).getClass());
    }

    private static String describe(Class<?> type) {
      Map<Long, String> fields = new TreeMap<>();
      TreeSet<Long> references = new TreeSet<>();
      for (Class<?> holder = type; holder != null; holder = holder.getSuperclass()) {
        for (Field field : holder.getDeclaredFields()) {
          if (Modifier.isStatic(field.getModifiers())) continue;
          long offset = unsafe.objectFieldOffset(field);
          fields.put(offset, offset + " " + sizeOf(field.getType()) + " " + field.getType().getTypeName() + " "
              + field.getName() + (holder == type ? "" : "  (from " + holder.getName() + ")") + ";");
          if (!field.getType().isPrimitive()) references.add(offset);
        }
      }
      StringBuilder maps = new StringBuilder(references.isEmpty() ? " none" : "");
      for (long offset : references) {
        if (!references.contains(offset - sizeOf(Object.class))) maps.append(" " + offset);
        if (!references.contains(offset + sizeOf(Object.class))) maps.append("-" + offset);
      }
      return "class " + type.getName() + "|superclass: "
          + (type == Object.class ? "none" : type.getSuperclass().getName()) + "|" + String.join("", fields.values())
          + "|non-static oop maps:" + maps;
    }
  }
}
