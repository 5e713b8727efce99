/*
 * @test
 * @summary The JVM's log, exit status, ErrorFile and OnError are as without the agent, and the wait has a deadline
 * @library /lib
 * @build hotseam.*
 * @run main UnaffectedTest
 */

import hotseam.Check;
import hotseam.Crash;
import hotseam.Launch;
import hotseam.Source;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

public class UnaffectedTest {
  private static final String POKE = new Source("native/faults.cpp").at("faults::poke", "poke");

  public static void main(String[] args) throws Exception {
    String[] flags = {"-XX:ErrorFile=my log %p.txt", "-XX:OnError=echo ran >on_error"};
    Crash with = new Crash("with", Crash.launch("store", flags), Crash.ABORTED).keptProfile().startsWith(POKE);
    Crash without = new Crash("without", Crash.launch("store", flags).agent(null), Crash.ABORTED);
    Check.contains(with.text("on_error"), "ran");
    Check.contains(with.text("my log \\d+\\.txt\\.hotseam\\.log"), "my log ");
    List<String> outline = outline(with.text("my log \\d+\\.txt"));
    Check.that(outline.size() > 10 && outline.equals(outline(without.text("my log \\d+\\.txt"))),
        "differs: " + outline);
    Check.that(!with.child.out().contains("hotseam:"), "we wrote to standard output: " + with.child.out());

    // JDK 8 has no such flag.
    int status = System.getProperty("java.version").startsWith("1.8") ? Crash.ABORTED : 1;
    Launch noCore = Crash.launch("store", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:-CreateCoredumpOnCrash");
    new Crash("no core", noCore, status).keptProfile().startsWith(POKE);

    Crash off = new Crash("off", Crash.launch("store").options("crashwait=0,file=profile.hsr"), Crash.ABORTED);
    Check.that(off.files(".*hotseam.*").isEmpty(), "crashwait=0 gave a report");

    Crash late = new Crash("late", Crash.launch("store").options("timeout=1ms,file=profile.hsr"), Crash.ABORTED);
    Check.contains(late.text(".*\\.hotseam\\.log"), "Problematic frame", POKE.substring(POKE.indexOf('(')));

    converterHangs();
  }

  /** The command that the agent then prints gives the report after all. */
  private static void converterHangs() throws Exception {
    Path agent = Files.createDirectories(Paths.get("slow")).toAbsolutePath().resolve("libhotseam.so");
    Files.copy(Paths.get(Launch.AGENT), agent);
    Path converter = Files.write(agent.resolveSibling("hotseam"), "#!/bin/sh\nexec sleep 1000\n".getBytes());
    Check.that(converter.toFile().setExecutable(true), "cannot make " + converter + " executable");
    Crash crash = new Crash("hang", Crash.launch("store").agent(agent.toString())
        .options("interval=1ms,threads,crashwait=2s,file=profile.collapsed"), Crash.ABORTED);
    List<String> advice = crash.child.errLines("took too long");
    Check.that(advice.size() == 1, "no one warning in: " + crash.child.err());

    String arguments = advice.get(0).substring(advice.get(0).indexOf(" postmortem ")).replace("hang.live", "hang");
    Launch.tool("sh", "-c", "cd hang && \"$0\"" + arguments, new File(Launch.CLI).getAbsolutePath());
    crash.keptProfile().startsWith(POKE);
  }

  /** Its sections, its frames without their addresses, and any error during the reporting. */
  private static List<String> outline(String log) {
    return Arrays.stream(log.split("\n"))
        .filter(line -> line.matches("---.*|[CVjv]  .*|.*(error occurred|had an error).*"))
        .map(line -> line.replaceAll("0x\\w+|Lambda\\S*", "")).collect(Collectors.toList());
  }
}
