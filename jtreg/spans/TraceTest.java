/*
 * @test
 * @summary trace= counts every call of every kind of method, at launch and by attach, and changes no answer
 * @key short
 * @library /lib
 * @build hotseam.* Traced Late
 * @run main TraceTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Json;
import hotseam.Launch;
import hotseam.Source;

public class TraceTest {
  private static final String OPTIONS = "quiet,trace=Traced.overloaded,trace=Traced.throws*,trace=Traced.switches,"
      + "trace=Traced.recursive,trace=Traced.<init>,trace=Traced$Vault.open,trace=Late.call,file=";

  public static void main(String[] args) throws Exception {
    Child launched = new Launch(Traced.class).flags("-Xverify:all").options(OPTIONS + "launched.hsr").start();
    long answer = play(launched, 1);
    launched.finish(0);
    checkCalls("launched.hsr");

    try (Child attached = new Launch(Traced.class).agent(null).flags("-Xverify:all").start()) {
      attached.await("main", () -> attached.out().contains("ready"));
      Jcmd.agentLoad(attached, "start," + OPTIONS + "attached.hsr");
      Check.that(play(attached, 1) == answer, "the answer differs after an attach");
      Jcmd.agentLoad(attached, "stop");
      checkCalls("attached.hsr");
      Check.that(play(attached, 2) == answer, "the traced methods gave another answer than the plain ones");

      Jcmd.agentLoad(attached,
          "start,trace=Traced.overloaded(J*,trace=Traced.overlaoded,trace=Nobody.run,file=one.hsr");
      play(attached, 3);
      Jcmd.agentLoad(attached, "stop");
      String counts = new Json("one.hsr").text("[.spans[] | [.name, .count]]");
      Check.that(counts.equals("[[\"Traced.overloaded\"," + Traced.CALLS + "]]"), counts);
      Check.contains(attached.finish(0).err(), "trace=Traced.overlaoded", "did you mean 'overloaded'",
          "trace=Nobody.run", "no such class was loaded");
    }
  }

  private static long play(Child child, int round) throws Exception {
    child.type("\n");
    child.await("the answer", () -> child.out().contains("answer" + round));
    return child.value("answer" + round);
  }

  private static void checkCalls(String recording) throws Exception {
    Json report = new Json(recording);
    String counts = report.text("[.spans[] | \"\\(.name) \\(.count)\"] | sort | join(\", \")");
    Check.that(counts.equals("Late.call 1, Traced$Vault.open " + 20 * Traced.NAPS + ", Traced.<init> "
        + (Traced.CALLS + 1) + ", Traced.overloaded " + 2 * Traced.CALLS + ", Traced.recursive " + Traced.DEPTH
        + ", Traced.switches " + Traced.CALLS + ", Traced.throwsIfOdd " + (Traced.CALLS + 1)), counts);
    Check.that(report.number("[.spans[].open] | add") == 0, "a span stayed open: " + report.text(".spans"));
    Check.contains(report.ofSpan("Traced$Vault.open", ".causes[0] | [.kind, .lock, .culprit_thread, .culprit]"),
        "[\"lock\",\"Traced$Vault\",\"keeper\",", new Source("spans/Traced.java").at("Traced$Vault.keep", "keep"));
  }
}
