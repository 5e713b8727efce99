/*
 * @test
 * @summary Traps and invalidations are captured in a JVM that takes its classes and stubs from an AOT cache
 * @requires jdk.version.major >= 25
 * @key short
 * @library /lib
 * @build hotseam.* Shop ShopRun CodeSnapshot
 * @run main AotCacheTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.CompilationLog;
import hotseam.Launch;

public class AotCacheTest {
  public static void main(String[] args) throws Exception {
    // A cache takes classes from jars only.
    Launch.tool(Launch.JDK + "/bin/jar", "cf", "shop.jar", "-C", System.getProperty("test.classes"), ".");
    new Launch(Shop.class).agent(null).flags("-cp", "shop.jar", "-XX:AOTCacheOutput=shop.aot").run();

    Launch cached = new Launch(Shop.class).options(ShopRun.options("cached")).flags(CompilationLog.flags("cached.xml"))
        .flags("-cp", "shop.jar", "-XX:AOTCache=shop.aot", "-XX:AOTMode=on", "-Xbatch", "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=exclude,Shop$Scenes::*");
    ShopRun run = ShopRun.play("cached", cached, "trap", "retarget", "retargetUnderLoop");
    run.checkTrapsEqualTheJvms();
    run.checkTrap();
    run.checkRetarget();
    run.checkRetargetUnderLoop();

    // The JVM that makes a cache would fail on a hooked stub.
    Child making = new Launch(Shop.class).options("file=making-%p.hsr")
        .flags("-cp", "shop.jar", "-XX:AOTCacheOutput=profiled.aot").run();
    Check.contains(making.out(), "AOTCache creation is complete");
  }
}
