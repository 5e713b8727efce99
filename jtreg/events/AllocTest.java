/*
 * @test
 * @summary Allocated and live bytes by class and site agree with the JVM's own counter, at the default interval
 * @library /lib
 * @build hotseam.* Allocator
 * @run main/native AllocTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Source;
import hotseam.Stack;
import java.io.File;
import java.util.function.Predicate;

public class AllocTest {
  private static final String OPTIONS = "event=alloc,live,file=alloc.hsr";
  private static final String UNEXAMINED = "[not yet examined]";
  private static final Source SOURCE = new Source("events/Allocator.java");

  public static void main(String[] args) throws Exception {
    if (!Jdk.SAMPLES_ALLOCATIONS) {
      refusals();
      return;
    }
    try (Check check = new Check(AllocTest.class)) {
      play(check, false, "-XX:+UseG1GC");
      play(check, true, Jdk.VERSION == 11 ? "-XX:+UseParallelGC" : "-XX:+UseZGC");
    }
    firstAllocations("-XX:+UseTLAB");
    firstAllocations("-XX:-UseTLAB");
    Child serial = new Launch("-version").flags("-XX:-UseTLAB", "-XX:+UseSerialGC").options(OPTIONS).run();
    boolean warns = serial.err().contains("most allocations are not sampled");
    Check.that(warns == Jdk.VERSION < 20, serial.err());
  }

  private static void refusals() throws Exception {
    Child launched = new Launch("-version").options("event=alloc,file=alloc.hsr").run();
    Check.contains(launched.err(), "hotseam: warning: ", "alloc needs JDK 11 or later", "runs without profiling");
    try (Child child = new Launch(Allocator.class).agent(null).start()) {
      child.await("the start", () -> child.out().contains("started"));
      Check.contains(Jcmd.refusal(child, Launch.AGENT, "start," + OPTIONS), "alloc needs JDK 11 or later");
    }
    Check.that(!new File("alloc.hsr").exists(), "a refused run left a recording");
  }

  private static void firstAllocations(String flag) throws Exception {
    Launch launch = new Launch(Allocator.First.class).flags(flag, "-XX:+UseG1GC", "-Xmn64m");
    launch.options("alloc=1,live,file=first.hsr").run();
    long truth = Allocator.First.SIZE * Allocator.First.COUNT;
    Predicate<Stack> first = stack -> stack.has("Allocator$First.main", "...", "Allocator$Small");
    long all = Profile.convert("first.hsr", "-e", "alloc", "--total").where(first).count();
    Profile live = Profile.convert("first.hsr", "-e", "alloc", "--total", "--live");
    long marked = live.where(first).where(stack -> stack.text.contains(UNEXAMINED)).count();
    Check.that(all == truth && marked == truth,
        flag + ": " + all + " bytes, and " + marked + " not yet examined, for " + truth);
  }

  private static void play(Check check, boolean attaches, String collector) throws Exception {
    String how = attaches ? "by attach, " : "at launch, ";
    boolean hasVirtual = Jdk.VERSION >= 21;
    Launch launch =
        new Launch(Allocator.class).flags(collector, "-Xms256m", "-Xmx256m", "-Xbatch", "-Dvirtual=" + hasVirtual);
    try (Child child = (attaches ? launch.agent(null) : launch.options(OPTIONS)).start()) {
      child.await("the start", () -> child.out().contains("started"));
      if (attaches) Jcmd.agentLoad(child, "start," + OPTIONS);
      child.type("\n");
      child.await("the end", () -> child.out().contains("finished"));
      // One reads a dump, and the other the end of a run.
      if (attaches) Jcmd.agentLoad(child, "dump,live,total,threads,lines,file=live.collapsed");
      child.type("\n");
      child.finish(0);

      Profile all = Profile.convert("alloc.hsr", "-e", "alloc", "--total", "--lines");
      check.share(how + "whole stacks, by bytes", all.where(stack -> stack.has("Allocator.bytesOf")), 1, 100,
          Stack::isWhole);
      Check.that(child.value("scalar") < 1000, "escape analysis is off: " + child.out());
      String small = "Allocator$Small";
      long group = child.value("small") / Allocator.SMALL_COUNT * Allocator.GROUP;
      long mixed = group * Allocator.MIXED_ROUNDS;
      long amongHuge = 5 * group * Allocator.HUGE_ROUNDS;
      bytes(check, how, all, "small", "small", small, child.value("small"));
      bytes(check, how, all, "mixed", "mixed small", small, mixed);
      bytes(check, how, all, "mixed", "mixed array", "byte[]", child.value("mixed") - mixed);
      bytes(check, how, all, "amongHuge", "among huge", small, amongHuge);
      bytes(check, how, all, "amongHuge", "huge", "java/lang/Object[][]", child.value("amongHuge") - amongHuge);
      bytes(check, how, all, "medium", "medium", "char[]", child.value("medium"));
      bytes(check, how, all, "task", "task", small, child.value("tasks"));
      bytes(check, how, all, "seldom", "seldom", small, child.value("seldom"));
      if (hasVirtual) bytes(check, how, all, "virtualTask", "virtual", small, 8 * group * Allocator.TASKS);
      Check.that(all.where(stack -> stack.has("Allocator.late")).count() > 0, "the late garbage has no sample");

      Profile live = attaches ? Profile.read("live.collapsed")
          : Profile.convert("alloc.hsr", "-e", "alloc", "--live", "--total", "--lines");
      Profile examined = live.where(stack -> !stack.text.contains(UNEXAMINED));
      bytes(check, how + "live, ", examined, "kept", "kept", "long[]", child.value("kept"));
      bytes(check, how + "live, ", examined, "keptHuge", "kept huge", "int[]", child.value("keptHuge"));
      Profile garbage =
          examined.where(stack -> stack.has("Allocator.bytesOf") && !stack.text.contains("Allocator.kept"));
      // The last of the late garbage is still referred to, and so is what loading a class made.
      check.figure(garbage.count() <= 1 << 20, garbage.heaviest(), "%sgarbage shown as live: %d bytes (target %d)", how,
          garbage.count(), 1 << 20);
    }
  }

  private static void bytes(Check check, String how, Profile profile, String method, String line, String type,
      long truth) {
    long bytes = profile.where(stack -> stack.has(SOURCE.at("Allocator." + method, line), type, "$")).count();
    double error = 100.0 * (bytes - truth) / truth;
    check.figure(Math.abs(error) <= 10, profile.heaviest(), "%s%s: %d KB for %d KB, %+.1f%% (target 10%%)", how, line,
        bytes >> 10, truth >> 10, error);
  }
}
