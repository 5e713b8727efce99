/*
 * @test id=jdk
 * @summary The JDK's own JFR files read with the totals that jfr print gives
 * @library /lib
 * @build hotseam.* EveryEvent
 * @run main JfrInputTest
 */

/*
 * @test id=peer
 * @summary The same for async-profiler's
 * @key peer
 * @library /lib
 * @build hotseam.* EveryEvent
 * @run main JfrInputTest peer
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Json;
import hotseam.Launch;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

public class JfrInputTest {
  private static final String NANOS = "(.duration | ltrimstr(\"PT\") | rtrimstr(\"S\") | tonumber * 1e9 | round)";
  private static final String LOCKS = "of(\"JavaMonitorEnter\"), (of(\"ThreadPark\") | select(.parkedClass.name // \"\""
      + " | test(\"Reentrant\")))";
  private static Json printed;

  public static void main(String[] args) throws Exception {
    try (Check check = new Check(JfrInputTest.class)) {
      if (args.length > 0) checkAsyncProfiler(check);
      else checkJdk(check);
    }
  }

  private static Child hotseam(int status, String... words) throws Exception {
    String[] command = Arrays.copyOf(new String[] {"env", "JAVA_HOME=" + Launch.JDK, Launch.CLI}, 3 + words.length);
    System.arraycopy(words, 0, command, 3, words.length);
    return Launch.command(command).finish(status);
  }

  private static void print(String events) throws Exception {
    printed = new Json("printed.json", Launch.tool(Launch.JDK + "/bin/jfr", "print", "--json", "--stack-depth", "1",
        "--events", events, "in.jfr").out());
  }

  private static long theirs(String values) throws Exception {
    return printed.number("def of(name): .recording.events[] | select(.type | endswith(\".\" + name)) | .values; ["
        + values + "] | add // 0");
  }

  private static long ours(String file, String flags) throws Exception {
    String stacks = hotseam(0, ("convert --collapsed -f - " + file + " " + flags).split(" ")).out();
    return Arrays.stream(stacks.split("\n")).filter(line -> !line.isEmpty())
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1))).sum();
  }

  /** The recording that was made of the JFR file is read, which saves starting a JVM each time. */
  private static void compare(Check check, String flags, String values) throws Exception {
    long ours = ours("in.hsr", flags);
    long theirs = theirs(values);
    check.figure(ours == theirs && ours > 0, "", "%s: %d for jfr print's %d", flags, ours, theirs);
  }

  private static void checkJdk(Check check) throws Exception {
    StringBuilder settings = new StringBuilder("<configuration version='2.0'>");
    for (String event : ("ExecutionSample NativeMethodSample ObjectAllocationInNewTLAB ObjectAllocationOutsideTLAB "
        + "JavaMonitorEnter ThreadPark Deoptimization GCPhasePause ActiveSetting JVMInformation").split(" ")) {
      settings.append("<event name='jdk.").append(event).append("'><setting name='enabled'>true</setting>")
          .append("<setting name='stackTrace'>true</setting><setting name='threshold'>0 ms</setting>")
          .append("<setting name='period'>").append(event.endsWith("Sample") ? "2 ms" : "beginChunk")
          .append("</setting></event>");
    }
    Files.write(Paths.get("all.jfc"), (settings + "</configuration>").getBytes());
    Child recorded = new Launch(EveryEvent.class, "a-secret").agent(null)
        .flags("-Xbatch", "-XX:StartFlightRecording=filename=in.jfr,settings=./all.jfc").run();
    print("ExecutionSample,ObjectAllocation*,JavaMonitorEnter,ThreadPark,Deoptimization,GCPhasePause");
    Check.contains(hotseam(0, "convert", "in.jfr", "-f", "in.hsr").err(), "only in Java code");

    compare(check, "-e cpu", "of(\"ExecutionSample\") | 1");
    compare(check, "-e cpu --total --thread main",
        "of(\"ExecutionSample\") | select(.sampledThread.javaName == \"main\") | 2e6");
    compare(check, "-e alloc --total",
        "of(\"ObjectAllocationInNewTLAB\").tlabSize, of(\"ObjectAllocationOutsideTLAB\").allocationSize");
    compare(check, "-e lock --total", LOCKS + " | " + NANOS);
    if (Jdk.VERSION >= 14) compare(check, "-e deopt", "of(\"Deoptimization\") | 1");
    Check.contains(hotseam(0, "convert", "in.hsr", "-e", "lock", "-t", "--lines", "--collapsed", "-f", "-").out(),
        "[parked tid=", "java/lang/Thread.run (Thread.java:", ";EveryEvent$Door ", "ReentrantLock$NonfairSync ");

    String report = hotseam(0, "report", "--json", "in.jfr").out();
    long pauses = new Json("report.json", report).number(".gc.pauses.count");
    Check.that(pauses > 0 && pauses == theirs("of(\"GCPhasePause\") | 1"), report);
    String summary = hotseam(0, "convert", "in.hsr", "-f", "-").out();
    // JFR may put every sample into the method that compute has inlined.
    Check.contains(summary, "EveryEvent.java:", recorded.pid());
    Check.contains(hotseam(0, "convert", "in.hsr", "--collapsed", "-f", "-").out(), "main;EveryEvent.compute");
    Check.that(!(summary + report).contains("a-secret") && !summary.contains("Java C2"), summary);
    long firstHalf = ours("in.hsr", "-e cpu --to 500ms");
    Check.that(firstHalf + ours("in.hsr", "-e cpu --from 500ms") == ours("in.hsr", "-e cpu"), "the times are wrong");

    Launch.tool("gzip", "-k", "in.jfr");
    Check.contains(hotseam(0, "diff", "in.jfr.gz", "in.hsr").out(), "EveryEvent");
    byte[] bytes = Files.readAllBytes(Paths.get("in.jfr"));
    Files.write(Paths.get("cut.jfr"), Arrays.copyOf(bytes, bytes.length / 2));
    Check.contains(hotseam(1, "report", "cut.jfr").err(), "'cut.jfr' cannot be read by the JDK", "cut short");
    Check.contains(Launch.command("env", "JAVA_HOME=/nowhere", Launch.CLI, "report", "in.jfr").finish(1).err(),
        "takes a JDK to read", "set JAVA_HOME");
  }

  private static void checkAsyncProfiler(Check check) throws Exception {
    // The peer refuses to start with live before JDK 11.
    boolean hasLive = Jdk.VERSION >= 11;
    new Launch(EveryEvent.class).agent(System.getenv("HOTSEAM_PEER")).options("start,event=cpu,interval=1ms,wall=5ms,"
        + "alloc=64k,lock=0,nativemem=0,nativelock=0,trace=EveryEvent.compute,file=in.jfr" + (hasLive ? ",live" : ""))
        .run();
    print("ExecutionSample,WallClockSample,ObjectAllocation*,LiveObject,JavaMonitorEnter,ThreadPark,Malloc,NativeLock");
    hotseam(0, "convert", "in.jfr", "-f", "in.hsr");
    compare(check, "-e cpu --total", "of(\"ExecutionSample\") | 1e6");
    compare(check, "-e wall --total", "of(\"WallClockSample\").samples * 5e6");
    compare(check, "-e alloc --total",
        "of(\"ObjectAllocationInNewTLAB\").tlabSize, of(\"ObjectAllocationOutsideTLAB\").allocationSize");
    if (hasLive) compare(check, "-e alloc --live", "of(\"LiveObject\") | 1");
    compare(check, "-e lock --total", LOCKS + " | " + NANOS);
    compare(check, "-e nativemem --total", "of(\"Malloc\").size");
    if (theirs("of(\"NativeLock\") | 1") > 0) compare(check, "-e nativelock --total", "of(\"NativeLock\") | " + NANOS);
    Check.that(ours("in.hsr", "--span EveryEvent.compute") >= ours("in.hsr", "-I EveryEvent.compute") - 1, "no span");
    Check.contains(hotseam(0, "convert", "in.hsr", "--lib", "--collapsed", "-f", "-").out(),
        "libjvm.so`CompileBroker::compiler_thread_loop;");
  }
}
