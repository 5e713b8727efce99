/*
 * @test
 * @summary Native code with little stack, its own handlers or calls that a signal would cut short runs as without us
 * @key accuracy
 * @library /lib
 * @build hotseam.* Guests
 * @run main/native HarmlessTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

public class HarmlessTest {
  static final String EVERY_EVENT = "event=cpu,interval=1ms,wall=1ms,lock,nativemem"
      + (Jdk.SAMPLES_ALLOCATIONS ? ",alloc" : "");
  private static final String SECRET = "Tr0ub4dor&3-horse";

  public static void main(String[] args) throws Exception {
    try (Check check = new Check(HarmlessTest.class)) {
      littleRoom(check);
      takenFaults(check);
      attachToSmallThreads();
      Child sleeper = new Launch(Subject.class, "sleep").options("interval=100us,wall=1ms,file=sleep.hsr").run();
      check.figure(sleeper.value("cut") == 0, "", "calls that were cut short: %d of %d (target 0)",
          sleeper.value("cut"), Subject.SLEEPS + Subject.SLEEPS / 16);
      secret(check);
    }
  }

  private static void littleRoom(Check check) throws Exception {
    new Launch(Subject.class, "room").options(EVERY_EVENT + ",file=room.hsr").run();
    Profile profile = Profile.convert("room.hsr");
    String[] callers = {"small_thread_main", "born_blocked", "blocks_by_itself", "with_own_signal_stack"};
    for (String caller : callers) {
      check.share(caller, profile.where(stack -> stack.has("subject::" + caller)), 160, 99, Stack::isWhole);
    }
    check.share("fiber", profile.where(stack -> stack.has("subject::fiber_main")), 160, 95,
        stack -> stack.has("Guests.workOnFiber", "...", "subject::work"));
  }

  private static void takenFaults(Check check) throws Exception {
    for (String way : new String[] {"sigaction", "system call"}) {
      Child child = new Launch(Subject.class, way).options(EVERY_EVENT + ",file=faults.hsr").run();
      Profile wild = Profile.convert("faults.hsr").where(stack -> stack.has("spin_with_garbage_frame_pointer"));
      check.share("faults taken by " + way, wild, 120, 95, stack -> stack.root().name.startsWith("[broken: "));
      Check.that(child.err().contains("without the C library") == way.equals("system call"), child.err());
    }
  }

  /** A first signal must fit on the thread's own stack. The one that has no room is left alone. */
  private static void attachToSmallThreads() throws Exception {
    try (Child child = new Launch(Subject.class, "attach").agent(null).start()) {
      child.await("its threads", () -> child.out().contains("ready\n"));
      Jcmd.agentLoad(child, "start," + EVERY_EVENT + ",file=attach.hsr");
      Thread.sleep(500);
      child.finish(0);
      Check.contains(child.err(), "its stack has no room for a signal");
    }
    Profile walked = Profile.convert("attach.hsr").where(stack -> stack.has("subject::small_thread_main"));
    Check.that(walked.stacks.stream().map(stack -> stack.tid).distinct().count() == 1, walked.heaviest());
  }

  private static void secret(Check check) throws Exception {
    Child child = new Launch(Subject.class, "secret").under("env", "SECRET=" + SECRET)
        .options("interval=1ms,file=secret.hsr,xlog=unwind:stdout").run();
    Check.that(child.out().matches("(?s).*copied stacks: [1-9]\\d.*"), "too few stacks were copied: " + child.out());
    String bytes = new String(Files.readAllBytes(Paths.get("secret.hsr")), StandardCharsets.ISO_8859_1);
    for (int i = 0; i + 5 <= SECRET.length(); i++) {
      Check.that(!bytes.contains(SECRET.substring(i, i + 5)), "the recording holds a part of the secret");
    }
    Profile profile = Profile.convert("secret.hsr").where(stack -> stack.has("Java_Guests_workWithSecret"));
    check.share("whole with a secret", profile, 40, 100, Stack::isWhole);
  }

  public static class Subject {
    static final int SLEEPS = 8000;

    public static void main(String[] args) throws IOException, InterruptedException {
      switch (args[0]) {
        case "room":
          Guests.workOnSmallThread();
          Guests.workOnFiber();
          Guests.workWithSignalsBlocked();
          Guests.workWithOwnSignalStack();
          break;
        case "attach":
          Guests.startSmallThread(512);
          Guests.startSmallThread(6000);
          Thread.sleep(100);
          System.out.println("ready");
          System.in.read();
          break;
        case "sleep":
          System.out.println("cut=" + Guests.sleepAndWrite(SLEEPS));
          break;
        case "secret":
          Guests.workWithSecret();
          break;
        default:
          Guests.takeFaultsAndWork(args[0].equals("sigaction"));
          // The JVM still gets its own faults.
          for (int i = 0; i < 20_000; i++) System.out.print(lengthOf(i < 19_999 ? "" : null));
      }
    }

    static String lengthOf(String text) {
      try {
        return text.length() == 0 ? "" : text;
      } catch (NullPointerException e) {
        return "caught\n";
      }
    }
  }
}
