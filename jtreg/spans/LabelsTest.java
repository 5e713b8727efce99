/*
 * @test
 * @summary Samples of every event have the labels of their span, on virtual threads and in wrapped tasks too
 * @library /lib
 * @build hotseam.*
 * @run main LabelsTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Json;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;

public class LabelsTest {
  public static void main(String[] args) throws Exception {
    String classes = Launch.compile("api", Launch.JAR);
    try (Check check = new Check(LabelsTest.class)) {
      run(check, classes, "platform");
      if (Jdk.VERSION >= 21) run(check, classes, "virtual");
    }
  }

  private static void run(Check check, String classes, String kind) throws Exception {
    String recording = kind + ".hsr";
    Child child = new Launch("Tenants", kind).flags("-cp", classes)
        .options("quiet,event=cpu,interval=500us,wall=2ms,lock=0"
            + (Jdk.SAMPLES_ALLOCATIONS ? ",alloc=16k" : "") + ",file=" + recording).run();
    String counts = new Json(recording).text("[.spans[].count]");
    Check.that(counts.equals("[" + child.value("requests") + "," + child.value("requests") + "]"), counts);
    for (String event : new String[] {"cpu", "wall", "lock", "alloc"}) {
      if (event.equals("alloc") && !Jdk.SAMPLES_ALLOCATIONS) continue;
      Profile known = Profile.convert(recording, "-e", event, "--by", "tenant")
          .where(stack -> stack.has("Tenants.everything"));
      check.share("right labels, " + kind + " threads, " + event, known, event.equals("lock") ? 20 : 200, 99.9,
          LabelsTest::hasRightLabel);
    }
  }

  private static boolean hasRightLabel(Stack stack) {
    if (stack.has("Tenants.nobody")) return stack.has("[no tenant]");
    return stack.has(stack.has("Tenants.acme") ? "[tenant=acme]" : "[tenant=zenith]");
  }
}
