/*
 * @test
 * @summary A traced class keeps another agent's changes, whichever comes first, and stop leaves it as it was
 * @library /lib
 * @build hotseam.*
 * @run main OtherAgentTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Json;
import hotseam.Launch;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Scanner;

public class OtherAgentTest {
  private static final String TARGET = "OtherAgentTest$Target";
  private static final String TRACE = "quiet,trace=" + TARGET + ".word,file=";

  public static void main(String[] args) throws Exception {
    String other = Launch.javaAgent(Subject.class);

    // hotseam comes first, so the other agent sees its work.
    try (Child child = new Launch(Subject.class).flags(other).options(TRACE + "first.hsr").start()) {
      ask(child, "call", "1 changed, timed");
      ask(child, "retransform", "2 changed, timed");
      Jcmd.agentLoad(child, "stop");
      ask(child, "call", "3 changed, plain");
      child.finish(0);
    }
    Check.that(new Json("first.hsr").number(".spans[0].count") == 2, "calls are missing");

    try (Child child = new Launch(Subject.class).flags(other).agent(null).start()) {
      ask(child, "call", "1 changed");
      Jcmd.agentLoad(child, "start," + TRACE + "second.hsr");
      ask(child, "call", "2 changed");
      ask(child, "retransform", "3 changed");
      Jcmd.agentLoad(child, "stop");
      ask(child, "call", "4 changed");
      child.finish(0);
    }
    Check.that(new Json("second.hsr").number(".spans[0].count") == 2, "calls are missing");
  }

  private static void ask(Child child, String command, String answer) throws Exception {
    child.type(command + "\n");
    child.await(answer, () -> child.out().contains(answer.substring(0, 2)) && child.out().endsWith("\n"));
    Check.contains(child.out(), answer);
  }

  public static final class Target {
    static String word() {
      return "initial";
    }
  }

  public static final class Subject implements ClassFileTransformer {
    private static Instrumentation instrumentation;
    private static volatile boolean isTimed;

    public static void premain(String options, Instrumentation given) {
      instrumentation = given;
      given.addTransformer(new Subject(), true);
    }

    public static void main(String[] args) throws Exception {
      Scanner input = new Scanner(System.in);
      for (int round = 1; input.hasNextLine(); round++) {
        if (input.nextLine().equals("retransform")) instrumentation.retransformClasses(Target.class);
        String word = Target.word();
        System.out.println(round + " " + word + (isTimed ? ", timed" : ", plain"));
      }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
      if (!TARGET.equals(name)) return null;
      String text = new String(bytes, StandardCharsets.ISO_8859_1);
      // The JVM merges the constants of a class's versions, so only the code tells: the plain method has two opcodes.
      isTimed = !text.matches("(?s).*\0\0\0\3\\x12.\\xb0.*");
      return text.replace("initial", "changed").getBytes(StandardCharsets.ISO_8859_1);
    }
  }
}
