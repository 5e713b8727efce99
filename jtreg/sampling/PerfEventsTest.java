/*
 * @test
 * @summary Perf events by name agree with getrusage, and samples have the kernel's frames where that is allowed
 * @library /lib
 * @build hotseam.*
 * @run main/native PerfEventsTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Natives;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Waits;
import hotseam.Work;
import java.io.BufferedReader;
import java.io.FileReader;
import java.util.concurrent.locks.LockSupport;

public class PerfEventsTest {
  private static final int NAPS = 1000;

  public static void main(String[] args) throws Exception {
    Child probe = new Launch(Probe.class).agent(null).run();
    boolean seesKernel = probe.value("kernel") == 1;
    try (Check check = new Check(PerfEventsTest.class)) {
      if (probe.value("user") == 1) {
        pageFaults(check, seesKernel && addressesAreShown());
      } else {
        Check.contains(refusal("page-faults"), "cannot count 'page-faults'");
        check.figure(true, "", "page faults: NOT MEASURED, as the kernel refuses perf_event");
      }
      if (seesKernel) {
        contextSwitches(check);
      } else {
        Check.contains(refusal("context-switches"), "cannot count 'context-switches'");
        check.figure(true, "", "context switches: NOT MEASURED, as perf_event may not see the kernel");
      }
    }
  }

  private static void pageFaults(Check check, boolean hasKernelFrames) throws Exception {
    Child child = new Launch(Subject.class, "faults").options("event=cpu,event=page-faults,file=f.hsr").run();
    Profile faults = Profile.convert("f.hsr", "-e", "page-faults", "--total");
    near(check, "page faults", faults.where(stack -> stack.isWhole() && stack.has("hotseam/Waits.touchPages")),
        child.value("faults"));

    Profile calls = Profile.convert("f.hsr", "-e", "cpu").thread("populating").where(Stack::isSampled);
    if (hasKernelFrames) {
      check.share("kernel frames of mmap and munmap", calls, 40, 90, stack -> stack.isWhole()
          && stack.has("hotseam/Natives.populateMemory")
          && stack.kernelFrames.stream().anyMatch(name -> name.matches(".*(sys_|vm_)m(un)?map.*")));
      return;
    }
    Check.that(calls.where(stack -> !stack.kernelFrames.isEmpty()).count() == 0, "there are kernel frames");
    Check.contains(Launch.tool(Launch.CLI, "convert", "f.hsr", "--summary", "-f", "-").out(), "frames off:");
    check.figure(true, "", "kernel frames: NOT MEASURED, as the system does not allow them");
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

  private static String refusal(String event) throws Exception {
    return new Launch("-version").options("event=" + event + ",file=refused.hsr").run().err();
  }

  private static boolean addressesAreShown() throws Exception {
    try (BufferedReader symbols = new BufferedReader(new FileReader("/proc/kallsyms"))) {
      return symbols.lines().limit(1000).anyMatch(line -> line.startsWith("ffff"));
    }
  }

  public static class Probe {
    public static void main(String[] args) {
      System.out.println("user=" + (Natives.mayOpenPerfEvent(false) ? 1 : 0));
      System.out.println("kernel=" + (Natives.mayOpenPerfEvent(true) ? 1 : 0));
    }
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
      Work.repeat("populating", 600, Natives::populateMemory);
    }

    private static void nap() {
      for (int i = 0; i < NAPS; i++) LockSupport.parkNanos(500_000);
    }
  }
}
