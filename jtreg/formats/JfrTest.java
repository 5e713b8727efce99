/*
 * @test
 * @summary The JDK's own jfr tool and parser read our Flight Recorder files, and find what the recording holds
 * @library /lib
 * @build hotseam.* EveryEvent
 * @run main/native JfrTest
 */

import hotseam.Check;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Source;
import java.io.File;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

public class JfrTest {
  private static final String JFR = Launch.JDK + "/bin/jfr";
  private static final String CPU = "jdk.ExecutionSample";
  private static final Source SOURCE = new Source("formats/EveryEvent.java");

  private final List<RecordedEvent> all;

  JfrTest(String name) throws IOException {
    all = RecordingFile.readAllEvents(Paths.get(name + ".jfr"));
  }

  public static void main(String[] args) throws Exception {
    Check.that(new File(JFR).canExecute(), JFR + " is missing: test with a whole JDK, 8u272 or later");
    Launch.tool(System.getenv("HOTSEAM_BUILD") + "/tests/formats/write_formats", ".", ".jfr");
    knownStacks();
    knownEvents();
    knownThreads();
    standardFields();
    realRun();
  }

  private static void knownStacks() throws Exception {
    JfrTest shop = new JfrTest("shop");
    String main = "stub.call_stub:-1@0 C++;libc.so.6.start_thread:-1@0 C++";
    same(shop.count(CPU, JfrTest::stack),
        "com.acme.Shop.price:33@33 JIT compiled;com.acme.Shop.main:10@10 Interpreted;" + main + "=10",
        "java.util.HashMap.get:556@556 Inlined;com.acme.Shop.price:31@31 JIT compiled;"
            + "com.acme.Shop.main:10@10 Interpreted;" + main + "=40",
        "libjvm.so.Queue<Task>::pop:55@0 C++;libjvm.so.G1RemSet::scan_heap_roots:900@0 C++;"
            + "libc.so.6.start_thread:-1@0 C++=20",
        "libz.so.1.libz.so.1+0x1a2b:-1@0 C++;hotseam.[broken: no unwind rule]:-1@0 C++;...=5",
        "libzip.so.mix:7@0 C++;libzip.so.Java_Zip_pack:34@0 C++;com.acme.Zip.pack:-1@0 Native;"
            + "com.acme.Shop.main:12@12 Interpreted;" + main + "=25");
    same(shop.count(CPU, e -> e.getThread("sampledThread").getOSName()), "GC Thread#0=25", "main=75");
    same(shop.of(CPU).get(0).getStartTime(), "2023-11-14T22:13:22Z");
    same(shop.fields("jdk.ActiveSetting", "name", "value"), "enabled true", "period 10 ms");
    same(shop.fields("jdk.JVMInformation", "jvmVersion", "pid"), "OpenJDK 17.0.9 99");
    Check.contains(shop.fields("hotseam.Caveat", "message").toString(), "the ring was full");

    same(new JfrTest("named").of(CPU).size(), "55");
    same(new JfrTest("empty").of(CPU).size(), "0");
    same(new JfrTest("fractions").count(CPU, JfrTest::leaf), "first=1", "second=3");
    JfrTest huge = new JfrTest("huge");
    same(huge.count(CPU, JfrTest::leaf), "first=100000", "second=10000");
    Check.contains(huge.fields("hotseam.Caveat", "message").toString(), "one event stands for 1,000 samples");
    same(new JfrTest("deep").of(CPU).stream().mapToInt(e -> e.getStackTrace().getFrames().size()).sum(), "405450");
    same(new JfrTest("odd").count(CPU, JfrTest::leaf), "</title><script>alert(\"&amp\")</script>\\x01\uffff=4",
        new String(new char[10_000]).replace('\0', 'x') + "=2", "\u8ba1\u7b97\ud83d\ude00=1");
    Check.contains(jfr("print", "odd.jfr"), "</title><script>", "xxx() line: 5");
  }

  private static void knownEvents() throws Exception {
    // Its view is of live objects, which must not narrow the file.
    JfrTest events = new JfrTest("live");
    same(events.of(CPU).size(), "0");
    same(events.fields("hotseam.WallClockSample", "state", "samples", "weight"),
        "running 1 50000000", "sleeping 3 150000000");
    same(events.fields("jdk.ObjectAllocationSample", "objectClass.name", "weight"),
        "java/lang/String 524288", "java/lang/String 524288", "[B 3145728");
    same(events.count("jdk.ObjectAllocationSample", JfrTest::leaf), "fill=2", "load=1");
    same(events.fields("hotseam.LiveObject", "weight"), "524288");
    same(events.fields("jdk.JavaMonitorEnter", "monitorClass.name", "duration"), "java/lang/Object 25000");
    same(events.fields("hotseam.NativeAllocation", "allocator", "fate", "weight"), "malloc not tracked 100");
    same(events.fields("hotseam.PerfEventSample", "name", "weight"), "page-faults 2000");

    JfrTest jvm = new JfrTest("jvm");
    same(jvm.fields("jdk.Deoptimization", "compileId", "compiler", "method.name", "lineNumber", "reason", "action"),
        "93 c2 price 31 unstable_if reinterpret");
    same(jvm.fields("hotseam.DeoptimizationWithoutTrap", "compileId", "method.name", "kind", "cause", "culprit"),
        "94 price invalidated class_loading Sale");
    same(jvm.count("hotseam.DeoptimizationWithoutTrap", JfrTest::leaf), "load=1");
    same(jvm.fields("jdk.GCPhasePause", "duration"), "2000000");
    same(jvm.fields(CPU, "sampledThread.javaThreadId", "sampledThread.virtual", "stackTrace.truncated"),
        "0 false false", "0 false false", "77 true true");
  }

  /** Mission Control tells threads apart by osThreadId alone. */
  private static void knownThreads() throws IOException {
    JfrTest threads = new JfrTest("threads");
    same(threads.fields(CPU, "sampledThread.javaName", "sampledThread.osName", "sampledThread.javaThreadId"),
        "invoice invoice 0", "invoice invoice 0", "export export (tid 100) 0", "first null 100", "second null 100",
        "first null 101");
    List<String> ids = threads.fields(CPU, "sampledThread.osThreadId");
    Check.that(ids.get(0).equals("100") && !ids.contains("0") && ids.stream().distinct().count() == 5, "ids: " + ids);
    same(threads.of(CPU).get(0).getStartTime().toEpochMilli() + " " + threads.of(CPU).get(1).getStartTime()
        .toEpochMilli(), "15 25");
  }

  /** The events about the recording itself are left out, since their fields change from one JDK to the next. */
  private static void standardFields() throws IOException {
    Map<String, EventType> own = FlightRecorder.getFlightRecorder().getEventTypes().stream()
        .collect(Collectors.toMap(EventType::getName, type -> type, (first, second) -> first));
    int compared = 0;
    try (RecordingFile file = new RecordingFile(Paths.get("empty.jfr"))) {
      for (EventType type : file.readEventTypes()) {
        if (!own.containsKey(type.getName()) || type.getName().startsWith("jdk.Active")) continue;
        same(layout(type.getFields()), layout(own.get(type.getName()).getFields()));
        compared++;
      }
    }
    Check.that(compared >= 5, "only " + compared + " of our event types are this JDK's");
  }

  private static void realRun() throws Exception {
    boolean hasAlloc = Jdk.SAMPLES_ALLOCATIONS;
    new Launch(EveryEvent.class).flags("-Xbatch")
        .options("event=cpu,interval=1ms,wall=10ms,lock=0,file=real.jfr" + (hasAlloc ? ",alloc=64k" : "")).run();
    JfrTest real = new JfrTest("real");
    long samples = Profile.convert("real.hsr", "-e", "cpu").count();
    Check.contains(jfr("summary", "real.jfr").replaceAll(" +", " "), " " + CPU + " " + samples + " ");
    String printed = jfr("print", "real.jfr");
    same(printed.split(CPU + " \\{", -1).length - 1, String.valueOf(samples));
    Check.contains(printed, "EveryEvent.compute() line: ", "libjvm.so.", "monitorClass = EveryEvent$Door",
        "parkedClass = java.util.concurrent.locks.ReentrantLock$NonfairSync", "method = EveryEvent.price(int)");
    if (hasAlloc) {
      Check.contains(printed, "objectClass = long[]");
      same(real.sum("jdk.ObjectAllocationSample", "weight"), total("alloc"));
    }
    same(real.sum("hotseam.WallClockSample", "weight"), total("wall"));
    same(real.sum("jdk.JavaMonitorEnter", "duration") + real.sum("jdk.ThreadPark", "duration"), total("lock"));
    List<String> traps = real.of("jdk.Deoptimization").stream()
        .map(e -> leaf(e) + " (EveryEvent.java:" + e.getInt("lineNumber") + ")").collect(Collectors.toList());
    Check.contains(traps.toString(), SOURCE.at("price", "traps"));
  }

  private static String total(String event) throws Exception {
    return String.valueOf(Profile.convert("real.hsr", "-e", event, "--total").count());
  }

  private static String jfr(String command, String file) throws Exception {
    return Launch.tool(JFR, "-J-XX:TieredStopAtLevel=1", command, file).out();
  }

  /** Lists and maps are compared by their items. */
  private static void same(Object actual, String... expected) {
    String text = actual instanceof Map || actual instanceof List ? actual.toString() : "[" + actual + "]";
    String wanted = Arrays.toString(expected);
    Check.that(text.replaceAll("^.|.$", "").equals(wanted.replaceAll("^.|.$", "")), text + " is not " + wanted);
  }

  private static String layout(List<ValueDescriptor> fields) {
    return fields.stream().map(f -> f.getTypeName() + " " + f.getName()).collect(Collectors.joining(", "));
  }

  private static String leaf(RecordedEvent event) {
    return event.getStackTrace().getFrames().get(0).getMethod().getName();
  }

  private static String stack(RecordedEvent event) {
    List<String> frames = new ArrayList<>();
    for (RecordedFrame frame : event.getStackTrace().getFrames()) {
      frames.add(frame.getMethod().getType().getName() + "." + frame.getMethod().getName() + ":" + frame.getLineNumber()
          + "@" + frame.getBytecodeIndex() + " " + frame.getType());
    }
    if (event.getStackTrace().isTruncated()) frames.add("...");
    return String.join(";", frames);
  }

  private List<RecordedEvent> of(String type) {
    return all.stream().filter(e -> e.getEventType().getName().equals(type)).collect(Collectors.toList());
  }

  private Map<String, Long> count(String type, Function<RecordedEvent, String> key) {
    return of(type).stream().collect(Collectors.groupingBy(key, TreeMap::new, Collectors.counting()));
  }

  private long sum(String type, String field) {
    return of(type).stream().mapToLong(e -> e.getLong(field)).sum();
  }

  private List<String> fields(String type, String... names) {
    return of(type).stream()
        .map(e -> Arrays.stream(names).map(name -> "" + e.<Object>getValue(name)).collect(Collectors.joining(" ")))
        .collect(Collectors.toList());
  }
}
