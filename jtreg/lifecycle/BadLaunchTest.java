/*
 * @test
 * @summary A mistaken option stops the launch, with a quote and a suggestion
 * @library /lib
 * @build hotseam.*
 * @run main BadLaunchTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import java.io.File;

public class BadLaunchTest {
  public static void main(String[] args) throws Exception {
    refused("intreval=1ms", "'intreval=1ms'", "did you mean 'interval'");
    refused("interval=10mss", "'interval=10mss'", "did you mean '10ms'");
    refused("event=cpuu", "'event=cpuu'", "did you mean 'cpu'");
    refused("threads=yes", "'threads=yes'", "write 'threads'");
    refused("file=out.htlm", "'out.htlm'", "did you mean 'out.html'");
    refused("file=out-%x.html", "'%x'", "%p");
    refused("file=missing/out.htlm", "out.htlm'", "did you mean");

    String[] litter = new File(".").list((folder, name) -> name.endsWith(".hsr") || name.startsWith("hs_err"));
    Check.that(litter.length == 0, "a refused launch left " + String.join(", ", litter));
  }

  private static void refused(String options, String quote, String suggestion) throws Exception {
    Child child = new Launch(Subject.class).options(options).start().finish(1);
    Check.contains(String.join("\n", child.errLines("hotseam: error: ")), quote, suggestion);
    Check.that(!child.out().contains("the application ran"), "the application ran with " + options);
  }

  public static class Subject {
    public static void main(String[] args) {
      System.out.println("the application ran");
    }
  }
}
