/*
 * @test
 * @summary Each cause that is planted in 4% of a real server's requests comes first, with its culprit and its share
 * @key server
 * @library /lib
 * @build hotseam.*
 * @run main/timeout=200 PlantedCausesTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jdk;
import hotseam.Json;
import hotseam.Launch;
import hotseam.Source;
import java.io.InputStream;
import java.net.URI;
import java.util.Scanner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

public class PlantedCausesTest {
  /** Each gets about three samples. With half as many, chance alone can put a share 10 points off. */
  private static final int PLANTED = 32;
  private static final int ONE_IN = 25;
  private static final String BRIEF = ".spans[0] | .causes |= map([.share, .text])";
  /** Debian builds H2 for Java 11. */
  private static final boolean HAS_H2 = Jdk.VERSION >= 11;
  private static final String JARS = Stream.of("HikariCP", HAS_H2 ? "h2" : "derby", "jetty9-http", "jetty9-io",
      "jetty9-server", "jetty9-util", "servlet-api", "slf4j-api", "slf4j-nop")
      .map(name -> "/usr/share/java/" + name + ".jar").collect(Collectors.joining(":"));

  private final Source shop = new Source("spans/server/Shop.java");
  private final Source troubles = new Source("spans/server/Troubles.java");
  private final Check check;
  private final Child server;

  PlantedCausesTest(Check check, Child server) {
    this.check = check;
    this.server = server;
  }

  public static void main(String[] args) throws Exception {
    String classes = Launch.compile("server", JARS);
    Launch launch = new Launch("Shop", HAS_H2 ? "jdbc:h2:mem:shop" : "jdbc:derby:memory:shop;create=true").agent(null)
        .flags("-cp", classes, "-XX:+UseParallelGC", "-Xms512m", "-XX:-UseOnStackReplacement",
            "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Prices$Formula::*");
    try (Check check = new Check(PlantedCausesTest.class); Child server = launch.start()) {
      server.await("the port", () -> server.out().contains("port="));
      new PlantedCausesTest(check, server).plantEach();
      server.finish(0);
    }
  }

  private void plantEach() throws Exception {
    // Up to JDK 20, the first trace by attach makes the JVM compile all of its code again.
    Launch.cli("start", "--trace", "Shop.checkout", "-f", "warm.hsr", server.pid()).finish(0);
    Launch.cli("stop", server.pid()).finish(0);
    for (int i = 0; i < 1200; i++) get("checkout?warm");
    plant("path", "cpu", shop.at("Shop.audit", "path"), "");
    plant("backend", "io", shop.at("Shop.checkout", "backend"), "");
    plant("monitor", "lock", shop.at("Shop.checkout", "monitor"), "refresher",
        troubles.at("Troubles$Rates.reload", "reload"), "waiting for I/O");
    plant("reentrant", "lock", shop.at("Shop.checkout", "reentrant"), "recounter",
        troubles.at("Troubles$Taxes.recount", "recount"));
    plant("pool", "lock", shop.at("Shop.checkout", "pool"), "exporter", "Troubles.export");
    plant("gc", "gc", "", "");
    plant("safepoint", "safepoint", "", "batch-1", "Troubles$Report.sum", "FindDeadlocks");
    get("prepare?" + (PLANTED + 1));
    plant("deopt", "deopt", shop.at("Shop.checkout", "deopt"), "",
        new Source("spans/server/Prices.java").at("Prices$Formula.applyAsLong", "trap"));
    plant("cores", "no-core", "", "");
    plantNothing();
  }

  private void plant(String cause, String kind, String at, String thread, String... ofCulprit) throws Exception {
    Json report = record(cause);
    String[] found = report.text(".spans[0] | .count, .slow_from_ns, (.causes[0] | .kind, .share // 0,"
        + " .culprit_thread // \"\", .at, [.culprit, .text])").split("\n");
    String[] own = get("clock?" + found[1]).split(" ");
    double share = 100 * Double.parseDouble(found[3]);
    double ownShare = 100 * Double.parseDouble(own[3]);
    boolean isRight = found[0].equals(own[0]) && found[2].equals(kind) && found[4].equals(thread)
        && found[5].contains(at) && Stream.of(ofCulprit).allMatch(found[6]::contains);
    check.figure(isRight && Math.abs(share - ownShare) <= 10, "\n" + report.text(BRIEF),
        "%s: first cause %s, %.0f%% for %.0f%% by the program's clock (target %s, within 10 points)",
        cause, found[2], share, ownShare, kind);
  }

  /** A busy machine makes slow requests of its own, which the program's clock then shows too. */
  private void plantNothing() throws Exception {
    Json report = record("nothing");
    String[] own = get("clock?0").split(" ");
    double tail = Double.parseDouble(own[2]) / Double.parseDouble(own[1]);
    long causes = report.number(".spans[0].causes | length");
    boolean hasSlowOnes = tail > 2.5 || Double.parseDouble(own[4]) > 1.1 * Double.parseDouble(own[1]);
    check.figure(causes == 0 || hasSlowOnes, "\n" + report.text(BRIEF),
        "nothing planted: %d causes, with p99 at %.1f times p50 (target none, unless the program saw slow ones)",
        causes, tail);
  }

  private Json record(String cause) throws Exception {
    get("reset");
    Launch.cli("start", "--trace", "Shop.checkout", "-f", cause + ".hsr", server.pid()).finish(0);
    for (int i = 1; i <= PLANTED * ONE_IN; i++) get("checkout?" + cause + (i % ONE_IN == ONE_IN / 2 ? "!" : ""));
    Launch.cli("stop", server.pid()).finish(0);
    return new Json(cause + ".hsr");
  }

  private String get(String path) throws Exception {
    try (InputStream in = new URI("http://127.0.0.1:" + server.value("port") + "/" + path).toURL().openStream()) {
      return new Scanner(in, "UTF-8").nextLine();
    }
  }
}
