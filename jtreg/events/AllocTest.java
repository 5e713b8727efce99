/*
 * @test
 * @summary Allocated and live bytes by class and site agree with the JVM's own counter, at launch and by attach
 * @library /lib
 * @build hotseam.* Allocator
 * @run main/native AllocTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Source;
import hotseam.Stack;
import java.io.File;

public class AllocTest {
  private static final String OPTIONS = "alloc=8k,live,file=alloc.hsr";
  private static final Source SOURCE = new Source("events/Allocator.java");

  public static void main(String[] args) throws Exception {
    if (System.getProperty("java.version").startsWith("1.8")) {
      refusals();
      return;
    }
    try (Check check = new Check(AllocTest.class)) {
      play(check, false, "-XX:+UseG1GC");
      play(check, true, System.getProperty("java.version").startsWith("11") ? "-XX:+UseParallelGC" : "-XX:+UseZGC");
    }
  }

  private static void refusals() throws Exception {
    Child failed = new Launch(Allocator.class).options(OPTIONS).start().finish(1);
    Check.contains(failed.err(), "hotseam: error: ", "alloc needs JDK 11 or later");
    try (Child child = new Launch(Allocator.class).agent(null).start()) {
      child.await("the start", () -> child.out().contains("started"));
      Check.contains(Jcmd.refusal(child, Launch.AGENT, "start," + OPTIONS), "alloc needs JDK 11 or later");
    }
    Check.that(!new File("alloc.hsr").exists(), "a refused run left a recording");
  }

  private static void play(Check check, boolean attaches, String collector) throws Exception {
    String how = attaches ? "by attach, " : "at launch, ";
    Launch launch = new Launch(Allocator.class, "2").flags(collector, "-Xms256m", "-Xmx256m", "-Xbatch");
    try (Child child = (attaches ? launch.agent(null) : launch.options(OPTIONS)).start()) {
      child.await("the start", () -> child.out().contains("started"));
      if (attaches) Jcmd.agentLoad(child, "start," + OPTIONS);
      child.type("\n");
      child.await("the end", () -> child.out().contains("finished"));
      // One reads a dump, and the other the end of a run.
      if (attaches) Jcmd.agentLoad(child, "dump,live,total,threads,lines,file=live.collapsed");
      child.type("\n");
      child.finish(0);

      Profile all = Profile.convert("alloc.hsr", "-e", "alloc", "--total", "--lines").thread("main");
      check.share(how + "whole stacks, by bytes", all.where(stack -> stack.has("Allocator.bytesOf")), 1, 100,
          Stack::isWhole);
      Check.that(child.value("scalar") < 1000, "escape analysis is off: " + child.out());
      bytes(check, how, all, "small", "small", "Allocator$Small", child.value("small"));
      bytes(check, how, all, "mixed", "mixed small", "Allocator$Small", child.value("small"));
      bytes(check, how, all, "mixed", "mixed array", "byte[]", child.value("mixed") - child.value("small"));
      bytes(check, how, all, "medium", "medium", "char[]", child.value("medium"));
      bytes(check, how, all, "huge", "huge", "java/lang/Object[][]", child.value("huge"));
      Check.that(all.where(stack -> stack.has("Allocator.late")).count() > 0, "the late garbage has no sample");

      Profile live = attaches ? Profile.read("live.collapsed")
          : Profile.convert("alloc.hsr", "-e", "alloc", "--live", "--total", "--lines");
      bytes(check, how + "live, ", live, "kept", "kept", "long[]", child.value("kept"));
      bytes(check, how + "live, ", live, "keptHuge", "kept huge", "int[]", child.value("keptHuge"));
      Profile garbage = live.where(stack -> stack.has("Allocator.bytesOf") && !stack.text.contains("Allocator.kept"));
      // The last of the late garbage is still referred to, and so is what linking a lambda made.
      check.figure(garbage.count() < 100_000, garbage.heaviest(), "%sgarbage shown as live: %d bytes (target 100000)",
          how, garbage.count());
    }
  }

  private static void bytes(Check check, String how, Profile profile, String method, String line, String type,
      long truth) {
    String[] path = {SOURCE.at("Allocator.bytesOf", "run"), "...", SOURCE.at("Allocator." + method, line), type, "$"};
    long bytes = profile.where(stack -> stack.has(path)).count();
    double error = 100.0 * (bytes - truth) / truth;
    check.figure(Math.abs(error) <= 10, profile.heaviest(), "%s%s: %d KB for %d KB, %+.1f%% (target 10%%)", how, line,
        bytes >> 10, truth >> 10, error);
  }
}
