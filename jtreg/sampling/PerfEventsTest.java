/*
 * @test id=faults
 * @summary Page faults agree with getrusage
 * @key perf
 * @library /lib
 * @build hotseam.*
 * @run main/native PerfEventsTest faults
 */

/*
 * @test id=kernel
 * @summary Context switches agree with getrusage, and samples have the kernel's frames
 * @key kernel
 * @library /lib
 * @build hotseam.*
 * @run main/native PerfEventsTest kernel
 */

/*
 * @test id=denied
 * @summary Without perf_event, its events are refused by name, and the summary says that kernel frames are off
 * @library /lib
 * @build hotseam.*
 * @run main/native PerfEventsTest denied
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Natives;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Waits;
import hotseam.Work;
import java.util.concurrent.locks.LockSupport;

public class PerfEventsTest {
  private static final int NAPS = 1000;

  public static void main(String[] args) throws Exception {
    if (args[0].equals("denied")) {
      denied();
      return;
    }
    try (Check check = new Check(PerfEventsTest.class)) {
      if (args[0].equals("faults")) {
        pageFaults(check);
      } else {
        kernelFrames(check);
        contextSwitches(check);
      }
    }
  }

  private static void pageFaults(Check check) throws Exception {
    Child child = new Launch(Subject.class, "faults").options("event=cpu,event=page-faults,file=f.hsr").run();
    Profile faults = Profile.convert("f.hsr", "-e", "page-faults", "--total");
    near(check, "page faults", faults.where(stack -> stack.isWhole() && stack.has("hotseam/Waits.touchPages")),
        child.value("faults"));
  }

  private static void kernelFrames(Check check) throws Exception {
    new Launch(Subject.class, "mmap").options("event=cpu,event=page-faults,file=k.hsr").run();
    Profile calls = Profile.convert("k.hsr", "-e", "cpu").thread("populating").where(Stack::isSampled);
    check.share("kernel frames of mmap and munmap", calls, 160, 90, stack -> stack.isWhole()
        && stack.has("hotseam/Natives.populateMemory")
        && stack.kernelFrames.stream().anyMatch(name -> name.matches(".*(sys_|vm_)m(un)?map.*")));
  }

  private static void denied() throws Exception {
    for (String event : new String[] {"page-faults", "context-switches"}) {
      Child child = new Launch(Subject.class, "mmap")
          .under(System.getProperty("test.nativepath") + "/seccomp_launcher", "errno")
          .options("event=cpu,event=" + event + ",file=d.hsr").run();
      Check.contains(child.err(), "cannot count '" + event + "'");
    }
    Profile calls = Profile.convert("d.hsr", "-e", "cpu");
    Check.that(calls.count() > 0, "there are no samples");
    Check.that(calls.where(stack -> !stack.kernelFrames.isEmpty()).count() == 0, "there are kernel frames");
    Check.contains(Launch.tool(Launch.CLI, "convert", "d.hsr", "--summary", "-f", "-").out(), "frames off:");
  }

  // Each nap is one switch. With signals that fed on themselves there would be no end of them.
  private static void contextSwitches(Check check) throws Exception {
    Child child = new Launch(Subject.class, "switches").options("event=context-switches,interval=1,file=s.hsr").run();
    near(check, "context switches", Profile.convert("s.hsr", "--total").where(
        stack -> stack.isWhole() && stack.has("PerfEventsTest$Subject.nap")), NAPS + child.value("preemptions"));
  }

  private static void near(Check check, String what, Profile profile, long truth) {
    double error = 100.0 * (profile.count() - truth) / truth;
    check.figure(Math.abs(error) <= 10, profile.heaviest(), "%s: %d for %d, %+.1f%% (target 10%%)",
        what, profile.count(), truth, error);
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      Natives.load();
      long preemptions = Waits.preemptions();
      if (args[0].equals("switches")) {
        nap();
        System.out.println("preemptions=" + (Waits.preemptions() - preemptions));
        return;
      }
      long faults = Waits.pageFaults();
      Waits.touchPages(10_000);
      System.out.println("faults=" + (Waits.pageFaults() - faults));
      if (args[0].equals("mmap")) Work.repeat("populating", 2400, Natives::populateMemory);
    }

    private static void nap() {
      for (int i = 0; i < NAPS; i++) LockSupport.parkNanos(500_000);
    }
  }
}
