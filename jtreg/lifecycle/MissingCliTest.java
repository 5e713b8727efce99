/*
 * @test
 * @summary Without the command line, the agent keeps the recording and prints the command that converts it
 * @library /lib
 * @build hotseam.*
 * @run main MissingCliTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Spinner;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;

public class MissingCliTest {
  public static void main(String[] args) throws Exception {
    Path folder = Files.createDirectories(Paths.get("alone/lib")).toAbsolutePath();
    Path agent = Files.copy(Paths.get(Launch.AGENT), folder.resolve("libhotseam.so"));
    Child child = new Launch(Spinner.class).agent(agent.toString()).under("env", "PATH=" + folder)
        .options("interval=1ms,threads,file=my $profile.collapsed").run();
    Check.that(new File("my $profile.hsr").exists() && !new File("my $profile.collapsed").exists(),
        "there should be a recording and no output");

    List<String> advice = child.errLines("hotseam convert ");
    Check.that(advice.size() == 1, "no one command in: " + child.err());
    String command = advice.get(0).substring(advice.get(0).lastIndexOf("hotseam convert "));
    Launch.tool("env", "PATH=" + new File(Launch.CLI).getParent(), "/bin/sh", "-c", command);
    Check.that(Profile.read("my $profile.collapsed").thread("spinner").count() > 50, "the command gave no samples");
  }
}
