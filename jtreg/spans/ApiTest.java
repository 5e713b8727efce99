/*
 * @test
 * @summary Spans never throw or allocate, their limits are reported, and Profiler needs no -agentpath
 * @key short
 * @library /lib
 * @build hotseam.*
 * @run main ApiTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Jdk;
import hotseam.Json;
import hotseam.Launch;
import hotseam.Profile;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

public class ApiTest {
  public static void main(String[] args) throws Exception {
    String classes = Launch.compile("api", Launch.JAR);
    Child bare = new Launch("Limits").flags("-cp", classes, "-Xcheck:jni").agent(null).run();
    Check.that(bare.err().isEmpty() && bare.value("allocated") < 10_000, bare.err() + bare.out());
    checkLimits(classes, bare);
    checkAttachAndLoop(classes);

    Child self = new Launch("SelfProfiling").flags("-cp", classes).agent(null).run();
    Check.contains(self.out(), "IllegalStateException: not running", "IllegalArgumentException: ", "'event'",
        "IllegalStateException: already running", "first written: true", "second written: true", "true\nnot running");
    Check.that(Profile.read("second.collapsed").where(stack -> stack.has("hotseam/Work.compute")).count() > 20,
        "the second profile lacks the work");
    Check.contains(new String(Files.readAllBytes(Paths.get("first.txt")), StandardCharsets.UTF_8), "Work.compute");
    String names = new Json("second.hsr").text("[.spans[].name]");
    Check.that(names.equals("[\"second\"]"), names);
  }

  private static void checkAttachAndLoop(String classes) throws Exception {
    try (Child child = new Launch("Steady").flags("-cp", classes).agent(null).start()) {
      child.type("1\n");
      child.await("spans with no agent", () -> child.out().contains("made 1"));
      Jcmd.agentLoad(child, "start,quiet,event=spans,loop=1s,file=period%n.hsr");
      child.type("300\n");
      child.await("spans with one", () -> child.out().contains("made 300"));
      Jcmd.agentLoad(child, "stop");
      child.finish(0);
    }
    String[] periods = new File(".").list((folder, name) -> name.matches("period\\d+\\.hsr"));
    long count = 0;
    for (String period : periods) count += new Json(period).number("[.spans[].count] | add // 0");
    Check.that(periods.length > 1 && count == 300, count + " spans in " + periods.length + " files");
    Check.that(Profile.convert("period1.hsr", "--label", "tenant=acme", "--span", "endless").count() > 0,
        "a span from an earlier file has no samples");
  }

  private static void checkLimits(String classes, Child bare) throws Exception {
    Child child = new Launch("Limits").flags("-cp", classes, "-Xcheck:jni")
        .options("interval=1ms,file=limits.hsr").run();
    // The launcher of JDK 9 draws warnings by itself.
    boolean warnsMore = child.out().split("WARNING").length > bare.out().split("WARNING").length;
    Check.that(child.value("allocated") < 10_000 && !warnsMore, child.out());
    Json report = new Json("limits.hsr");
    Check.contains(report.text("."), "200 characters", "1,024 bytes", "16 on its thread", "2,000", "another thread");
    Check.that(report.ofSpan("many", ".count").equals("1000001"), report.ofSpan("many", "."));
    Check.that(new File("limits.hsr").length() < 1_000_000, "each of a million values has reached the file");

    String kept = "[long=" + new String(new char[200]).replace('\0', 'x') + "]";
    Profile text = Profile.convert("limits.hsr", "--span", "text", "--by", "long");
    Check.that(text.count() > 20 && text.where(stack -> stack.has(kept)).count() > 20, text.heaviest());
    Profile many = Profile.convert("limits.hsr", "--span", "many", "--by", "long");
    Check.that(many.where(stack -> stack.has(kept)).count() == 0, "a label outlived its span");
    if (Jdk.VERSION < 17) return;
    Launch.cli("convert", "limits.hsr", "-f", "limits.jfr").finish(0);
    String events = Launch.tool(Launch.JDK + "/bin/jfr", "-J-Dfile.encoding=UTF-8", "-J-Dstdout.encoding=UTF-8",
        "print", "--stack-depth", "0", "--events", "ExecutionSample,hotseam.Span", "limits.jfr").out();
    Check.contains(events, "label_odd = \"</script>;\\x0a\u00e9\ud83d\ude00\"", "hotseam.Span {");
    Check.that(!events.contains("soon"), "a label that was taken off is there");
  }
}
