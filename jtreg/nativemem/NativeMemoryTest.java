/*
 * @test
 * @summary Allocated and leaked native bytes are right, at launch, by attach and with a preloaded allocator
 * @key short
 * @library /lib
 * @build hotseam.* Allocations
 * @run main/native NativeMemoryTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Source;
import java.util.Arrays;

public class NativeMemoryTest {
  private static final Source CPP = new Source("native/allocations.cpp");
  // With it, a figure rests on so many samples that 10% is seven standard deviations or more.
  private static final String SAMPLED = "nativemem=2k";

  public static void main(String[] args) throws Exception {
    try (Check check = new Check(NativeMemoryTest.class)) {
      String allocator = "LD_PRELOAD=" + System.getProperty("test.nativepath") + "/liballocator.so";
      churnFromLaunch(new Launch(Allocations.class).options(SAMPLED + ",live,file=launch.hsr"));
      checkChurn(check, "launch", "malloc");
      churnFromLaunch(new Launch(Allocations.class).under("env", allocator).options(SAMPLED + ",file=preloaded.hsr"));
      checkChurn(check, "preloaded", "operator new[]");

      try (Child child = new Launch(Allocations.class, "warm").agent(null).start()) {
        child.await("its start", () -> child.out().contains("ready=1\n"));
        Jcmd.agentLoad(child, "start," + SAMPLED + ",file=attach.hsr");
        Check.that(ask(child, "hooked during") && ask(child, "churn"), "malloc is not hooked");
        Jcmd.agentLoad(child, "stop");
        Check.that(!ask(child, "hooked between"), "malloc is still hooked");
        Jcmd.agentLoad(child, "start,nativemem,file=every.hsr");
        Check.that(ask(child, "each"), "a function of the family did not do as it should");
        ask(child, "little");
        check.figure(child.value("touched") <= 1536, "", "stack for a sampled call: %d bytes (target 1536)",
            child.value("touched"));
        Jcmd.agentLoad(child, "stop");
        Jcmd.agentLoad(child, "start,nativemem=512k,file=mixed.hsr");
        ask(child, "mix");
        Jcmd.agentLoad(child, "stop");
        Check.that(!ask(child, "hooked after"), "malloc is still hooked");
        child.finish(0);
      }
      checkChurn(check, "attach", "malloc");
      checkEveryCall();
      checkMixed(check);
    }
  }

  private static void churnFromLaunch(Launch launch) throws Exception {
    try (Child child = launch.start()) {
      child.type("churn\n");
      child.finish(0);
    }
  }

  private static boolean ask(Child child, String command) throws Exception {
    child.type(command + "\n");
    child.await(command, () -> child.out().contains(command + "=") && child.out().endsWith("\n"));
    return child.value(command) == 1;
  }

  private static void checkChurn(Check check, String run, String behindNew) throws Exception {
    Profile all = Profile.convert(run + ".hsr", "-e", "nativemem", "--total", "--lines");
    Profile live = Profile.convert(run + ".hsr", "-e", "nativemem", "--total", "--lines", "--live");
    String[] small = {churnAt("small"), CPP.at("subject::make_record", "record"), "malloc", "$"};
    long rounds = Allocations.ROUNDS;
    near(check, run + ", small blocks", bytes(all, small), rounds * 16 * 64);
    near(check, run + ", new[]",
        bytes(all, churnAt("medium"), CPP.at("subject::make_array", "array"), "...", behindNew, "$"), rounds * 1024);
    near(check, run + ", large blocks", bytes(all, churnAt("large")), rounds / 8 * 4 * 4096);
    near(check, run + ", leaked", bytes(live, churnAt("leak"), "malloc", "$"), rounds * 1000);
    Check.that(bytes(live, "subject::churn") == bytes(all, churnAt("leak")), "not just the leak: " + live.heaviest());

    String java = new Source("nativemem/Allocations.java").at("Allocations.carryOut", "churn");
    near(check, run + ", leaked under Java",
        bytes(live.where(stack -> stack.isWhole()), java, "Allocations.churn",
            CPP.at("Java_Allocations_churn", "churn"), churnAt("leak")), rounds * 500);
    Check.that(all.where(stack -> stack.thread.startsWith("hotseam")).count() == 0, "the agent sampled itself");
  }

  private static void checkMixed(Check check) throws Exception {
    Profile all = Profile.convert("mixed.hsr", "-e", "nativemem", "--total", "--lines");
    long rounds = Allocations.MIXED_ROUNDS;
    near(check, "a thread for each task", bytes(all, "subject::short_task"), rounds * 160 * 64);
    near(check, "small among huge", bytes(all, CPP.at("subject::small_among_huge", "among huge")), rounds * 256 * 64);
    exactly(all, rounds << 20, CPP.at("subject::small_among_huge", "huge"));
  }

  private static void checkEveryCall() throws Exception {
    Profile all = Profile.convert("every.hsr", "-e", "nativemem", "--total");
    Profile live = Profile.convert("every.hsr", "-e", "nativemem", "--total", "--live");
    String[] family = {"malloc", "calloc", "realloc", "reallocarray", "posix_memalign", "aligned_alloc", "memalign",
      "valloc"};
    long[] sizes = {1001, 1002, 1003, 1004, 1005, 1024, 1007, 1008};
    for (int i = 0; i < family.length; i++) exactly(all, sizes[i], "subject::call_each", family[i], "$");
    exactly(all, Arrays.stream(sizes).sum(), "subject::call_each");
    exactly(live, 0, "subject::call_each");
    exactly(live, 12, "subject::copy_text", "...", "malloc", "$");
    exactly(all, 300 + 50 + 200_000, "subject::resize");
    exactly(live, 300 + 200_000, "subject::resize");
    // Twice on a fiber, and once on a small thread.
    exactly(all, 3 * (3001 + 3002 + 3003), "subject::on_little_stack");
    exactly(live, 3 * 3002, "subject::on_little_stack");
    exactly(all, 777, "subject::free_by_pointer");
    exactly(live, 0, "subject::free_by_pointer");
    exactly(all, 0, "subject::allocate_in_child", "malloc");
    exactly(live, 2001, "subject::in_constructor", "malloc", "$");
    exactly(live, 2002, "JNI_OnLoad", "calloc", "$");
    exactly(live, 2048, "Java_Allocations_firstCall", "aligned_alloc", "$");
    Check.that(bytes(all, "Allocations.carryOut", "...", "jni_GetStringUTFChars", "...", "malloc", "$") > 0,
        "the JVM's own are missing");
  }

  private static String churnAt(String line) {
    return CPP.at("subject::churn", line);
  }

  private static long bytes(Profile profile, String... path) {
    return profile.where(stack -> stack.has(path)).count();
  }

  private static void exactly(Profile profile, long expected, String... path) {
    long bytes = bytes(profile, path);
    Check.that(bytes == expected, String.join(";", path) + " has " + bytes + " bytes, not " + expected);
  }

  private static void near(Check check, String what, long bytes, long truth) {
    double error = 100.0 * (bytes - truth) / truth;
    check.figure(Math.abs(error) <= 10, "", "%s: %d bytes for %d, %+.1f%% (target 10%%)", what, bytes, truth, error);
  }
}
