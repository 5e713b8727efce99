/*
 * @test
 * @summary By attach, each planted call and uncompiled method gets its reason, and the code reads as objdump reads it
 * @key short emulated
 * @library /lib
 * @build hotseam.* Choices Generated Objdump
 * @run main ChoicesTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Json;
import hotseam.Launch;
import hotseam.Source;

public class ChoicesTest {
  private static final Source SOURCE = new Source("jit/Choices.java");
  /** The caller, the callee and the reason. */
  private static final String[][] CALLS = {
    {"callMegamorphic", "Choices$Shape.area", "megamorphic"}, {"callTooBig", "Choices.big", "too-big"},
    {"callCompiledBig", "Choices.wide", "already-compiled-big"}, {"fourth", "Choices.fifth", "too-deep"},
    {"callForbidden", "Choices.kept", "forbidden"}, {"callNative", "java/lang/Runtime.maxMemory", "native"},
    {"callHandle", "java/lang/invoke/MethodHandle.invokeBasic", "method-handle"}};

  public static void main(String[] args) throws Exception {
    Generated.compile("Huge", 1000);
    Launch launch = new Launch(Choices.class).flags(Choices.FLAGS);
    // Nothing can attach to an emulated JVM.
    launch = Jdk.IS_EMULATED ? launch.options("interval=1ms,asm,file=choices.hsr") : launch.agent(null);
    try (Child child = launch.start()) {
      child.await("warm code", () -> child.out().contains("warm"));
      if (Jdk.IS_EMULATED) {
        Thread.sleep(20_000);
      } else {
        Launch.cli("attach", "-d", "3", "-i", "200us", "--asm", "-f", "choices.hsr", child.pid()).finish(0);
      }
      child.type("\n");
      child.finish(0);
    }
    try (Check check = new Check(ChoicesTest.class)) {
      checkReport(check, new Json("choices.hsr"));
      checkCode(check);
    }
  }

  private static String ofCall(Json report, String caller, String line, String query) throws Exception {
    return report.text("[.jit.calls[] | select(.at == \"" + SOURCE.at("Choices." + caller, line) + "\")] | " + query);
  }

  private static void checkReport(Check check, Json report) throws Exception {
    for (String[] call : CALLS) {
      Check.contains(ofCall(report, call[0], call[2], "map(.callee + \" \" + .reason)"), call[1] + " " + call[2]);
    }
    // javap counts 141 bytes.
    Check.contains(ofCall(report, "callTooBig", "too-big", "map([.size, .limit, .flag])"), "[141,100,\"FreqInlineSize");
    Check.contains(ofCall(report, "fourth", "too-deep", "map([.size, .limit])"), "[4,3]");
    Check.contains(ofCall(report, "repeat", "lambdas", "map(.receivers)"), "Choices$$Lambda(callTooDeep)");
    String shares = ofCall(report, "callMegamorphic", "megamorphic",
        ".[0].receivers | [.[\"Choices$Square\", \"Choices$Circle\", \"Choices$Star\"] * 100 | round] | join(\" \")");
    int[] planted = {50, 25, 25};
    int worst = 0;
    for (int i = 0; i < 3; i++) worst = Math.max(worst, Math.abs(Integer.parseInt(shares.split(" ")[i]) - planted[i]));
    check.figure(worst <= 15, "", "receivers' shares: %s for 50 25 25 (target 15 points)", shares);

    Check.contains(report.text(".jit.methods | map([.method, .reason, .size])"),
        "[\"Huge.applyAsLong\",\"too-huge\"," + (1000 * Generated.STATEMENT_BYTES + 2) + "]",
        "[\"Choices.excluded\",\"not-compilable\",null]");
    Check.contains(report.text("[.findings[] | select(.kind == \"call\") | .text]"), "Choices$Shape.area");
  }

  private static Json annotate(String... words) throws Exception {
    return new Json("code.json", Launch.cli(words).finish(0).out());
  }

  private static void checkCode(Check check) throws Exception {
    String inC2 = "[.code[] | select(.tier == 4) | .regions[].instructions[] | ";
    Json loop = annotate("annotate", "--all", "--json", "choices.hsr", "Choices.callNothing");
    Check.contains(loop.text(inC2 + "select(.trap) | .scopes[0]]"), SOURCE.at("Choices.callNothing", "trap"));
    Check.contains(loop.text(inC2 + ".trap | values]"), "unstable_if");
    Check.contains(loop.text(inC2 + "select(.poll) | .loop_depth > 0]"), "true", "false");
    Check.contains(loop.text(inC2 + "select(.samples > 0) | .loop_depth > 0]"), "true");
    Json call = annotate("annotate", "--all", "--json", "choices.hsr", "Choices.fourth");
    Check.contains(call.text(inC2 + "select(.target == \"Choices.fifth\") | .scopes[0], .comment]"),
        SOURCE.at("Choices.fourth", "too-deep"), "not inlined: too deep");

    Json all = annotate("annotate", "--all", "--json", "--top", "40", "choices.hsr");
    Check.contains(all.text("[.code[] | .kind + \" \" + .title]"), "stub itable stub", "java Choices.big, C2");
    Check.contains(all.text("[.code[] | .kind]"), "native");
    Objdump objdump = new Objdump(all);
    boolean isMostlyDecoded = objdump.instructions > 500 && objdump.undecoded < objdump.instructions / 50;
    check.figure(objdump.differences.isEmpty() && isMostlyDecoded,
        "\n" + String.join("\n", objdump.differences), "against objdump: %d of %d instructions differ, %d not decoded",
        objdump.differences.size(), objdump.instructions, objdump.undecoded);
  }
}
