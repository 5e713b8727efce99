package hotseam;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.util.List;

/**
 * Commands to the agent in a running child, which must have reached its main. They go by the Attach API, which does
 * what jcmd's JVMTI.agent_load does, starts no JVM, and is on JDK 8 too.
 */
public final class Jcmd {
  public static final boolean HAS_AGENT_LOAD = !System.getProperty("java.version").startsWith("1.8");

  private Jcmd() {}

  /** Gives the agent its options, loading it if need be. It must accept them. */
  public static void agentLoad(Child child, String options) throws IOException, InterruptedException {
    Check.that(load(child, Launch.AGENT, options), "the agent refused " + options + ": " + child.err());
  }

  /** The options must be refused. Gives the error. */
  public static String refusal(Child child, String library, String options) throws IOException, InterruptedException {
    int before = child.errLines("hotseam: error: ").size();
    Check.that(!load(child, library, options), "the agent accepted " + options);
    child.await("the error", () -> child.errLines("hotseam: error: ").size() > before && child.err().endsWith("\n"));
    List<String> errors = child.errLines("hotseam: error: ");
    return errors.get(before);
  }

  /** Runs jcmd itself, with the argument as it is. */
  public static String run(Child child, String argument) throws IOException, InterruptedException {
    return Launch.tool(Launch.JDK + "/bin/jcmd", pid(child), "JVMTI.agent_load", Launch.AGENT, argument).out();
  }

  private static boolean load(Child child, String library, String options) throws IOException {
    try {
      VirtualMachine jvm = VirtualMachine.attach(pid(child));
      try {
        jvm.loadAgentPath(library, options);
        return true;
      } catch (AgentInitializationException e) {
        return false;
      } finally {
        jvm.detach();
      }
    } catch (AttachNotSupportedException | AgentLoadException e) {
      throw new IOException(child.err(), e);
    }
  }

  private static String pid(Child child) throws IOException {
    // To jcmd, 0 means every JVM.
    Check.that(child.pid().matches("[1-9]\\d*"), "the child has no pid yet");
    return child.pid();
  }
}
