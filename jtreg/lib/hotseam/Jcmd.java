package hotseam;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Commands to the agent in a running child, through the JDK's own jcmd. The child must have reached its main. */
public final class Jcmd {
  /** JDK 8 prints nothing for a command that worked. */
  private static final Pattern REFUSAL = Pattern.compile("return code: -?[1-9]|Exception|failed|was not loaded");

  private Jcmd() {}

  /** Gives the agent its options, loading it if need be. It must accept them. */
  public static void agentLoad(Child child, String options) throws IOException, InterruptedException {
    int errors = child.errLines("hotseam: error").size();
    String answer = load(child, Launch.AGENT, "\"" + options + "\"");
    Matcher refusal = REFUSAL.matcher(answer);
    Check.that(!refusal.find() && child.errLines("hotseam: error").size() == errors,
        "the agent refused " + options + ": " + answer + child.err());
  }

  /** What jcmd prints. The argument goes to it as it is. */
  public static String load(Child child, String library, String argument) throws IOException, InterruptedException {
    // To jcmd, 0 means every JVM.
    Check.that(child.pid().matches("[1-9]\\d*"), "the child has no pid yet");
    return Launch.tool(Launch.JDK + "/bin/jcmd", "-J-XX:TieredStopAtLevel=1", child.pid(), "JVMTI.agent_load", library,
        argument).out();
  }
}
