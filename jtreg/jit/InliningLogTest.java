/*
 * @test
 * @summary On javac and on a database, the inferred reasons of the 100 hottest calls are those in the JVM's own log
 * @key inlining
 * @library /lib /stacks
 * @build hotseam.* JavacTest InliningLog Database
 * @run main InliningLogTest
 */

import hotseam.Check;
import hotseam.CompilationLog;
import hotseam.Jdk;
import hotseam.Json;
import hotseam.Launch;
import java.io.File;

public class InliningLogTest {
  private static final String HOTTEST = ".jit.calls[:100][] | "
      + "([.compile_id] + (.scopes | map(.bci) | reverse) | map(tostring) | join(\" \")) + \"|\" + .reason + \"|\""
      + " + .callee + \" from \" + .at + \": \" + .text";

  public static void main(String[] args) throws Exception {
    // Debian builds H2 for Java 11.
    String database = Jdk.VERSION >= 11 ? "h2" : "derby";
    String url = Jdk.VERSION >= 11 ? "jdbc:h2:mem:shop" : "jdbc:derby:memory:shop;create=true";
    String jar = "/usr/share/java/" + database + ".jar";
    String classes = System.getProperty("test.class.path") + File.pathSeparator + jar;
    try (Check check = new Check(InliningLogTest.class)) {
      compare(check, "javac", new Launch(JavacTest.Subject.class, JavacTest.extractSources()).flags("-Dseconds=25"));
      // Without -Xbatch, C2 falls so far behind on a slow machine that its code has fewer than 100 calls.
      compare(check, database, new Launch(Database.class, url, "20").flags("-Xbatch", "-cp", classes));
    }
  }

  private static void compare(Check check, String name, Launch launch) throws Exception {
    // With asm, the recording tells which compilation a call is in.
    launch.flags(CompilationLog.flags(name + ".xml")).options("interval=1ms,asm,quiet,file=" + name + ".hsr").run();
    InliningLog log = new InliningLog(name + ".xml");
    String[] calls = new Json(name + ".hsr").text(HOTTEST).split("\n");
    int agreeing = 0;
    int unknown = 0;
    StringBuilder others = new StringBuilder();
    for (String call : calls) {
      String[] parts = call.split("\\|");
      if (log.agrees(parts[0], parts[1])) {
        agreeing++;
      } else {
        unknown += parts[1].equals("unknown") ? 1 : 0;
        others.append("\n  ").append(call).append(", but the log has ").append(log.reasonsAt(parts[0]));
      }
    }
    check.figure(calls.length == 100 && agreeing >= 95, others.toString(),
        "%s: %d of %d reasons agree, and %d are unknown (target 95)", name, agreeing, calls.length, unknown);
  }
}
