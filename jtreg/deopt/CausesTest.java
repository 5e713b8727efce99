/*
 * @test
 * @summary Traps, frames and invalidations have their true causes, with each collector and way to compile
 * @key short emulated
 * @library /lib
 * @build hotseam.* Shop ShopRun CodeSnapshot
 * @run main CausesTest
 */

import hotseam.Check;
import hotseam.Jdk;
import hotseam.Launch;

public class CausesTest {
  private static final int JDK = Jdk.VERSION;

  public static void main(String[] args) throws Exception {
    // Settings that have nothing to do with each other share a run.
    play("g1-far-calls", "-XX:+UseG1GC", "-XX:ReservedCodeCacheSize=2g").checkAllScenes();
    play("parallel-checked", "-XX:+UseParallelGC", "-Xcheck:jni").checkAllScenes();
    play("serial-c1", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1").withBestLevel(1).checkAllScenes();
    if (JDK >= 11) play("z", "-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC", "-Xmx128m").checkAllScenes();
    if (JDK >= 17) play("shenandoah-c2", "-XX:+UseShenandoahGC", "-XX:-TieredCompilation").checkAllScenes();
    if (JDK >= 21) {
      ShopRun.play("virtual", ShopRun.launch("virtual", "virtual"), ShopRun.ALL_SCENES)
          .withMainThread("ForkJoinPool-1-worker-\\d+").checkAllScenes();
    }

    Launch interpreter = ShopRun.launch("interpreted").flags("-Xint");
    ShopRun interpreted = ShopRun.play("interpreted", interpreter, "trap", "load", "redefine");
    Check.that(interpreted.log.events.isEmpty(), "with no compiler: " + interpreted.log.events);
  }

  private static ShopRun play(String name, String... flags) throws Exception {
    return ShopRun.play(name, ShopRun.launch(name).flags(flags), ShopRun.ALL_SCENES);
  }
}
