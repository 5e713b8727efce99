/*
 * @test
 * @summary The traps and frames of javac, and the methods that compilers work on, are those of the JVM's own log
 * @library /lib
 * @build hotseam.*
 * @run main JavacLogTest
 */

import hotseam.Check;
import hotseam.CompilationLog;
import hotseam.DeoptLog;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

public class JavacLogTest {
  public static void main(String[] args) throws Exception {
    String sources = System.getProperty("test.src");
    // C2 works early, on thin profiles, and inlines little: that gives many traps for little compiling.
    new Launch(Subject.class, "-nowarn", "-d", ".", "-cp", ".", "-sourcepath", sources + ":" + sources + "/../lib",
        sources + "/ShopRun.java").flags(CompilationLog.flags("javac.xml"))
        .flags("-Xbatch", "-XX:Tier3InvokeNotifyFreqLog=6", "-XX:Tier4InvocationThreshold=200",
            "-XX:Tier4MinInvocationThreshold=100", "-XX:Tier4CompileThreshold=1000", "-XX:MaxInlineLevel=2",
            "-XX:FreqInlineSize=50", "-XX:LoopOptsCount=5", "-XX:Tier3BackedgeNotifyFreqLog=7",
            "-XX:Tier4BackEdgeThreshold=500")
        // Until the JVM has started, the agent cannot find a compiler's task. This leaves it none until then.
        .flags("-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,com/sun/*.*")
        .options("interval=1ms,threads,file=javac.collapsed," + DeoptLog.option("javac.log")).run();

    CompilationLog jvm = new CompilationLog("javac.xml");
    try (Check check = new Check(JavacLogTest.class)) {
      checkDeoptimizations(check, jvm, new DeoptLog("javac.log"));
      checkCompileTasks(check, jvm, Profile.read("javac.collapsed"));
    }
  }

  private static void checkDeoptimizations(Check check, CompilationLog jvm, DeoptLog ours) {
    List<String> traps = jvm.trapsThatDiffer(ours);
    check.figure(traps.isEmpty() && jvm.traps.size() >= 200, traps.toString(),
        "traps that differ from LogCompilation's: %d of %d (target 0 of at least 200)", traps.size(), jvm.traps.size());
    // JDK 8 logs only the frames of invalidated code, and not their scopes.
    if (System.getProperty("java.version").startsWith("1.8")) return;
    List<String> frames = jvm.framesThatDiffer(ours);
    check.figure(frames.isEmpty() && !jvm.frames.isEmpty(), frames.toString(),
        "frames that differ from LogCompilation's: %d of %d (target 0)", frames.size(), jvm.frames.size());
  }

  private static void checkCompileTasks(Check check, CompilationLog jvm, Profile profile) {
    for (String compiler : new String[] {"C1", "C2"}) {
      Set<String> queued = jvm.queuedTasks.stream().filter(task -> task.level().equals("4") == compiler.equals("C2"))
          .map(task -> withoutNumbers(task.methodName())).collect(Collectors.toSet());
      Profile threads = profile.where(stack -> stack.thread.startsWith(compiler + " CompilerThread"));
      if (Jdk.HAS_SYMBOLS) {
        check.share(compiler + " at work that names a method", threads.where(stack -> stack.has(
            compiler.equals("C2") ? "C2Compiler::compile_method" : "Compiler::compile_method")), 100, 99,
            stack -> !taskOf(stack).isEmpty());
      }
      check.share(compiler + " methods that the JVM queued for it", threads.where(stack -> !taskOf(stack).isEmpty()),
          100, 100, stack -> queued.contains(withoutNumbers(taskOf(stack))));
    }
    Profile others = profile.where(stack -> !stack.thread.contains("CompilerThre") && !taskOf(stack).isEmpty());
    Check.that(others.count() == 0, "these are no compilers:" + others.heaviest());
  }

  /** The method of the frame "[compiling METHOD]", or empty. */
  private static String taskOf(Stack stack) {
    return stack.frames.stream().filter(frame -> frame.name.startsWith("[compiling "))
        .map(frame -> frame.name.substring("[compiling ".length(), frame.name.length() - 1)).findFirst().orElse("");
  }

  /** A profile leaves out the numbers of generated classes. */
  private static String withoutNumbers(String method) {
    return method.replaceFirst("(\\$\\$Lambda|LambdaForm\\$[A-Z]+)[^.]*", "$1");
  }

  public static class Subject {
    public static void main(String[] args) {
      System.exit(ToolProvider.getSystemJavaCompiler().run(null, null, System.out, args));
    }
  }
}
