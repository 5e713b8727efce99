/*
 * @test
 * @summary Twelve changes of a call site are twelve invalidations, and the report ranks their method first
 * @library /lib
 * @build hotseam.* Shop ShopRun CodeSnapshot
 * @run main StormTest
 */

import hotseam.Check;
import hotseam.Launch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class StormTest {
  public static void main(String[] args) throws Exception {
    ShopRun.play("calls", ShopRun.launch("calls"), "trap", "retarget").checkRetarget();
    checkRanksFirst("calls.hsr", "Shop.poll");
    ShopRun.play("loop", ShopRun.launch("loop"), "trap", "retargetUnderLoop").checkRetargetUnderLoop();
    checkRanksFirst("loop.hsr", "Shop.watchStock");
  }

  private static void checkRanksFirst(String recording, String method) throws Exception {
    String report = Launch.tool(Launch.CLI, "report", "--json", recording).out();
    Matcher first = Pattern.compile("(?s)\"sites\": \\[\\s*\\{\\s*\"kind\".*?\"storm\": \\w+").matcher(report);
    Check.that(first.find(), "no sites in: " + report);
    Check.contains(first.group(), "\"compiled_method\": \"" + method + "\"", "\"reason\": \"call_site\"",
        "\"count\": " + Shop.RETARGETS + ",", "\"storm\": true");
  }
}
