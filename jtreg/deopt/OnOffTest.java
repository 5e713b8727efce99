/*
 * @test
 * @summary Capture works after an attach, stop restores the JVM's code, and nodeopt leaves it alone
 * @library /lib
 * @build hotseam.* Shop ShopRun CodeSnapshot
 * @run main OnOffTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.DeoptLog;
import hotseam.Jcmd;
import hotseam.Launch;
import java.util.List;

public class OnOffTest {
  public static void main(String[] args) throws Exception {
    attachAndStop();

    Launch launch = ShopRun.launch("off").options("nodeopt," + ShopRun.options("off"));
    ShopRun off = ShopRun.play("off", launch, "trap", "load");
    Check.that(!off.jvm.traps.isEmpty(), "the JVM took no trap");
    Check.that(off.log.events.isEmpty() && off.log.hooks.isEmpty(), "with nodeopt: " + off.log.events + off.log.hooks);
    Check.contains(Launch.tool(Launch.CLI, "report", "--json", "off.hsr").out(), "\"captured\": false");
  }

  private static void attachAndStop() throws Exception {
    try (Child shop = ShopRun.launch("attached").agent(null).start()) {
      // The first code to be lost is from before the agent came, and one frame of it is running.
      play(shop, "warmPoll", "snapshot", "warmLoop");
      Jcmd.agentLoad(shop, "start," + ShopRun.options("attached"));
      play(shop, "retargetUnderLoop", "trap", "retarget", "load", "loadUnderFrame", "loadUnderLoop", "redefine");
      Jcmd.agentLoad(shop, "stop");

      List<String> hooks = new DeoptLog("attached.log").hooks;
      Check.that(hooks.size() >= 2, "the hooks are " + hooks);
      checkChangedBytes(shop, "stopped", hooks, 0);
      Jcmd.agentLoad(shop, "start,file=again.hsr");
      checkChangedBytes(shop, "running", hooks, 1);
      ShopRun.checkNothingLost(shop.finish(0));
    }
    ShopRun run = new ShopRun("attached");
    run.checkTrap();
    run.checkRetarget();
    run.checkRetargetUnderLoop();
    run.checkClassLoading();
    run.checkRedefinition();
  }

  private static void checkChangedBytes(Child shop, String when, List<String> hooks, int expected) throws Exception {
    for (String address : hooks) {
      play(shop, "compare " + when + address + " " + address);
      long changed = shop.value(when + address);
      Check.that(changed == expected, when + ": " + changed + " bytes at 0x" + address + " are not the JVM's own");
    }
  }

  private static void play(Child shop, String... scenes) throws Exception {
    for (String scene : scenes) {
      shop.type(scene + "\n");
      shop.await(scene, () -> shop.out().contains("done " + scene + "\n"));
    }
  }
}
